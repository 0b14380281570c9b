package target

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ForeignFile is a source file as another tool names it, perhaps on another machine.
type ForeignFile struct {
	Path string
	// Root is the start of an absolute Path that the tool says lies outside the project, or "".
	Root string
	// Length is the file's size in bytes, or zero if the tool does not tell.
	Length int
}

var absolutePath = regexp.MustCompile(`^([A-Za-z]:)?[/\\]`)

// IsAbsolute recognises an absolute path of any system.
func IsAbsolute(name string) bool { return absolutePath.MatchString(name) }

// IsWholePath reports whether a name says where a file is, and is more than the tail of a path.
func IsWholePath(name string) bool {
	return IsAbsolute(name) || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
}

// Locate returns the program's names for a foreign file. A checkout may lie anywhere, but within it
// a file keeps its path: /ci/work/src/util.c is src/util.c, and /ci/work/tests/util.c is not.
func (f *Finder) Locate(foreign ForeignFile) ([]int32, error) {
	if files := f.SameFiles(foreign.Path); len(files) > 0 {
		return files, nil
	}
	closest, shared := f.Closest(foreign.Path)
	files := slices.DeleteFunc(slices.Clone(closest), func(id int32) bool { return !foreign.mayBe(f.Files[id], shared) })
	switch {
	case len(files) == 0:
		return nil, fmt.Errorf("%s: %w%s", foreign.Path, ErrNoFile, f.filesLike(components(foreign.Path)[0]))
	case !f.OneFile(files):
		return nil, fmt.Errorf("%s could be any of %s", foreign.Path, f.list(files))
	}
	return files, nil
}

// SameFiles returns the program's names for the very file that a path leads to on this machine.
func (f *Finder) SameFiles(name string) (files []int32) {
	whole, _ := filepath.Abs(name)
	for id, own := range f.Files {
		if own == whole || path.Base(own) == path.Base(name) && sameFile(own, name) {
			files = append(files, int32(id))
		}
	}
	return files
}

// mayBe judges a file of the program whose path ends in shared of the same components, by the best evidence that there is.
func (foreign ForeignFile) mayBe(own string, shared int) bool {
	ownText, readable := ReadSource(own)
	if text, here := ReadSource(foreign.Path); here && readable {
		return bytes.Equal(text, ownText)
	}
	parts := components(foreign.Path)
	switch {
	case hasBetterNeighbour(own, parts, shared):
		return false
	case shared > 1:
		return true
	case readable && foreign.Length > 0: // a checkout on Windows has longer line ends
		return foreign.Length == len(ownText) || foreign.Length == len(ownText)+bytes.Count(ownText, []byte("\n"))
	case !IsAbsolute(foreign.Path):
		return len(parts) == 1 || parts[1] == ".."
	case foreign.Root != "" && len(components(strings.TrimLeft(strings.TrimPrefix(foreign.Path, foreign.Root), `/\`))) > 1:
		return false
	}
	return mayBeAtTop(own, parts)
}

// hasBetterNeighbour looks in the folders above a file for another one that has more of a path's components.
func hasBetterNeighbour(own string, parts []string, shared int) bool {
	tail := ""
	for i, part := range parts {
		if part == "" || part == ".." {
			break
		}
		if tail = path.Join(part, tail); i < shared {
			continue
		}
		for dir := own; dir != path.Dir(dir); {
			dir = path.Dir(dir)
			if other := path.Join(dir, tail); exists(other) && !sameFile(other, own) {
				return true
			}
		}
	}
	return false
}

// mayBeAtTop reports whether a file's folder may be the checkout itself, which alone can have another name elsewhere.
func mayBeAtTop(own string, foreignParts []string) bool {
	dir := path.Dir(own)
	current, _ := os.Getwd()
	if Within(current, dir) || exists(path.Join(dir, ".git")) {
		return true
	}
	if current != "/" && Within(dir, current) {
		return false
	}
	for above := dir; above != path.Dir(above); above = path.Dir(above) {
		if exists(path.Join(above, ".git")) {
			return false
		}
	}
	return !slices.Contains(foreignParts[1:], path.Base(path.Dir(dir))) // as in proj/tests and proj/src
}

// Within reports whether a path is that of a folder, or lies under it.
func Within(name, dir string) bool {
	inner, err := filepath.Rel(resolved(dir), resolved(name))
	return err == nil && filepath.IsLocal(inner)
}

func resolved(name string) string {
	name, _ = filepath.Abs(name)
	if linked, err := filepath.EvalSymlinks(name); err == nil {
		return linked
	}
	return name
}

// ReadSource returns a source file's bytes, if it is on this machine. Its name may come from anywhere, so it may be a device's.
func ReadSource(name string) (text []byte, ok bool) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	text, err := os.ReadFile(name)
	return text, err == nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
