package target

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Closest returns the source files that a path from another machine may stand for: those that
// share the most of its last components. shared counts them, and is zero if no file has that name.
func (f *Finder) Closest(foreign string) (files []int32, shared int) {
	wanted := components(foreign)
	for id, full := range f.Files {
		if !sameComponent(path.Base(full), wanted[0]) {
			continue
		}
		own, count := components(full), 0
		for count < min(len(own), len(wanted)) && sameComponent(own[count], wanted[count]) {
			count++
		}
		if count > shared {
			files, shared = nil, count
		}
		if count == shared {
			files = append(files, int32(id))
		}
	}
	return files, shared
}

// OneFile reports whether files are all names of one file.
func (f *Finder) OneFile(files []int32) bool {
	return len(files) > 0 && !slices.ContainsFunc(files[1:], func(id int32) bool { return !sameFile(f.Files[id], f.Files[files[0]]) })
}

// ShortName returns the shortest tail of a file's path that names no other file.
func (f *Finder) ShortName(file int32) string {
	name, ok := f.shortNames[file]
	if ok {
		return name
	}
	for _, part := range components(f.Files[file]) {
		name = path.Join(part, name)
		if _, err := f.File(name); err == nil {
			break
		}
	}
	f.shortNames[file] = name
	return name
}

// components splits a path of any system, last component first.
func components(foreign string) []string {
	parts := strings.Split(path.Clean(strings.ReplaceAll(foreign, `\`, "/")), "/")
	slices.Reverse(parts)
	return parts
}

// sameComponent takes a letter with a combining accent, as macOS stores it, for any one accented letter.
func sameComponent(a, b string) bool {
	if a == b {
		return true
	}
	isAccent := func(r rune) bool { return unicode.Is(unicode.Mn, r) }
	return strings.ContainsFunc(a, isAccent) != strings.ContainsFunc(b, isAccent) && slices.Equal(maskAccents(a), maskAccents(b))
}

func maskAccents(name string) []rune {
	const mask = -1
	var masked []rune
	for _, r := range name {
		switch {
		case unicode.Is(unicode.Mn, r) && len(masked) > 0:
			masked[len(masked)-1] = mask
		case r > unicode.MaxASCII && unicode.Is(unicode.Latin, r):
			masked = append(masked, mask)
		default:
			masked = append(masked, r)
		}
	}
	return masked
}
