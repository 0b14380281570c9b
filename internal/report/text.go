package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// TextStyle says how a report is told on a terminal.
type TextStyle struct {
	// Colour allows escape sequences.
	Colour bool
	// Brief gives each target one line.
	Brief bool
}

const (
	// mostExplained is how many missed targets get more than a line.
	mostExplained = 10
	mostBlockers  = 5
	mostCallers   = 8
	labelWidth    = 10
	textWidth     = 100
)

// Terminal colours.
const (
	green  = "1;32"
	red    = "1;31"
	yellow = "1;33"
	faint  = "2"
)

// textWriter is where all text passes through [Plain].
type textWriter struct {
	*bufio.Writer
	TextStyle
	report    *Report
	dir       string
	sources   Sources
	explained int
	shown     map[blockerKey]bool
}

// WriteText tells a report as it is shown when a search ends. dir is the output folder.
func (r *Report) WriteText(out io.Writer, dir string, style TextStyle) error {
	w := &textWriter{Writer: bufio.NewWriter(out), TextStyle: style, report: r, dir: dir, shown: map[blockerKey]bool{}}
	for i := range r.Targets {
		w.target(&r.Targets[i])
	}
	if r.Coverage != nil && !style.Brief {
		w.blockers()
	}
	fmt.Fprint(w, r.SolverErrorText())
	if !style.Brief {
		w.summary()
	}
	if r.Coverage != nil {
		w.coverage(r.Coverage)
	}
	return w.Flush()
}

// Verdict spells a target's status.
func (t *Target) Verdict() string { return strings.ReplaceAll(string(t.Status), "-", " ") }

func (w *textWriter) paint(colour, text string) string {
	if !w.Colour {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

func (w *textWriter) target(t *Target) {
	colour := red
	if t.Found() {
		colour = green
	} else if t.Status == Unreachable {
		colour = yellow
	}
	fmt.Fprintf(w, "%s: %s", Plain(t.Target), w.paint(colour, Plain(t.Verdict())))
	key, shared := t.Blocked.key()
	if shared = shared && w.shown[key]; !t.Found() && !shared {
		w.explained, w.shown[key] = w.explained+1, true
	}
	if w.Brief || shared || !t.Found() && w.explained > mostExplained {
		fmt.Fprintln(w, Plain(w.gist(t)))
		return
	}
	fmt.Fprintln(w)
	if t.Found() {
		w.found(t)
	} else {
		w.missed(t)
	}
	if t.Status != Unreachable {
		w.field("spent", fmt.Sprintf("%s, %s, %s",
			Seconds(t.Seconds), Count(t.Executions, "execution", "executions"), Count(t.Queries, "query", "queries")))
	}
}

// gist is what follows the verdict when a target has only one line.
func (w *textWriter) gist(t *Target) string {
	switch {
	case t.Found():
		return " by " + filepath.Join(w.dir, t.Input)
	case t.Blocked == nil:
		return ""
	case len(t.Blocked.Stack) == 0:
		return fmt.Sprintf(" (%s)", t.Blocked.Cause)
	}
	return fmt.Sprintf(" (%s at %s)", t.Blocked.Cause, t.Blocked.Stack[0].Place())
}

func (w *textWriter) found(t *Target) {
	input := filepath.Join(w.dir, t.Input)
	w.field("input", input)
	w.field("replay", w.report.ReplayCommand(input))
	if t.BySeed {
		w.field("note", "A seed does this as it is.")
	}
}

func (w *textWriter) missed(t *Target) {
	reason, blocked := w.report.Reason(t), t.Blocked
	if t.Near != nil {
		near := filepath.Join(w.dir, t.Near.Input)
		w.field("near", near+" crashes in a similar way: "+t.Near.Differs+".")
		w.field("", w.report.ReplayCommand(near))
	}
	if blocked != nil && len(blocked.Stack) > 0 {
		w.field("where", fmt.Sprintf("The closest input %s %s, in %s", reason.Where, blocked.Stack[0].Place(), blocked.Stack[0].Function))
		w.source(blocked.Stack[0])
		w.callers(blocked.Stack[1:])
		if blocked.Condition != "" {
			w.field("needs", blocked.Needs())
		}
	}
	w.paragraph("cause", reason.Cause)
	for _, evidence := range reason.Evidence {
		w.field("", strings.TrimSpace(fmt.Sprintf("%s %s, in %s", evidence.Lead, evidence.Place(), evidence.Function)))
		w.source(evidence.Frame)
		if evidence.Note != "" {
			w.field("", evidence.Note)
		}
	}
	if blocked != nil && len(blocked.Attempts) > 0 {
		w.field("tried", blocked.Tried())
	}
	w.paragraph("try", reason.Advice)
	if blocked != nil && blocked.Closest != "" {
		w.field("input", filepath.Join(w.dir, blocked.Closest))
	}
}

func (w *textWriter) callers(frames []Frame) {
	for i, frame := range frames {
		if i == mostCallers {
			w.field("", "and "+Count(int64(len(frames)-i), "caller", "callers")+" more")
			break
		}
		w.field("", fmt.Sprintf("called from %s, in %s", frame.Place(), frame.Function))
	}
}

func (w *textWriter) source(at Frame) {
	if line := w.sources.Line(at.File, at.Line); line != "" {
		number := w.paint(faint, fmt.Sprintf("%*d |", labelWidth+5, at.Line))
		fmt.Fprintln(w, number, Clip(Plain(line), textWidth))
	}
}

func (w *textWriter) field(label, text string) {
	if label != "" {
		label += ":"
	}
	fmt.Fprintf(w, "  %s%s\n", w.paint(faint, fmt.Sprintf("%-*s", labelWidth-2, label)), Plain(text))
}

// paragraph gives each sentence a line, so that a script can match any of them whole.
func (w *textWriter) paragraph(label, text string) {
	for _, sentence := range strings.SplitAfter(text, ". ") {
		w.field(label, strings.TrimSpace(sentence))
		label = ""
	}
}

// SolverErrorText returns the lines that tell of a solver's failures, or "". They are due
// even in brief, and when every target was found: the user has something to mend.
func (r *Report) SolverErrorText() string {
	if r.Totals.SolverErrors == 0 {
		return ""
	}
	text := fmt.Sprintf("The solver failed %s:\n", Count(r.Totals.SolverErrors, "time", "times"))
	for _, message := range r.Totals.SolverMessages {
		text += "  " + Plain(message) + "\n"
	}
	return text
}

func (w *textWriter) summary() {
	r, found := w.report, 0
	for i := range r.Targets {
		if r.Targets[i].Found() {
			found++
		}
	}
	if len(r.Targets) > 1 {
		fmt.Fprintf(w, "%d of %d targets found in %s.\n", found, len(r.Targets), Seconds(r.Totals.Seconds))
	}
	for _, b := range r.Blockers[:min(len(r.Blockers), mostBlockers)] {
		if b.LinesBehind > 1 && r.Coverage == nil {
			fmt.Fprintf(w, "%d targets lie behind %s (%s).\n", b.LinesBehind, Plain(b.Place()), b.Cause)
		}
	}
	if n := int64(len(r.Crashes)); n > 0 {
		folder := filepath.Join(w.dir, filepath.Dir(r.Crashes[0].Input))
		fmt.Fprintf(w, "%s on the way: see %s.\n", Count(n, "distinct crash", "distinct crashes"), Plain(folder))
	}
	if found < len(r.Targets) {
		fmt.Fprintf(w, "For the source and the path taken: colorgo report %s\n", Plain(shellQuote(w.dir)))
	}
}
