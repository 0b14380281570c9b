package crash

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/colorgo/colorgo/internal/program/symbolizer"
)

// Of tells how a run crashed, from its stderr and its signal. The stacks may be empty.
func Of(stderr []byte, signal int) *Report {
	kind := Unstated
	for _, known := range signals {
		if known.number == syscall.Signal(signal) {
			kind = known.kind
		}
	}
	// Whatever reports a fault aborts. After another signal, stderr holds only the program's own words.
	if kind == Abort {
		lines := cleanLines(string(stderr))
		if report, _ := scan(lines[lastFault(lines):]); report != nil && report.Kind != Unstated && isOfRun(report) {
			return report
		}
	}
	return &Report{Kind: kind}
}

func isOfRun(report *Report) bool { return report.Tool != GDB && report.Tool != Valgrind }

// lastFault returns the line that announces the fault which ended a run. It comes after any that a sanitizer let pass.
func lastFault(lines []string) int {
	abort := len(lines)
	for i, line := range slices.Backward(lines) {
		headline, _ := parseHeadline(line)
		switch {
		case headline == nil || !isOfRun(headline) || strings.Contains(line, "SUMMARY: "):
		case abort < len(lines) && headline.Tool != Libc:
			return abort
		case headline.Kind == Abort: // a sanitizer has caught the signal, and a library may have said why
			abort = i
		default:
			return i
		}
	}
	return abort
}

var bareFrame = pattern(`^ *#(\d+) (0x[0-9a-f]+) +\((.+)\+0x([0-9a-f]+)\)(?: \(BuildId: \w*\))?$`)

// Symbolize gives functions and lines to the frames that a sanitizer on this machine has printed without them.
func Symbolize(stderr []byte, names *symbolizer.Symbolizer) []byte {
	var named []byte
	for line := range strings.Lines(string(stderr)) {
		var frames []symbolizer.Frame
		match := bareFrame().FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		if match != nil {
			offset, _ := strconv.ParseUint(match[4], 16, 64)
			frames = names.Frames(match[3], offset)
		}
		if len(frames) == 0 {
			named = append(named, line...)
		}
		for i, frame := range frames {
			named = fmt.Appendf(named, "#%d %s in %s", int(number(match[1]))+i, match[2], cmp.Or(frame.Function, "??"))
			if frame.Line > 0 {
				named = fmt.Appendf(named, " %s:%d", frame.File, frame.Line)
			}
			named = append(named, '\n')
		}
	}
	return named
}
