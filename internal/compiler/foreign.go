package compiler

import (
	"bytes"
	"debug/elf"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/graph"
)

// A scanner collects the symbols through which code that we did not build can
// reach ours. It errs towards too many: it reads all members of an archive.
type scanner struct {
	folders    []string
	staticOnly bool
	duplicates bool // the linker takes the first of several definitions
	seen       map[string]bool
	names      map[string]bool
	blind      bool // some input could not be read
}

// foreignSymbols reads the inputs of a link. It reports false if the list may be incomplete.
func foreignSymbols(j job) (names []string, known bool) {
	s := &scanner{
		folders:    libraryFolders(j),
		duplicates: j.has("--allow-multiple-definition") || j.has("muldefs") || j.has("-zmuldefs"),
		seen:       map[string]bool{},
		names:      map[string]bool{},
	}
	var states []bool
	for i := 1; i < len(j); i++ {
		option, value := splitOption(j[i])
		if value == "" && takesValue(j[i]) && i+1 < len(j) {
			i++
			value = j[i]
		}
		switch {
		case option == "":
			s.scanFile(value)
		case option == "push-state":
			states = append(states, s.staticOnly)
		case option == "pop-state" && len(states) > 0:
			s.staticOnly, states = states[len(states)-1], states[:len(states)-1]
		default:
			s.scanOption(option, value)
		}
	}
	return slices.Sorted(maps.Keys(s.names)), !s.blind
}

// splitOption returns a linker option without its dashes, and any value joined
// to it. A plain file is a value with no option.
func splitOption(arg string) (option, value string) {
	if !strings.HasPrefix(arg, "-") {
		return "", arg
	}
	option, value, _ = strings.Cut(strings.TrimLeft(arg, "-"), "=")
	if len(arg) > 2 && strings.ContainsRune("lLT", rune(arg[1])) && !takesValue("-"+option) {
		return arg[1:2], arg[2:]
	}
	return option, value
}

// takesValue reports whether a linker argument is an option whose value is the next one.
func takesValue(arg string) bool {
	if !strings.HasPrefix(arg, "-") {
		return false
	}
	switch strings.TrimLeft(arg, "-") {
	case "o", "output", "m", "z", "h", "soname", "R", "rpath", "rpath-link", "dynamic-linker", "plugin", "plugin-opt",
		"Map", "version-script", "dynamic-list", "dependency-file", "exclude-libs", "retain-symbols-file", "y", "trace-symbol",
		"b", "format", "O", "F", "f", "hash-style", "sysroot", "Ttext", "Tdata", "Tbss", "Ttext-segment", "section-start",
		"l", "library", "L", "library-path", "T", "script", "export-dynamic-symbol",
		"u", "undefined", "require-defined", "e", "entry", "init", "fini", "defsym", "wrap":
		return true
	}
	return false
}

func (s *scanner) scanOption(option, value string) {
	switch option {
	case "l", "library":
		s.scanFile(findLibrary(value, s.folders, s.staticOnly))
	case "T", "script":
		s.scanFile(s.findFile(value))
	case "static", "Bstatic", "dn", "non_shared":
		s.staticOnly = true
	case "Bdynamic", "dy", "call_shared":
		s.staticOnly = false
	case "e", "entry", "init", "fini", "defsym":
		s.addWords(value)
	case "wrap": // calls go where the graph does not say
		s.names[value], s.names["__wrap_"+value] = true, true
	}
}

func libraryFolders(j job) []string {
	var folders []string
	for i, arg := range j {
		if option, value := splitOption(arg); option == "L" || option == "library-path" {
			if value == "" && i+1 < len(j) {
				value = j[i+1]
			}
			folders = append(folders, value)
		}
	}
	// GNU ld adds these of its own accord.
	return append(folders, "/usr/local/lib/x86_64-linux-gnu", "/usr/local/lib64", "/usr/local/lib")
}

