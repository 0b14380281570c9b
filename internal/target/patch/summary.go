package patch

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/colorgo/colorgo/internal/report"
)

// mostRows keeps a summary within the size of a comment on a pull request.
const mostRows = 100

// span is a run of a file's changed lines that fared alike.
type span struct {
	Line
	last int32
}

func (s span) String() string {
	place := fmt.Sprintf("%s:%d", s.File, s.Line.Line)
	if s.last != s.Line.Line {
		place += fmt.Sprintf("-%d", s.last)
	}
	return place
}

func (s span) remark() string {
	if s.AfterRemoval {
		return " (after removed code)"
	}
	return ""
}

func (r *Result) spans(wanted func(Line) bool) []span {
	var spans []span
	for i, line := range r.Lines {
		if !wanted(line) {
			continue
		}
		if last := len(spans) - 1; last >= 0 && spans[last].last == r.Lines[i-1].Line && alike(spans[last].Line, line) {
			spans[last].last = line.Line
		} else {
			spans = append(spans, span{line, line.Line})
		}
	}
	return spans
}

func alike(a, b Line) bool {
	const widestGap = 20 // of lines without code
	near := b.Line > a.Line && b.Line-a.Line < widestGap
	a.Line = b.Line
	return near && a == b
}

func missed(line Line) bool   { return line.Status != report.Reached }
func seeded(line Line) bool   { return line.BySeed }
func searched(line Line) bool { return !missed(line) && !seeded(line) }

// outOfReach reports whether no input of this program could cover a line, as far as is known.
func outOfReach(line Line) bool {
	return line.Status == report.Unreachable || line.Cause == report.NoRoute || line.Cause == report.CallMustFail || line.Cause == report.NeverReturns
}

const outOfReachTitle = "Not called by this program, or only if a call fails"

func (c *Crash) describe() string { return strings.TrimSuffix(c.Kind+"; "+c.Old, "; ") }

// Headline gives the result in one line.
func (r *Result) Headline() string {
	var sentences []string
	if len(r.Crashes) > 0 {
		sentences = append(sentences, report.Count(int64(len(r.Crashes)), "crash", "crashes")+" found.")
	}
	if len(r.Lines) > 0 {
		sentences = append(sentences, fmt.Sprintf("%d of %s covered (%d%%): %d by the seeds, %d by the search.",
			r.Covered, report.Count(int64(len(r.Lines)), "changed line", "changed lines"), 100*r.Covered/len(r.Lines), r.BySeeds, r.Covered-r.BySeeds))
	} else if len(r.Unchecked) == 0 {
		sentences = append(sentences, "The patch changes no code of the program.")
	}
	if len(r.Unchecked) > 0 {
		sentences = append(sentences, report.Count(int64(len(r.Unchecked)), "change", "changes")+" could not be checked.")
	}
	if len(r.Skipped) > 0 {
		sentences = append(sentences, report.Count(int64(len(r.Skipped)), "changed source file has", "changed source files have")+" no code in the program.")
	}
	return strings.Join(sentences, " ")
}

// Doubts has a line for each unchecked change.
func (r *Result) Doubts() string {
	var text strings.Builder
	for _, change := range r.Unchecked {
		text.WriteString(report.Plain(change.File+": not checked: "+change.Reason) + "\n")
	}
	return text.String()
}

func (r *Result) comparison() string {
	differing := 0
	for _, input := range r.Inputs {
		if input.Difference != "" {
			differing++
		}
	}
	return fmt.Sprintf("The two versions behave differently on %d of %s.", differing, report.Count(int64(len(r.Inputs)), "input", "inputs"))
}

// Text tells the result for a terminal. dir is the output folder.
func (r *Result) Text(dir string, outcome *report.Report) string {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(report.Plain(fmt.Sprintf(format, args...)) + "\n") }
	for _, c := range r.Crashes {
		line("%s: %s", c.Place, c.describe())
		line("  replay: %s", outcome.ReplayCommand(filepath.Join(dir, c.Input)))
	}
	apart := r.spans(outOfReach)
	for _, s := range append(r.spans(func(l Line) bool { return !outOfReach(l) }), apart...) {
		if len(apart) > 0 && s == apart[0] {
			line("%s:", outOfReachTitle)
		}
		switch {
		case missed(s.Line):
			line("%v%s: not covered: %s", s, s.remark(), s.Reason)
		case seeded(s.Line):
			line("%v%s: covered by a seed", s, s.remark())
		default:
			line("%v%s: covered by %s", s, s.remark(), filepath.Join(dir, s.Input))
		}
	}
	for _, input := range r.Inputs {
		if input.Difference != "" {
			line("%s: %s", filepath.Join(dir, input.Path), input.Difference)
		}
	}
	if r.Against != "" {
		line("%s", r.comparison())
	}
	text.WriteString(r.Doubts())
	line("%s", r.Headline())
	return text.String()
}

// Markdown tells the result for a pull request.
func (r *Result) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "### Patch coverage\n\n%s\n", r.Headline())
	var crashes [][2]string
	for _, c := range r.Crashes {
		crashes = append(crashes, [2]string{report.Code(c.Place), report.Code(c.Input) + ": " + report.Code(c.describe())})
	}
	writeTable(&text, "Crash", "Input and fault", crashes)
	rowsOf := func(wanted func(Line) bool, detail func(span) string) (rows [][2]string) {
		for _, s := range r.spans(wanted) {
			rows = append(rows, [2]string{report.Code(s.String()) + s.remark(), detail(s)})
		}
		return rows
	}
	input := func(s span) string { return report.Code(s.Input) }
	var unchecked [][2]string
	for _, change := range r.Unchecked {
		unchecked = append(unchecked, [2]string{report.Code(change.File), report.Code(change.Reason)})
	}
	writeTable(&text, "Not checked", "Why", unchecked)
	reason := func(s span) string { return report.Code(s.Reason) }
	writeTable(&text, "Not covered", "Why", rowsOf(func(l Line) bool { return missed(l) && !outOfReach(l) }, reason))
	writeTable(&text, outOfReachTitle, "Why", rowsOf(outOfReach, reason))
	writeTable(&text, "Covered by the search", "Input", rowsOf(searched, input))
	writeTable(&text, "Covered by the seeds", "Input", rowsOf(seeded, input))
	if r.Against != "" {
		fmt.Fprintf(&text, "\n%s\n", r.comparison())
		var rows [][2]string
		for _, input := range r.Inputs {
			if input.Difference != "" {
				rows = append(rows, [2]string{report.Code(input.Path), input.Difference})
			}
		}
		writeTable(&text, "Input", "Difference", rows)
	}
	var skipped [][2]string
	for _, file := range r.Skipped {
		skipped = append(skipped, [2]string{report.Code(file), "it has no code in the program"})
	}
	writeTable(&text, "Not counted", "Why", skipped)
	return text.String()
}

func writeTable(text *strings.Builder, left, right string, rows [][2]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(text, "\n| %s | %s |\n| --- | --- |\n", left, right)
	for _, row := range rows[:min(len(rows), mostRows)] {
		fmt.Fprintf(text, "| %s | %s |\n", row[0], row[1])
	}
	if len(rows) > mostRows {
		fmt.Fprintf(text, "| and %d more | see `patch.json` |\n", len(rows)-mostRows)
	}
}
