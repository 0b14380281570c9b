package patch

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/target"
)

// resolve returns the program's names for a changed file, or none. A name alone proves nothing,
// since tests/util.c is not src/util.c. One that may be the file is returned even if it does not fit.
func (f *File) resolve(finder *target.Finder) ([]int32, error) {
	fits := func(id int32) bool {
		s := readSource(finder.Files[id])
		return s == nil || f.fits(s)
	}
	same := finder.SameFiles(filepath.Join(f.root, f.name))
	if len(same) > 0 && (f.root != "" || fits(same[0])) {
		return same, nil
	}
	ids, shared := finder.Closest(f.Path)
	if f.root != "" || path.Base(f.Path) != path.Base(f.name) {
		ids, shared = finder.Closest(f.name)
	}
	ids = slices.DeleteFunc(ids, func(id int32) bool { return !f.mayBe(finder.Files[id], shared) })
	fitting := slices.DeleteFunc(slices.Clone(ids), func(id int32) bool { return !fits(id) })
	switch {
	case len(fitting) == 0 && len(same) > 0:
		return same, nil
	case len(fitting) == 0 || f.hidden != "" || f.Deleted:
		return ids, nil
	case !finder.OneFile(fitting):
		return nil, fmt.Errorf("%s could be %s or %s; make the diff from a higher folder",
			f.Path, finder.Files[fitting[0]], finder.Files[fitting[len(fitting)-1]])
	}
	return fitting, nil
}

// mayBe judges a file of the program whose path ends in shared of the same components.
func (f *File) mayBe(own string, shared int) bool {
	s := readSource(own)
	wholeTail := shared > strings.Count(path.Clean(f.tail), "/")
	if s == nil {
		return wholeTail || shared > 1
	}
	if wholeTail && f.isVersion(s, '-') { // a copy that was not patched
		return true
	}
	for dir := own; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if other := readSource(path.Join(dir, f.tail)); other != nil && !bytes.Equal(other.bytes, s.bytes) && f.fits(other) {
			return false
		}
	}
	return wholeTail || shared > 1 || f.isVersion(s, '+')
}

// holdsCode reports whether a path, taken as a folder, has some of the program's files.
func (f *File) holdsCode(finder *target.Finder) bool {
	return slices.ContainsFunc(finder.Files, func(own string) bool {
		return strings.Contains(own, path.Clean("/"+f.tail)+"/") && !target.IsSystemHeader(own)
	})
}
