package report

import (
	"fmt"
	"path/filepath"
)

func (w *textWriter) blockers() {
	blockers := w.report.Blockers
	for _, b := range blockers[:min(len(blockers), mostBlockers)] {
		fmt.Fprintf(w, "%s, in %s, %s\n", Plain(b.Place()), Plain(b.Function), w.paint(red, "hides "+Count(int64(b.LinesBehind), "line", "lines")))
		w.source(b.Frame)
		if b.Blocked != nil && b.Blocked.Condition != "" {
			w.field("needs", Clip(b.Blocked.Needs(), textWidth))
		}
		w.paragraph("cause", b.Reason)
	}
	if more := len(blockers) - mostBlockers; more > 0 {
		fmt.Fprintf(w, "For %s: colorgo report %s\n", Count(int64(more), "smaller blocker", "smaller blockers"), Plain(shellQuote(w.dir)))
	}
	if n := w.report.Coverage.Uncalled; n > 0 {
		fmt.Fprintf(w, "No call is known that leads to %s.\n", Count(int64(n), "other line", "other lines"))
	}
}

func (w *textWriter) coverage(c *Coverage) {
	share := func(lines int) string {
		return fmt.Sprintf("%d (%.1f%%)", lines, 100*float64(lines)/float64(max(c.Lines, 1)))
	}
	inputs := "no new input"
	if len(c.Inputs) > 0 {
		inputs = Count(int64(len(c.Inputs)), "new input", "new inputs") + " in " + Plain(filepath.Join(w.dir, filepath.Dir(c.Inputs[0])))
	}
	fmt.Fprintf(w, "Covered %s of %s before, and %s with %s.\n", share(c.Before), Count(int64(c.Lines), "line", "lines"), w.paint(green, share(c.After)), inputs)
}
