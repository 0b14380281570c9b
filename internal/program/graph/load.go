package graph

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"github.com/colorgo/colorgo/internal/program/libc"
)

// ErrNotInstrumented means that a program has no graph, or no runtime.
var ErrNotInstrumented = errors.New("it was not built by colorgo; build it with `colorgo cc` or `colorgo c++`")

// Read returns the graph of an executable and of the shared libraries that it needs.
// Those that it opens by dlopen are known only once it runs, and may be given as extraLibraries.
func Read(path string, extraLibraries ...string) (*Program, error) {
	l := loader{seen: map[string]bool{}}
	if err := l.addExecutable(path); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, withoutPath(err))
	}
	for _, library := range extraLibraries {
		if err := l.addLibrary(library, nil); err != nil {
			return nil, err
		}
	}
	if len(l.modules) == 0 && !l.linkedByUs {
		return nil, fmt.Errorf("read %s: %w", path, ErrNotInstrumented)
	}
	p := Link(l.modules)
	p.World = l.world
	p.flag(l.exported, Exported)
	p.flag(l.unseen, Unseen)
	p.flagLocals(l.unseenLocals, Unseen)
	return p, nil
}

func withoutPath(err error) error {
	if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one is a library's
		return pathError.Err
	}
	return err
}

// loader gathers the files of a program.
type loader struct {
	modules    []*Module
	linkedByUs bool
	seen       map[string]bool // the names and paths of libraries
	world      World
	// These are the names to flag once the modules are linked.
	exported, unseen, unseenLocals [][]byte
}

func (l *loader) addExecutable(path string) error {
	if _, err := os.Stat(path); err != nil && !strings.Contains(path, "/") {
		if found, err := exec.LookPath(path); err == nil {
			path = found
		}
	}
	file, err := openELF(path)
	if err != nil {
		return err
	}
	defer file.close()
	l.linkedByUs = file.section(ForeignSection) != nil
	switch hasRuntime := file.section(".preinit_array") != nil; {
	case !l.linkedByUs && file.section(Section) == nil:
		return ErrNotInstrumented
	case !hasRuntime && file.header.Entry == 0:
		return errors.New("it is a library or an object file; name the program that uses it")
	case !hasRuntime:
		return errors.New("it was not linked by colorgo; link it with `colorgo cc` or `colorgo c++`")
	}
	if variable := preloadVariable(); variable != "" {
		l.world.noteUnknown("%s is set", variable)
	}
	return l.add(file, true, nil)
}

// addLibrary takes the DT_RPATH folders of the files that led to the library.
func (l *loader) addLibrary(path string, inherited []string) error {
	if l.seen[path] {
		return nil
	}
	l.seen[path] = true
	file, err := openELF(path)
	if err == nil {
		defer file.close()
		err = l.add(file, file.section(Section) != nil, inherited)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", path, withoutPath(err))
	}
	return nil
}

func (l *loader) add(file *elfFile, instrumented bool, inherited []string) error {
	if instrumented {
		modules, err := Decode(file.content(file.section(Section)))
		if err != nil {
			return err
		}
		l.modules = append(l.modules, modules...)
		l.addRecord(file)
	}
	needs := file.needs()
	if !instrumented && !libc.IsLibrary(file.path) {
		l.addForeignLibrary(file.path, needs)
	}
	if file.err != nil {
		return file.err
	}
	return l.addNeeded(needs, inherited)
}

func (l *loader) addNeeded(needs needs, inherited []string) error {
	folders, inherited := needs.searchOrder(inherited)
	for _, name := range needs.libraries {
		if l.seen["needed "+name] {
			continue
		}
		l.seen["needed "+name] = true
		path := findLibrary(name, folders)
		if path == "" && libc.IsLibraryName(name) {
			continue
		}
		if path == "" {
			path = findLibrary(name, systemFolders())
		}
		if path == "" {
			l.world.noteUnknown("%s was not found", name) // the dynamic linker may know better
		} else if err := l.addLibrary(path, inherited); err != nil {
			return err
		}
	}
	return nil
}
