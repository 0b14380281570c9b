package crash

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/colorgo/colorgo/internal/textfile"
)

// longestLine cuts the lines that only a dump of data would have.
const longestLine = 16 << 10

// Parse reads the first fault that a text reports.
func Parse(data []byte) (*Report, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	report, err := scan(text)
	switch {
	case err != nil:
		return nil, err
	case report == nil:
		return nil, errors.New("it holds no report of a sanitizer, gdb or Valgrind, and no failed assertion")
	case len(report.Stack) == 0:
		return nil, fmt.Errorf("the report of a %s has no stack: is it cut short?", report.Title())
	case !slices.ContainsFunc(report.Stack, func(f Frame) bool { return f != Frame{} }):
		return nil, errors.New("the report's stack has addresses but no names: make it again with a symbolizer, or pass it through asan_symbolize")
	}
	return report, nil
}

// Of tells how a run crashed, from its stderr and its signal. The stacks may be empty.
func Of(stderr []byte, signal int) *Report {
	// The fault that ended the run comes after any that UBSan let pass.
	text := string(stderr)
	if at := max(strings.LastIndex(text, "==ERROR: "), strings.LastIndex(text, "==WARNING: MemorySanitizer")); at >= 0 &&
		!strings.Contains(text[at:], "Sanitizer: ABRT") {
		text = text[at:]
	}
	kind := Unstated
	for _, known := range signals {
		if known.number == syscall.Signal(signal) {
			kind = known.kind
		}
	}
	// Whatever reports a fault aborts. After another signal, stderr holds only the program's own words.
	if kind == Abort {
		if report, _ := scan(text); report != nil && report.Kind != Unstated {
			return report
		}
	}
	return &Report{Kind: kind}
}

// scanner gathers a report line by line.
type scanner struct {
	report *Report
	// named is the place that the headline gives, for a report that turns out to have no stack.
	named []Frame
	// filling is the stack that frames go to. It is nil within a stack of no interest.
	filling *[]Frame
}

func scan(text string) (*Report, error) {
	var s scanner
	for _, line := range cleanLines(text) {
		if frame, first, ok := parseFrame(line); ok {
			s.addFrame(frame, first)
			continue
		}
		headline, err := parseHeadline(line)
		if s.report != nil && len(s.report.Stack) > 0 && (headline != nil || err != nil) {
			if s.report.Kind == Unstated && headline != nil && s.report.Tool == GDB {
				s.begin(headline, line) // the frames so far were the chatter of a debugger or a fuzzer
				continue
			}
			break
		}
		switch {
		case err != nil && s.report == nil:
			return nil, err
		case headline != nil && s.report == nil:
			s.begin(headline, line)
		case headline != nil && len(s.named) > 0 && len(headline.Stack) > 0:
			return s.finish(), nil // the next of a series of messages
		case s.report != nil:
			s.addText(line)
		}
	}
	return s.finish(), nil
}

func (s *scanner) begin(headline *Report, line string) {
	s.report, s.named, s.filling = headline, headline.Stack, &headline.Stack
	s.report.Stack = nil
	s.report.note(line)
}

func (s *scanner) addFrame(frame Frame, first bool) {
	if s.report == nil {
		s.begin(&Report{Tool: GDB, Kind: Unstated}, "")
	}
	if s.filling == nil {
		return
	}
	if stack := *s.filling; first && len(stack) == 1 && stack[0] == frame {
		return // gdb shows the top frame when it opens a core file
	} else if first && len(stack) > 0 {
		s.filling = nil
		return
	}
	*s.filling = append(*s.filling, frame)
}

func (s *scanner) addText(line string) {
	has := func(words string) bool { return strings.Contains(line, words) }
	s.report.note(line)
	switch {
	case len(s.report.Stack) == 0:
	case has("freed by thread") || has(" block of size ") && has("free'd"):
		s.filling = &s.report.Freed
	case has("allocated by thread") || has("Block was alloc'd") || has(" block of size ") && has("alloc'd"):
		s.filling = &s.report.Allocated
	case has("is located in stack") || has("created by") || has("was created") || has("was stored"):
		s.filling = nil
	}
}

func (s *scanner) finish() *Report {
	r := s.report
	if r == nil {
		return nil
	}
	if len(r.Stack) == 0 {
		r.Stack = s.named
	}
	failsAssertion := func(f Frame) bool { return strings.HasSuffix(f.Function, "__assert_fail") }
	if (r.Kind == Abort || r.Kind == Unstated) && slices.ContainsFunc(r.Stack, failsAssertion) {
		r.Kind = Assertion
	}
	return r
}

// cleanLines splits text, undoes what terminals and web pages do to it, and joins the frames that gdb has wrapped.
func cleanLines(text string) []string {
	text = textfile.StripColours(text)
	text = strings.NewReplacer("\u00a0", " ", "\t", " ", "\r", "\n", "&lt;", "<", "&gt;", ">", "&amp;", "&", `\_`, "_", `\#`, "#").Replace(text)
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.Trim(line[:min(len(line), longestLine)], " \n`")
		if strings.HasPrefix(line, "#") {
			line = dockerPrefix().ReplaceAllString(line, "")
		}
		if last := len(lines) - 1; last >= 0 && len(lines[last]) < longestLine {
			if rest := strings.TrimLeft(line, "> "); continues(lines[last], rest) {
				lines[last] += " " + rest
				continue
			}
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

var (
	// dockerPrefix is the one log prefix that looks like a frame's number.
	dockerPrefix = pattern(`^#\d+ \d+\.\d+(?: +|$)`)
	wrappedPlace = pattern(`^(?:at \S+:\d+|from /\S+|\S+\.\w+:\d+(?::\d+)?)$`)
)

// continues reports whether next is the rest of the frame that begins on line.
func continues(line, next string) bool {
	if !strings.Contains(line, "#") || strings.HasPrefix(next, "#") || !numberedFrame().MatchString(line) {
		return false
	}
	if _, number := splitPlace(line); number > 0 {
		return false
	}
	return wrappedPlace().MatchString(next) || strings.HasSuffix(line, ",") || strings.HasSuffix(line, "(")
}
