package target

import (
	_ "embed"
	"fmt"
	"strings"
)

// Header is the text of colorgo.h.
//
//go:embed colorgo.h
var Header string

// markFunction is what COLORGO_TARGET() calls. C++ mangles the name, which leaves it within the symbol.
const markFunction = "colorgo_target_mark"

// Marks returns a target for each line that has a COLORGO_TARGET().
func (f *Finder) Marks() []Target {
	var marks []Target
	indexOf := map[string]int{}
	for block := range int32(len(f.Blocks)) {
		if !strings.Contains(f.CalleeName(block), markFunction) || f.Blocks[block].NumLines == 0 {
			continue
		}
		line := f.LineOf(block)
		name := fmt.Sprintf("%s:%d", f.ShortName(line.File), line.Number)
		if _, known := indexOf[name]; !known {
			indexOf[name], marks = len(marks), append(marks, Target{Name: name, Steps: make([]Step, 1)})
		}
		place := marks[indexOf[name]].Place()
		place.Probes = append(place.Probes, f.CallProbe(block))
	}
	return marks
}

// CallProbe returns the probe of a block's call. The block must have a line.
func (f *Finder) CallProbe(block int32) int32 {
	return f.Blocks[block].FirstLine + f.Blocks[block].NumLines - 1
}
