package patch

import (
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/textfile"
)

// source is a file on this machine.
type source struct {
	bytes []byte
	lines []string
}

// readSource returns nil if the file is not here.
func readSource(name string) *source {
	data, ok := target.ReadSource(name)
	if !ok {
		return nil
	}
	text, _ := textfile.Decode(data) // it only fails on an empty file
	return &source{bytes: data, lines: strings.Split(text, "\n")}
}

// has allows for all that a diff may lose on its way here: spacing, and what looks like a terminal's colours.
func (s *source) has(number int32, text string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(textfile.StripColours(text)), "") }
	return number >= 1 && int(number) <= len(s.lines) && squeeze(s.lines[number-1]) == squeeze(text)
}

// isVersion reports whether a source has every line that the patch shows of the new version, for '+',
// or of the old one, for '-'. It is false if the patch shows none.
func (f *File) isVersion(s *source, mark byte) bool {
	shown := false
	for _, hunk := range f.hunks {
		for line := range linesOf(hunk) {
			number := line.after
			if mark == '-' {
				number = line.before
			}
			if line.mark == mark || line.mark == ' ' {
				if shown = true; s == nil || !s.has(number, line.text) {
					return false
				}
			}
		}
	}
	return shown
}

// fits reports whether a source has the patch's changes where the patch puts them.
// The context of added lines may differ, as it does after patch has applied them with fuzz.
func (f *File) fits(s *source) bool {
	for _, hunk := range f.hunks {
		addsText, hasContext, contextFits, removed := false, false, true, int32(0)
		stillThere := true
		for line := range linesOf(hunk) {
			switch line.mark {
			case '+':
				if !s.has(line.after, line.text) {
					return false
				}
				addsText = addsText || strings.TrimSpace(line.text) != ""
			case ' ':
				hasContext, contextFits = true, contextFits && s.has(line.after, line.text)
			case '-':
				stillThere = stillThere && s.has(line.after+removed, line.text)
				removed++
			}
		}
		removesCode := slices.ContainsFunc(changesIn(hunk), func(c Change) bool { return c.Removal })
		if !addsText && (!contextFits || !hasContext && removesCode && stillThere) {
			return false
		}
	}
	return true
}

// misfit says why the program's file is not the patch's new version, or returns "".
func (f *File) misfit(id int32, finder *target.Finder) string {
	name := finder.Files[id]
	s := readSource(name)
	if s == nil { // the program was built elsewhere
		name = filepath.Join(f.root, f.name)
		if s = readSource(name); s == nil {
			return ""
		}
	}
	compiledFrom := func(text []byte) bool {
		sum := crc32.ChecksumIEEE(text)
		return !slices.ContainsFunc(finder.Checksums[id], func(other uint32) bool { return other != sum })
	}
	switch {
	case len(finder.Checksums[id]) > 0 && f.isVersion(s, '-') && compiledFrom(f.apply(s)):
		return "" // the old version was checked out after the build
	case !f.fits(s):
		return name + " does not have the patch's lines where the patch puts them: was the program built from the new version?"
	case !compiledFrom(s.bytes):
		return "the program was built from another version of " + name + "; rebuild it"
	}
	return ""
}

// apply returns the new version, given the old one.
func (f *File) apply(old *source) []byte {
	var lines []string
	next := 0
	for _, hunk := range f.hunks {
		for line := range linesOf(hunk) {
			at := min(max(int(line.before)-1, next), len(old.lines))
			lines, next = append(lines, old.lines[next:at]...), at
			if line.mark == '+' {
				lines = append(lines, line.text)
			} else if line.mark == '-' && next < len(old.lines) {
				next++
			}
		}
	}
	return []byte(strings.Join(append(lines, old.lines[next:]...), "\n"))
}