// findLibrary returns the file that -lNAME stands for, or "".
func findLibrary(name string, folders []string, staticOnly bool) string {
	files := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		files = []string{exact}
	} else if staticOnly {
		files = files[1:]
	}
	for _, folder := range folders {
		for _, file := range files {
			if path := folder + "/" + file; isFile(path) { // Join would resolve ".." across a link wrongly
				return path
			}
		}
	}
	return ""
}

func (s *scanner) findFile(name string) string {
	if isFile(name) {
		return name
	}
	return findLibrary(":"+name, s.folders, false)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (s *scanner) scanFile(path string) {
	// The start file only calls main, which a search knows.
	if s.seen[path] || strings.HasSuffix(filepath.Base(path), "crt1.o") {
		return
	}
	s.seen[path] = true
	file, err := os.Open(path)
	if err != nil {
		s.blind = true
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = s.scanContent(path, io.NewSectionReader(file, 0, info.Size()))
	}
	s.blind = s.blind || err != nil
}

func (s *scanner) scanContent(path string, content *io.SectionReader) error {
	magic := make([]byte, len(archiveMagic))
	n, _ := content.ReadAt(magic, 0) // a short file is a script
	switch start := string(magic[:n]); {
	case strings.HasPrefix(start, elf.ELFMAG):
		return s.scanObject(content)
	case start == archiveMagic || start == thinArchiveMagic:
		return eachMember(content, func(name string, member *io.SectionReader) error {
			if member != nil {
				return s.scanContent(path, member)
			}
			if !filepath.IsAbs(name) {
				name = filepath.Dir(path) + "/" + name
			}
			s.scanFile(name)
			return nil
		})
	}
	text, err := io.ReadAll(content)
	if bytes.IndexByte(text, 0) >= 0 { // LLVM bitcode, most likely
		s.blind = true
	} else {
		s.scanScript(path, string(text))
	}
	return err
}

func (s *scanner) scanObject(content io.ReaderAt) error {
	object, err := elf.NewFile(content)
	if err != nil || object.Type != elf.ET_REL { // a search reads shared libraries for itself
		return err
	}
	if object.SectionByType(elf.SHT_SYMTAB) == nil {
		return nil
	}
	symbols, err := object.Symbols()
	if err != nil {
		return err
	}
	sources := 0
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FILE {
			sources++
		}
		// GCC's LTO objects hide their true symbols.
		s.blind = s.blind || symbol.Name == "__gnu_lto_slim"
	}
	// ld -r may have merged our code with other code, and resolved the calls between them.
	merged := sources > 1
	if object.Section(graph.Section) != nil && !merged {
		return nil
	}
	for _, symbol := range symbols {
		binding := elf.ST_BIND(symbol.Info)
		// An object's own definition may give way to ours if it is weak.
		if binding != elf.STB_LOCAL && (symbol.Section == elf.SHN_UNDEF || binding != elf.STB_GLOBAL || merged || s.duplicates) {
			name, _, _ := strings.Cut(symbol.Name, "@")
			s.names[name] = true
		}
	}
	return nil
}

// scanScript takes each word of a linker script for a file if there is one, and else for a symbol.
func (s *scanner) scanScript(path, text string) {
	for {
		before, rest, ok := strings.Cut(text, "/*")
		if !ok {
			break
		}
		_, after, _ := strings.Cut(rest, "*/")
		text = before + " " + after
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n(),;\"", r) }) {
		beside := filepath.Dir(path) + "/" + word
		switch file := s.findFile(word); {
		case strings.HasPrefix(word, "-l"):
			s.scanOption("l", word[len("-l"):])
		case isFile(beside):
			s.scanFile(beside)
		case file != "":
			s.scanFile(file)
		default:
			s.addWords(word)
		}
	}
}

func (s *scanner) addWords(text string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" =+-*(){}:", r) }) {
		s.names[word] = true
	}
}
