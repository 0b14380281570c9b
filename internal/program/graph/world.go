package graph

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/libc"
)

// Flags for the ways into a function that no block shows.
const (
	// Exported marks a name in a dynamic symbol table. Only linked names have it.
	Exported SymbolFlags = 1 << (iota + 5)
	// Unseen marks a name that may be used at any time by code outside the graph: assembly,
	// another compiler's object, the C library, or a call that the compiler adds.
	Unseen
	// Unaccounted marks a pseudo-symbol, whose name describes something in its module that may enter any function.
	Unaccounted
)

// Our link step writes two sections.
const (
	// ForeignSection lists the names that are [Unseen], each ended by a zero.
	ForeignSection = "colorgo_foreign"
	// LinkSection holds the rest of a [LinkRecord].
	LinkSection = "colorgo_link"

	linkVersion = "1"
)

// Outside describes the code that a program has besides its graph and the toolchain's libraries.
// Each field is a clause for the user on the first such thing, or empty if there is none.
type Outside struct {
	// Foreign is code that may hold any source line, but enters ours only through pointers and flagged names.
	Foreign string
	// Unknown is anything that may also enter any function, at any time.
	Unknown string
}

// LinkRecord is what one link took in besides untouched objects of ours.
type LinkRecord struct {
	Outside
	// Names and Locals list the symbols that are [Unseen].
	Names, Locals []string
}

// Encode returns the contents of [ForeignSection] and [LinkSection].
func (r *LinkRecord) Encode() (foreign, link []byte) {
	join := func(fields []string) []byte { return []byte(strings.Join(fields, "\x00") + "\x00") }
	return join(r.Names), join(slices.Concat([]string{linkVersion, r.Foreign, r.Unknown}, r.Locals))
}

// World is what the files of a program show of the code around its graph.
type World struct {
	Outside
	// Files lists those whose graphs were read, the executable first.
	Files []string
}

func (w *World) noteUnknown(format string, args ...any) {
	w.Unknown = cmp.Or(w.Unknown, fmt.Sprintf(format, args...))
}

// addRecord takes in what the link of an instrumented file recorded.
func (l *loader) addRecord(file *elfFile) {
	l.world.Files = append(l.world.Files, file.path)
	l.exported = append(l.exported, file.exportedNames()...)
	foreign := file.section(ForeignSection)
	fields := bytes.Split(file.content(file.section(LinkSection)), []byte{0})
	switch name := filepath.Base(file.path); {
	case foreign == nil:
		l.world.noteUnknown("%s was not linked by this version of colorgo", name)
	case len(fields) < 4 || string(fields[0]) != linkVersion:
		l.world.noteUnknown("%s was linked by another version of colorgo; rebuild it", name)
	default:
		l.world.Foreign = cmp.Or(l.world.Foreign, string(fields[1]))
		l.world.Unknown = cmp.Or(l.world.Unknown, string(fields[2]))
		l.unseenLocals = append(l.unseenLocals, fields[3:len(fields)-1]...)
	}
	l.unseen = append(l.unseen, bytes.Split(file.content(foreign), []byte{0})...)
}

func (l *loader) addForeignLibrary(path string, needs needs) {
	name := filepath.Base(path)
	l.world.Foreign = cmp.Or(l.world.Foreign, name+" was not built by colorgo")
	for _, loader := range libc.Loaders() {
		// A linker may store a string as the tail of another, so its start is not marked.
		if bytes.Contains(needs.text, []byte(loader+"\x00")) {
			l.world.noteUnknown("%s was not built by colorgo, and may use %s", name, loader)
		}
	}
}

// flag marks the functions of these names that are not local.
func (p *Program) flag(names [][]byte, flags SymbolFlags) {
	for _, name := range names {
		if id, ok := p.global[string(name)]; ok && len(p.Names[id].Funcs) > 0 {
			p.Names[id].Flags |= flags
		}
	}
}

func (p *Program) flagLocals(names [][]byte, flags SymbolFlags) {
	for _, text := range names {
		for i := range p.Names {
			if name := &p.Names[i]; name.Flags&Local != 0 && name.Text == string(text) {
				name.Flags |= flags
			}
		}
	}
}
