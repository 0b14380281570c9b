package compiler

import (
	"cmp"
	"debug/elf"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/libc"
)

// sectionDependentLibraries is the type of the section by which an object has lld add inputs.
const sectionDependentLibraries elf.SectionType = 0x6fff4c04

func (s *scanner) scanELF(in input, content *io.SectionReader) error {
	file, err := elf.NewFile(content)
	switch {
	case err != nil:
		return err
	case file.Machine != elf.EM_X86_64 || file.Class != elf.ELFCLASS64: // the linker looks further, for a file that we have not seen
		return errors.ErrUnsupported
	case file.Type != elf.ET_REL:
		return s.scanSharedLibrary(in, file)
	case file.SectionByType(sectionDependentLibraries) != nil:
		s.noteUnknown(in.name + " names libraries of its own to the linker")
	}
	symbols, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	switch section := file.Section(graph.Section); {
	case in.isToolchain:
		s.scanToolchainObject(symbols)
	case section == nil:
		s.scanForeignObject(in, file, symbols)
	case isSealed(content):
		return s.scanOwnObject(in, section, symbols)
	default:
		// Its calls may have been redirected, or resolved against other code, without a trace.
		s.noteUnknown(in.name + " is not as this version of colorgo wrote it")
		s.addReferences(symbols)
	}
	return nil
}

// scanSharedLibrary notes what the C library defines. A search reads other libraries for itself.
func (s *scanner) scanSharedLibrary(in input, file *elf.File) error {
	// The compiler adds no calls to the C++ library but those that have reserved names.
	if !in.isToolchain || strings.Contains(in.name, "c++") {
		return nil
	}
	symbols, err := file.DynamicSymbols()
	for _, symbol := range symbols {
		// A hidden version only serves old programs.
		if symbol.Section != elf.SHN_UNDEF && (!symbol.HasVersion || !symbol.VersionIndex.IsHidden()) {
			s.library[symbol.Name] = true
		}
	}
	return err
}

func (s *scanner) scanToolchainObject(symbols []elf.Symbol) {
	// A search knows when these are called.
	s.addReferences(slices.DeleteFunc(symbols, func(symbol elf.Symbol) bool {
		if elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL && symbol.Section != elf.SHN_UNDEF && symbol.Name != "main" {
			s.library[symbol.Name] = true
		}
		return symbol.Name == "main" || symbol.Name == "LLVMFuzzerTestOneInput" || symbol.Name == "LLVMFuzzerInitialize"
	}))
}

func (s *scanner) scanForeignObject(in input, file *elf.File, symbols []elf.Symbol) {
	hasCode := slices.ContainsFunc(file.Sections, func(section *elf.Section) bool {
		return section.Flags&elf.SHF_EXECINSTR != 0 && section.Size > 0
	})
	if hasCode || slices.ContainsFunc(symbols, isUndefined) { // plain data, such as an embedded file, runs nothing
		s.Foreign = cmp.Or(s.Foreign, in.name+" was not instrumented by colorgo")
	}
	if slices.ContainsFunc(file.Sections, func(section *elf.Section) bool {
		return strings.HasPrefix(section.Name, ".gnu.lto_") || section.Name == ".llvm.lto"
	}) {
		s.noteUnknown(in.name + " holds code for link-time optimisation, whose symbols cannot be read")
	}
	for _, symbol := range symbols {
		if isUndefined(symbol) && slices.Contains(libc.Loaders(), unversioned(symbol.Name)) {
			s.noteUnknown(in.name + " was not instrumented by colorgo, and uses " + symbol.Name)
		}
	}
	s.addReferences(symbols)
}

// scanOwnObject notes the names that came about after the pass.
func (s *scanner) scanOwnObject(in input, section *elf.Section, symbols []elf.Symbol) error {
	content, err := section.Data()
	if err != nil {
		return err
	}
	modules, err := graph.Decode(content)
	inGraph := map[string]bool{}
	for _, m := range modules {
		for _, symbol := range m.Symbols {
			defined := s.statics
			if symbol.Flags&graph.Local == 0 {
				defined, inGraph[symbol.Name] = s.ours, true
			}
			if symbol.Func != graph.None {
				defined[symbol.Name] = true
			}
		}
	}
	for _, symbol := range symbols {
		switch {
		case inGraph[symbol.Name] || elf.ST_BIND(symbol.Info) == elf.STB_LOCAL || strings.HasPrefix(symbol.Name, "__colorgo_"):
		case isUndefined(symbol):
			s.unseen[symbol.Name] = true
		case elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && !libc.IsReserved(symbol.Name):
			s.noteUnknown(in.name + " defines " + symbol.Name + ", which is not in its graph")
		}
	}
	return err
}

func (s *scanner) addReferences(symbols []elf.Symbol) {
	for _, symbol := range symbols {
		binding := elf.ST_BIND(symbol.Info)
		// An object's own definition may give way to ours if it is weak.
		if binding != elf.STB_LOCAL && (symbol.Section == elf.SHN_UNDEF || binding != elf.STB_GLOBAL || s.duplicates) {
			s.unseen[unversioned(symbol.Name)] = true
		}
	}
}

func isUndefined(symbol elf.Symbol) bool { return symbol.Section == elf.SHN_UNDEF && symbol.Name != "" }

func unversioned(name string) string {
	name, _, _ = strings.Cut(name, "@")
	return name
}
