package compiler

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// Full bodies keep calls that the optimiser removes from lean ones, and keep alive functions that
// lean ones have inlined. A call that only such code makes is spare: a plain build would lack it,
// so the link must not need it. Most never run, and their symbols are made weak. Those of the
// C library may have been folded away instead, and do run.

var (
	mathPattern = regexp.MustCompile(`^(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma|` +
		`floor|ceil|trunc|l?l?(round|rint)|roundeven|nearbyint|fmod|remainder|remquo|f(abs|min|max|dim|ma)|copysign|nan|next(after|toward)|cabs)[fl]?$`)
	foldedPattern = regexp.MustCompile(`^(_[^Z]|_Z[nd][wal]|(str|stp|mem|wcs|ato)[a-z]*$|[a-z]*(printf|alloc)$|f?put[a-z_]+$|fwrite|(ffs|fls)l*$|(is|to)ascii$|ldexp|frexp|modf)`)
)

func mayBeFolded(name string) bool {
	_, modelled := rt.Model(name)
	return modelled || mathPattern.MatchString(name) || foldedPattern.MatchString(name)
}

// weakenSpareCalls edits the object that the job wrote.
func (t *translation) weakenSpareCalls() error {
	path := t.job.value("-o")
	if !t.job.has("-emit-obj") || t.job.has("-O0") || !t.job.hasPrefix("-O") || !isFile(path) {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	inline := map[string]bool{}
	for _, definition := range ir.Definitions(string(t.text)) {
		inline[definition.Name] = strings.HasPrefix(definition.Text, "define linkonce_odr ")
	}
	o, err := readObject(bytes.NewReader(content))
	if err != nil {
		return err
	}
	changed := false
	for i, spare := range o.spareCalls(func(name string) bool { return inline[name] }) {
		// A variable may be read by a full body that runs, for a value that the lean one knew or had no use for.
		if symbol := o.symbols[i]; spare && !mayBeFolded(symbol.Name) && bytes.Contains(t.text, []byte("@"+symbol.Name+"(")) {
			const infoOffset = 4
			at := o.SectionByType(elf.SHT_SYMTAB).Offset + uint64(i)*elf.Sym64Size + infoOffset
			content[at], changed = elf.ST_INFO(elf.STB_WEAK, elf.ST_TYPE(symbol.Info)), true
		}
	}
	if !changed {
		return nil
	}
	return os.WriteFile(path, content, 0o666)
}

// linkWithMath adds the maths library if full bodies alone need it.
func (d *driver) linkWithMath(j job, stderr io.Writer) (int, error) {
	if j.has("-lm") || !j.has("-lc") {
		return d.linkOnce(j, stderr)
	}
	withMath := slices.Insert(slices.Clone(j), systemLibrariesStart(j), "--push-state", "--as-needed", "-lm", "--pop-state")
	if isSharedLink(j) { // which would not fail until the library is used
		return d.linkOnce(withMath, stderr)
	}
	var diagnostics bytes.Buffer
	status, err := d.linkOnce(j, &diagnostics)
	if status != 0 && err == nil && hasOnlySpareMath(j) {
		return d.linkOnce(withMath, stderr)
	}
	_, _ = diagnostics.WriteTo(stderr) // a closed stderr must not fail the build
	return status, err
}

func hasOnlySpareMath(j job) bool {
	spare, needed := false, false
	visit := func(_ string, content *io.SectionReader) error {
		if content == nil {
			return nil
		}
		if o, err := readObject(content); err == nil && slices.ContainsFunc(o.Sections, isFullSection) {
			for i, isSpare := range o.spareCalls(func(string) bool { return true }) {
				if mathPattern.MatchString(o.symbols[i].Name) {
					spare, needed = spare || isSpare, needed || !isSpare
				}
			}
		}
		return nil
	}
	for _, path := range j[1:] {
		if name, ok := strings.CutPrefix(path, "-l"); ok {
			path = findLibrary(name, libraryFolders(j), true)
		}
		if !isFile(path) {
			continue
		}
		// What cannot be read has no full bodies.
		if content, err := os.ReadFile(path); err == nil {
			whole := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
			if bytes.HasPrefix(content, []byte(archiveMagic)) {
				_ = eachMember(whole, visit)
			} else {
				_ = visit(path, whole)
			}
		}
	}
	return spare && !needed
}
