// Package symbolizer turns an address in a program or a library into functions and lines.
//
// It reads the file's own DWARF, so that no verdict depends on whether a sanitizer finds llvm-symbolizer.
package symbolizer

import (
	"debug/dwarf"
	"debug/elf"
	"slices"
	"sync"

	"github.com/ianlancetaylor/demangle"
)

// Frame is a place in the source. Any of its fields may be missing.
type Frame struct {
	Function string
	File     string
	Line     int32
}

// Symbolizer keeps what it has read of each file. The zero value is ready, and safe for concurrent use.
type Symbolizer struct {
	mutex   sync.Mutex
	modules map[string]*module
}

type module struct {
	debug   *dwarf.Data // nil without debug information
	symbols []elf.Symbol
	known   map[uint64][]Frame
}

// Frames returns the frames of an instruction, by its address in the ELF file at path: those of
// inlined functions first. For a return address, pass one less. It returns nil if nothing is known.
func (s *Symbolizer) Frames(path string, address uint64) []Frame {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.modules == nil {
		s.modules = map[string]*module{}
	}
	m := s.modules[path]
	if m == nil {
		m = open(path)
		s.modules[path] = m
	}
	frames, known := m.known[address]
	if !known {
		frames = m.lookUp(address)
		m.known[address] = frames
	}
	return slices.Clone(frames)
}

func open(path string) *module {
	m := &module{known: map[uint64][]Frame{}}
	file, err := elf.Open(path)
	if err != nil {
		return m
	}
	defer file.Close()
	m.debug, _ = file.DWARF()
	if m.symbols, err = file.Symbols(); err != nil {
		m.symbols, _ = file.DynamicSymbols()
	}
	return m
}

func (m *module) lookUp(address uint64) []Frame {
	frames := m.sourceFrames(address)
	// Line tables alone leave out a function that has nothing inlined.
	if len(frames) > 0 && frames[len(frames)-1].Function != "" {
		return frames
	}
	i := slices.IndexFunc(m.symbols, func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF && address-s.Value < s.Size
	})
	if i < 0 {
		return frames
	}
	if len(frames) == 0 {
		frames = []Frame{{}}
	}
	frames[len(frames)-1].Function = demangle.Filter(m.symbols[i].Name)
	return frames
}

func (m *module) sourceFrames(address uint64) []Frame {
	if m.debug == nil {
		return nil
	}
	reader := m.debug.Reader()
	unit, err := reader.SeekPC(address)
	if err != nil {
		return nil
	}
	lines, err := m.debug.LineReader(unit)
	if err != nil || lines == nil {
		return nil
	}
	place := lineAt(lines, address)
	var frames []Frame
	for _, scope := range slices.Backward(m.functionsAt(reader, unit, address)) {
		place.Function = m.nameOf(scope)
		frames, place = append(frames, place), callSite(scope, lines.Files())
	}
	if frames == nil {
		return []Frame{place}
	}
	return frames
}

// lineAt reads the whole table, since LineReader.SeekPC takes its sequences to be in order of address.
func lineAt(lines *dwarf.LineReader, address uint64) Frame {
	var place Frame
	last := dwarf.LineEntry{EndSequence: true}
	for row := (dwarf.LineEntry{}); lines.Next(&row) == nil; last = row {
		if !last.EndSequence && last.Address <= address && address < row.Address && last.File != nil {
			place = Frame{File: last.File.Name, Line: int32(last.Line)}
		}
	}
	return place
}

// functionsAt returns the function that holds an address, and then each that is inlined there.
func (m *module) functionsAt(reader *dwarf.Reader, unit *dwarf.Entry, address uint64) []*dwarf.Entry {
	var found []*dwarf.Entry
	for open := unit.Children; open; {
		entry, err := reader.Next()
		if open = err == nil && entry != nil && entry.Tag != dwarf.TagCompileUnit; !open {
			break
		}
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := m.debug.Ranges(entry)
		if slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] }) {
			if entry.Tag == dwarf.TagSubprogram {
				found = nil // the linker leaves those that it dropped at address zero
			}
			found = append(found, entry)
		}
	}
	return found
}

func callSite(inlined *dwarf.Entry, files []*dwarf.LineFile) Frame {
	line, _ := inlined.Val(dwarf.AttrCallLine).(int64)
	file, known := inlined.Val(dwarf.AttrCallFile).(int64)
	if !known || file < 0 || file >= int64(len(files)) || files[file] == nil {
		return Frame{}
	}
	return Frame{File: files[file].Name, Line: int32(line)}
}

// nameOf follows an inlined copy to its function, and a definition to its declaration.
func (m *module) nameOf(entry *dwarf.Entry) string {
	const mostLinks = 4
	var plain string
	for range mostLinks {
		if name, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			return demangle.Filter(name)
		}
		if name, ok := entry.Val(dwarf.AttrName).(string); ok {
			plain = name
		}
		next, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			if next, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset); !ok {
				break
			}
		}
		reader := m.debug.Reader()
		reader.Seek(next)
		if entry, _ = reader.Next(); entry == nil {
			break
		}
	}
	return plain
}
