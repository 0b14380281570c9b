package crash

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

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
	lines, err := keepCrashingThread(fromLLDB(cleanLines(text)))
	if err != nil {
		return nil, err
	}
	report, err := scan(lines)
	if err == nil && (report == nil || len(report.Stack) == 0) {
		report, err = parseSummary(lines, report)
	}
	switch {
	case err != nil:
		return nil, err
	case report == nil:
		return nil, errors.New("it holds no report of a sanitizer, a debugger or Valgrind, no failed assertion, and no sentence that names a fault and a function")
	case len(report.Stack) == 0:
		return nil, fmt.Errorf("the report of a %s has no stack: is it cut short?", report.Title())
	case !slices.ContainsFunc(report.Stack, func(f Frame) bool { return f != Frame{} }):
		return nil, errors.New("the report's stack has addresses but no names: make it again with a symbolizer, or pass it through asan_symbolize")
	}
	report.Source = quotedSource(lines, report.Stack[0])
	return report, nil
}

// quotedSource returns the text that gdb shows for a frame's line, right after the frame, or "".
func quotedSource(lines []string, frame Frame) string {
	place, start := fmt.Sprintf(") at %s:%d", frame.File, frame.Line), fmt.Sprintf(" %d ", frame.Line)
	for i, line := range lines[:len(lines)-1] {
		if strings.HasSuffix(line, place) {
			_, text, _ := strings.Cut(" "+lines[i+1], start)
			if _, _, isFrame := parseFrame(lines[i+1]); isFrame || strings.Contains(text, frame.File) { // it has not found the file
				return ""
			}
			return strings.TrimSpace(text)
		}
	}
	return ""
}

// scanner gathers a report line by line.
type scanner struct {
	report *Report
	// named is the place that the headline gives, for a report that turns out to have no stack.
	named []Frame
	// followed means that another headline came before any frame, so the stack may be that one's.
	followed bool
	// filling is the stack that frames go to. It is nil within a stack of no interest.
	filling *[]Frame
	// owner is the frame of the stack that holds the faulting address.
	owner []Frame
	// refusal is why the first fault cannot be solved for. A crash may still follow it.
	refusal error
}

func scan(lines []string) (*Report, error) {
	var s scanner
	for _, line := range lines {
		if s.report != nil && len(s.report.Stack) > 0 && isLocal(line) {
			continue
		}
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
		case err != nil && s.report == nil && strings.Contains(line, LibFuzzer): // it ends the run, and what follows is of that
			return nil, err
		case err != nil && s.report == nil:
			s.refusal = cmp.Or(s.refusal, err)
		case headline != nil && s.report == nil:
			s.begin(headline, line)
		case headline != nil && len(s.named) > 0 && len(headline.Stack) > 0:
			return s.finish(), nil // the next of a series of messages
		case s.report != nil:
			s.followed = s.followed || headline != nil || err != nil
			s.addText(line)
		}
	}
	if s.report == nil {
		return nil, s.refusal
	}
	return s.finish(), nil
}

var localVariable = pattern(`(?:^|\s)[A-Za-z_]\w* = .*"`)

// isLocal recognises a variable of gdb's "bt full" that holds a string, which may look like any line of a report.
func isLocal(line string) bool {
	if !strings.Contains(line, " = ") {
		return false
	}
	at := localVariable().FindStringIndex(line)
	return at != nil && !numberedFrame().MatchString(line[:at[0]])
}

func (s *scanner) begin(headline *Report, line string) {
	s.report, s.named, s.filling = headline, headline.Stack, &headline.Stack
	s.report.Stack = nil
	s.report.note(line)
}

func (s *scanner) addFrame(frame Frame, first bool) {
	if s.report == nil && s.refusal == nil {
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
	case has("freed by thread") || has(" block of size ") && has("free'd") || has("Previous write of size"):
		s.filling = &s.report.Freed
	case has("allocated by thread") || has("Block was alloc'd") || has(" block of size ") && has("alloc'd") ||
		has("was created by a heap allocation"):
		s.filling = &s.report.Allocated
	case has("is located in stack"):
		s.filling = &s.owner
	case has("created by") || has("was created") || has("was stored"):
		s.filling = nil
	}
}

func (s *scanner) finish() *Report {
	r := s.report
	// UBSan goes on after its message, and the program may die of something else.
	unrelated := s.followed && r.Kind == Undefined && len(s.named) > 0 && !slices.ContainsFunc(r.Stack, func(f Frame) bool {
		return f.Line == s.named[0].Line && path.Base(f.File) == path.Base(s.named[0].File)
	})
	if unrelated {
		*r = Report{Tool: r.Tool, Kind: r.Kind, Name: r.Name}
	}
	if len(r.Stack) == 0 {
		r.Stack = s.named
	}
	if len(s.owner) > 0 {
		r.Variable.Owner = s.owner[len(s.owner)-1]
	}
	r.explainAbort()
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
