package crash

import (
	"cmp"
	"fmt"
	"strings"
)

var (
	lldbThread = pattern(`(\*)? ?thread #\d+[,:]`)
	lldbFrame  = pattern("frame #(\\d+): (?:0x[0-9a-f]+ ?)?(?:[^ `]+`(.*))?$")
	lldbPlace  = pattern(`^.*( at )(\S.*?:\d+)(?::\d+)?(?: \[\w+\])*$`)
)

var lldbStops = []phrase[string]{
	{"SIGSEGV", "SIGSEGV"}, {"SIGBUS", "SIGBUS"}, {"EXC_BAD_ACCESS", "SIGSEGV"}, {"SIGFPE", "SIGFPE"}, {"EXC_ARITHMETIC", "SIGFPE"},
	{"SIGABRT", "SIGABRT"}, {"hit program assert", "SIGABRT"}, {"SIGILL", "SIGILL"}, {"EXC_BAD_INSTRUCTION", "SIGILL"},
	{"SIGTRAP", "SIGTRAP"}, {"EXC_BREAKPOINT", "SIGTRAP"},
}

// fromLLDB rewrites lldb's last trace of the current thread in the forms that other tools use. Other text stays as it is.
func fromLLDB(lines []string) (rest []string) {
	var headline string
	var frames []string
	current := true
	for _, line := range lines {
		if thread := lldbThread().FindStringSubmatch(line); thread != nil {
			current = thread[1] != ""
			if signal, stopped := lookUp(lldbStops, line); stopped && current {
				headline = "Program received signal " + signal
			}
		} else if frame := lldbFrame().FindStringSubmatch(line); frame == nil {
			rest = append(rest, line)
		} else if current {
			if frame[1] == "0" {
				frames = nil
			}
			frames = append(frames, fmt.Sprintf("#%d 0x1 in %s", len(frames), lldbCall(frame[2])))
		}
	}
	if len(frames) == 0 {
		return lines
	}
	return append(append(rest, headline), frames...)
}

// lldbCall turns "main [inlined] f(n=1) at a.c:3:5 [opt]" into "f a.c:3".
func lldbCall(text string) string {
	place := ""
	if at := lldbPlace().FindStringSubmatchIndex(text); at != nil {
		text, place = text[:at[2]], " "+text[at[4]:at[5]]
	}
	if _, inlined, ok := strings.Cut(text, " [inlined] "); ok {
		text = inlined
	}
	text, _, _ = strings.Cut(strings.ReplaceAll(text, "(anonymous namespace)::", ""), " + ")
	if name, _, _ := strings.Cut(text, "("); strings.HasSuffix(name, "operator") {
		text = name + "()"
	} else {
		text = name
	}
	return cmp.Or(text, "??") + place
}
