package compiler

import (
	"bytes"
	"cmp"
	"debug/elf"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/libc"
)

// A scanner accounts for every input and option of a link. What it cannot account for is
// unknown code. It errs towards doubt: it reads all members of an archive.
type scanner struct {
	graph.Outside
	folders    []string
	toolchain  []string // folders that hold the compiler's own libraries
	scratch    string
	staticOnly bool
	duplicates bool // the linker takes the first of several definitions
	seen       map[string]bool

	unseen        map[string]bool // what code outside the graph refers to
	library       map[string]bool // what the toolchain's libraries define
	ours, statics map[string]bool // the functions of sealed objects
}

// An input is a file of a link, or a member of one.
type input struct {
	path, name  string
	isToolchain bool
}

// recordLink reads the inputs of a link. runtime lists the files that we add to it.
func (d *driver) recordLink(j job, runtime ...string) graph.LinkRecord {
	s := &scanner{
		folders: libraryFolders(j), toolchain: compilerFolders(d.clang), scratch: d.scratch,
		duplicates: j.has("--allow-multiple-definition") || j.has("muldefs") || j.has("-zmuldefs"),
		seen:       map[string]bool{}, unseen: map[string]bool{}, library: map[string]bool{},
		ours: map[string]bool{}, statics: map[string]bool{},
	}
	s.scanArguments(j)
	if len(runtime) > 0 && !s.library["_start"] {
		s.noteUnknown("it was linked without the system's start files")
	}
	for _, path := range runtime {
		s.scanInput(input{path: path, name: filepath.Base(path), isToolchain: true})
	}
	// The compiler calls these of its own accord, also in a program that defines them and so links without the library.
	for _, name := range []string{"c", "m"} {
		if path := findLibrary(name, s.folders, false); libc.IsLibrary(path, s.toolchain...) {
			s.scanFile(path)
		}
	}
	record := graph.LinkRecord{Outside: s.Outside}
	for name := range s.library {
		if s.ours[name] {
			s.unseen[name] = true
		}
		if s.statics[name] {
			record.Locals = append(record.Locals, name)
		}
	}
	slices.Sort(record.Locals)
	record.Names = slices.Sorted(maps.Keys(s.unseen))
	return record
}

// compilerFolders returns where a clang that is installed outside the system's folders keeps its libraries.
func compilerFolders(clang string) []string {
	path, err := exec.LookPath(clang)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil
	}
	prefix := filepath.Dir(filepath.Dir(path))
	return []string{filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64")}
}

func (s *scanner) noteUnknown(clause string) { s.Unknown = cmp.Or(s.Unknown, clause) }

func (s *scanner) scanArguments(j job) {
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
}

func (s *scanner) scanOption(option, value string) {
	switch option {
	case "l", "library":
		if path := findLibrary(value, s.folders, s.staticOnly); path != "" {
			s.scanFile(path)
		} else {
			s.noteUnknown("the library -l" + value + " was not found at the link")
		}
	case "static", "Bstatic", "dn", "non_shared":
		s.staticOnly = true
	case "Bdynamic", "dy", "call_shared":
		s.staticOnly = false
	default:
		if !isHarmless(option, value) {
			s.noteUnknown("it was linked with the option " + strings.Repeat("-", min(len(option), 2)) + option)
		}
	}
}

func (s *scanner) scanFile(path string) {
	name := filepath.Base(path)
	// The record must not differ between builds, as the random end of a temporary name does.
	if at := strings.LastIndex(name, "-"); at > 0 && filepath.Dir(path) == s.scratch {
		name = name[:at] + filepath.Ext(name)
	}
	s.scanInput(input{path: path, name: name, isToolchain: libc.IsLibrary(path, s.toolchain...)})
}

func (s *scanner) scanInput(in input) {
	if s.seen[in.path] {
		return
	}
	s.seen[in.path] = true
	if !isFile(in.path) { // reading a pipe would take its content from the linker
		s.noteUnknown(in.name + " could not be read at the link")
		return
	}
	file, err := os.Open(in.path)
	if err == nil {
		defer file.Close()
		var size int64
		if size, err = file.Seek(0, io.SeekEnd); err == nil {
			err = s.scanContent(in, io.NewSectionReader(file, 0, size))
		}
	}
	if err != nil {
		s.noteUnknown(in.name + " could not be read at the link")
	}
}

func (s *scanner) scanContent(in input, content *io.SectionReader) error {
	magic := make([]byte, len(archiveMagic))
	n, _ := content.ReadAt(magic, 0) // a short file is a script
	switch start := string(magic[:n]); {
	case strings.HasPrefix(start, elf.ELFMAG):
		return s.scanELF(in, content)
	case start == archiveMagic || start == thinArchiveMagic:
		return eachMember(content, func(name string, member *io.SectionReader) error {
			if member != nil {
				return s.scanContent(input{in.path, name + " in " + in.name, in.isToolchain}, member)
			}
			if !filepath.IsAbs(name) {
				name = filepath.Dir(in.path) + "/" + name
			}
			s.scanFile(name)
			return nil
		})
	}
	text, err := io.ReadAll(content)
	if bytes.IndexByte(text, 0) >= 0 {
		s.noteUnknown(in.name + " is bitcode, or some other file whose symbols cannot be read")
	} else {
		s.scanScript(in, string(text))
	}
	return err
}

// scanScript accounts only for a script that stands for a list of files, as libc.so does.
func (s *scanner) scanScript(in input, text string) {
	for {
		before, rest, ok := strings.Cut(text, "/*")
		if !ok {
			break
		}
		_, after, _ := strings.Cut(rest, "*/")
		text = before + " " + after
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n(),\"", r) }) {
		switch {
		case slices.Contains([]string{"GROUP", "INPUT", "AS_NEEDED", "OUTPUT_FORMAT", "elf64-x86-64"}, word):
		case strings.HasPrefix(word, "-l"):
			s.scanOption("l", word[len("-l"):])
		default:
			// Linkers differ on which of these they try first.
			places := []string{filepath.Dir(in.path) + "/" + word, word, findLibrary(":"+word, s.folders, false)}
			places = slices.DeleteFunc(places, func(path string) bool { return !isFile(path) })
			if len(places) == 0 {
				s.noteUnknown("it was linked with the script " + in.name)
			}
			for _, path := range places {
				s.scanFile(path)
			}
		}
	}
}
