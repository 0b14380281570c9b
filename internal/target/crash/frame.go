package crash

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	numberedFrame = pattern(`^(?:.*?[^\w{}#])??#(\d+) +(0x[0-9a-fA-F]+(?: +in)?(?: |$))?(.*)$`)
	valgrindFrame = pattern(`(?:^|\W)(at|by) +0x[0-9a-fA-F]+: +(.*?)(?: +\(((?:in )?[^()]*(?::\d+|\.so[.\d]*)|in [^()]*)\))?$`)
	gdbFrame      = pattern(`^(.*?) +\((?:[\w#.]+(?:@entry)?=.*|\.\.\.)?\)(?: +at +(.+):(\d+)| +from +.+)?$`)
	gdbString     = pattern(`= ?0x[0-9a-f]+ (?:<.*> )?"`)
	beforeRemark  = pattern(`^(.*(?:\.\w+:\d+(?::\d+)?\)?|\+0x[0-9a-f]+\)))[\s\x00]`)
	gdbCallAtEnd  = pattern(`"(?:\.\.\.)?(?:, [^"]*)?\)(?: +from +\S+)?$`)
	placeAtEnd    = pattern(`^(.*?):(\d+)(?::\d+)?$`)
	moduleAtEnd   = pattern(`(?: *\([^()]*\+0x[0-9a-f]+\)| *\(BuildId: \w*\)?| *\(<unknown module>\)| *\(discriminator \d+\))+$`)
	// A function's name ends at its last bracket and qualifiers, or else at its first space.
	nameThenPath = pattern(`^(.*?[)>\]](?: const| volatile| &&?)*|\S+) +((?:[A-Za-z]:\\|\.{0,2}/).*|[^ ()<>]+)$`)
)

// parseFrame reads a line of a stack. first reports whether it begins one.
func parseFrame(line string) (frame Frame, first, ok bool) {
	frame, first, ok = parseBareFrame(line)
	if frame.Line > 0 || !ok && !strings.Contains(line, "#") {
		return frame, first, ok
	}
	// People add remarks, such as "<-- here". Losing the line to one would let any line of the function match.
	if match := beforeRemark().FindStringSubmatch(line); match != nil && !gdbCallAtEnd().MatchString(line) {
		if bare, first, ok := parseBareFrame(match[1]); ok {
			return bare, first, true
		}
	}
	return frame, first, ok
}

func parseBareFrame(line string) (frame Frame, first, ok bool) {
	if strings.Contains(line, "0x") && !strings.Contains(line, "#") {
		if match := valgrindFrame().FindStringSubmatch(line); match != nil {
			frame.Function = match[2]
			frame.File, frame.Line = splitPlace(match[3])
			return tidy(frame), match[1] == "at", true
		}
	}
	if !strings.Contains(line, "#") {
		return Frame{}, false, false
	}
	match := numberedFrame().FindStringSubmatch(line)
	if match == nil || gdbString().MatchString(line[:strings.Index(line, "#"+match[1])]) {
		return Frame{}, false, false
	}
	first, hasAddress, rest := strings.TrimLeft(match[1], "0") == "", match[2] != "", strings.TrimSpace(match[3])
	if call := gdbFrame().FindStringSubmatch(rest); call != nil {
		return tidy(Frame{Function: call[1], File: call[2], Line: number(call[3])}), first, true
	}
	// Without an address, only a place or a module tells a frame from a log line such as "#5 DONE".
	bare := moduleAtEnd().ReplaceAllString(rest, "")
	frame = sanitizerFrame(strings.TrimSuffix(bare, " <null>")) // ThreadSanitizer's word for no file
	return tidy(frame), first, hasAddress || bare != rest || strings.HasPrefix(rest, "<") ||
		frame.Line > 0 && !strings.Contains(frame.File, " ")
}

func sanitizerFrame(text string) Frame {
	place, line := splitPlace(text)
	if line == 0 {
		place = text
	}
	match := nameThenPath().FindStringSubmatch(place)
	switch {
	case match != nil && (line > 0 || strings.ContainsAny(match[2], "./")):
		return Frame{Function: match[1], File: match[2], Line: line}
	case line > 0:
		return Frame{File: place, Line: line}
	}
	return Frame{Function: text}
}

func splitPlace(text string) (file string, line int32) {
	if match := placeAtEnd().FindStringSubmatch(text); match != nil {
		return match[1], number(match[2])
	}
	return "", 0
}

func number(digits string) int32 {
	value, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int32(value)
}

func tidy(frame Frame) Frame {
	if strings.Trim(frame.Function, "?") == "" || strings.HasPrefix(frame.Function, "<") {
		frame.Function = ""
	}
	if frame.File == "<null>" || frame.File == "??" {
		frame.File, frame.Line = "", 0
	}
	return frame
}
