package patch

import (
	"debug/dwarf"
	"debug/elf"
	"path"
	"slices"
)

// withDebugLines returns those of files that an executable's debug information has a changed line of.
// It passes over the sources that are instrumented, so what it finds is code from another compiler.
func withDebugLines(executable string, instrumented []string, files []*File) map[*File]bool {
	found := map[*File]bool{}
	object, err := elf.Open(executable)
	if err != nil {
		return found
	}
	defer object.Close()
	info, err := object.DWARF()
	if err != nil {
		return found
	}
	for units := info.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if unit == nil || err != nil {
			return found
		}
		if rows, _ := info.LineReader(unit); rows != nil { // a table that cannot be read shows nothing
			dir, _ := unit.Val(dwarf.AttrCompDir).(string)
			findDebugLines(rows, dir, instrumented, files, found)
		}
	}
}

func findDebugLines(rows *dwarf.LineReader, dir string, instrumented []string, files []*File, found map[*File]bool) {
	changed := map[*dwarf.LineFile]*File{}
	for _, own := range rows.Files() {
		for _, file := range files {
			if own == nil || path.Base(own.Name) != path.Base(file.name) {
				continue
			}
			name := own.Name
			if !path.IsAbs(name) {
				name = path.Join(dir, name)
			}
			if name = path.Clean(name); hasTail(name, file.tail) && !slices.Contains(instrumented, name) {
				changed[own] = file
			}
		}
	}
	for row := (dwarf.LineEntry{}); len(changed) > 0 && rows.Next(&row) == nil; {
		if file := changed[row.File]; file != nil && !found[file] {
			found[file] = file.hidden != "" || slices.ContainsFunc(file.Changes, func(c Change) bool { return int(c.Line) == row.Line })
		}
	}
}
