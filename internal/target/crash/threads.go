package crash

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var (
	threadHeader = pattern(`(?:^|\s)Thread (\d+(?:\.\d+)?) \((.*)\):$`)
	// gdb names the thread that stopped by its number, or in older versions only by its id.
	stoppedNumber = pattern(`Thread (\d+(?:\.\d+)?) (?:".*" )?received signal SIG(?:SEGV|BUS|FPE|ABRT|ILL|TRAP)|\[Current thread is (\d+(?:\.\d+)?) `)
	stoppedID     = pattern(`\[Switching to ((?:Thread|LWP|process) .*)\]`)
	markedNumber  = pattern(`(?:^|\s)\* (\d+(?:\.\d+)?) +(?:Thread|LWP|process) `)
	stopLocation  = pattern(`(?:^|\s)(?:0x[0-9a-f]+ in )?([^\s(]+ \(.*\)(?: at \S+:\d+| from \S+)?)$`)
	waitingCall   = pattern(`^(?:__GI_|__libc_|__internal_|_)*(?:futex\w*|lll_lock_wait\w*|pthread_cond_\w*wait\w*|pthread_\w*join\w*|` +
		`p?poll|p?select\d*|epoll_p?wait\d?|(?:clock_)?nanosleep\w*|pause|sig(?:suspend|timedwait|wait)|wait(?:4|pid)|accept4?|` +
		`read|recv(?:from|msg)?|syscall(?:_cancel\w*)?|kernel_vsyscall)$`)
)

// thread is one stack of gdb's "thread apply all bt". Its number and id are empty without a header, as after -q.
type thread struct {
	number, id string
	start      int // an index of a line
	frames     []Frame
	inHandler  bool
}

// keepCrashingThread returns lines without the stacks of a debugger's other threads.
func keepCrashingThread(lines []string) ([]string, error) {
	threads := findThreads(lines)
	if len(threads) == 0 {
		return lines, nil
	}
	before := lines[:threads[0].start]
	// What was printed first, or a plain bt, is about the crash.
	if report, _ := scan(before); report != nil && len(report.Stack) > 1 {
		return before, nil
	}
	i, err := crashingThread(lines, threads)
	if err != nil {
		return nil, err
	}
	end := len(lines)
	if i+1 < len(threads) {
		end = threads[i+1].start
	}
	// A core file's opening frame is at best the first of this stack.
	before = slices.DeleteFunc(slices.Clone(before), func(line string) bool { _, _, isFrame := parseFrame(line); return isFrame })
	return append(before, lines[threads[i].start:end]...), nil
}

// findThreads returns nothing for a text that shows one thread only.
func findThreads(lines []string) []thread {
	headed := slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, "):") && threadHeader().MatchString(line) })
	var threads []thread
	for i, line := range lines {
		frame, first, isFrame := parseFrame(line)
		if match := threadHeader().FindStringSubmatch(line); match != nil && !isFrame {
			threads = append(threads, thread{number: match[1], id: match[2], start: i})
		} else if !headed && first && isFrame && strings.Contains(line, "#0  ") { // only gdb pads the number
			threads = append(threads, thread{start: i})
		}
		if isFrame && len(threads) > 0 {
			last := &threads[len(threads)-1]
			last.frames = append(last.frames, frame)
			last.inHandler = last.inHandler || strings.Contains(line, "<signal handler called>")
		}
	}
	if headed {
		return threads
	}
	// Without headers, several stacks are of several threads if one is a new thread's and no signal lies between them.
	threads = slices.DeleteFunc(threads, func(t thread) bool { return len(t.frames) < 2 })
	if len(threads) < 2 || !slices.ContainsFunc(threads, func(t thread) bool { return holds(t.frames, "start_thread") }) ||
		slices.ContainsFunc(lines[threads[0].start:], func(line string) bool { return parseSignal(line) != nil }) {
		return nil
	}
	return threads
}

// crashingThread takes gdb's word for it, or else the one thread whose stack can be that of a crash.
func crashingThread(lines []string, threads []thread) (int, error) {
	if name := stoppedThread(lines); name != "" && threads[0].number != "" {
		i := slices.IndexFunc(threads, func(t thread) bool { return t.number == name || strings.HasPrefix(t.id+" ", name+" ") })
		if i < 0 || len(threads[i].frames) == 0 {
			return 0, fmt.Errorf("thread %s crashed, but its stack is not in the report: is it cut short?", name)
		}
		return i, nil
	}
	stop := stopFrame(lines[:threads[0].start])
	for _, mayHaveCrashed := range []func(t thread) bool{
		func(t thread) bool { return stop != Frame{} && t.frames[0] == stop },
		func(t thread) bool { return t.inHandler || holds(t.frames, "abort", "raise") },
		func(t thread) bool { return !waitingCall().MatchString(t.frames[0].Function) || len(threads) == 1 },
	} {
		var found []int
		for i, t := range threads {
			if len(t.frames) > 0 && mayHaveCrashed(t) {
				found = append(found, i)
			}
		}
		if len(found) == 1 || len(found) > 1 && !slices.ContainsFunc(found, func(i int) bool { return !slices.Equal(threads[i].frames, threads[found[0]].frames) }) {
			return found[0], nil
		}
	}
	return 0, fmt.Errorf("the report has the stacks of %d threads, and does not say which crashed: include gdb's line about the signal, or only that thread", len(threads))
}

// stoppedThread returns the number or id of the thread that gdb says has crashed, or "".
func stoppedThread(lines []string) string {
	var id, marked, core string
	signalled := false
	for _, line := range lines {
		if match := stoppedNumber().FindStringSubmatch(line); match != nil {
			return match[1] + match[2]
		}
		signalled = signalled || parseSignal(line) != nil
		if match := stoppedID().FindStringSubmatch(line); match != nil && signalled && id == "" {
			id = match[1]
		}
		if match := markedNumber().FindStringSubmatch(line); match != nil && marked == "" {
			marked = match[1]
		}
		if strings.Contains(line, "Program terminated with signal") && strings.Contains(strings.Join(lines, ""), "Core was generated by") {
			core = "1" // the kernel writes the crashing thread first
		}
	}
	return cmp.Or(id, core, marked)
}

// stopFrame returns the frame that gdb shows after the line about the signal.
func stopFrame(lines []string) Frame {
	at := slices.IndexFunc(lines, func(line string) bool { return parseSignal(line) != nil })
	for _, line := range lines[at+1:] {
		if frame, _, ok := parseFrame(line); ok && at >= 0 {
			return frame
		}
		if match := stopLocation().FindStringSubmatch(line); match != nil && at >= 0 {
			if frame, _, ok := parseFrame("#0  " + match[1]); ok {
				return frame
			}
		}
	}
	return Frame{}
}
