package crash

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
)

var (
	sanitizerHeadline = pattern(`(ERROR|WARNING|SUMMARY): *(\w+Sanitizer|libFuzzer): *(.*)`)
	ubsanHeadline     = pattern(`([^\s>]+?):(\d+)(?::\d+)?: runtime error: (.*)`)
	gdbSignal         = pattern(`(?:received|terminated with) signal (?:\d+ \()?(SIG[A-Z]+)|default action of signal \d+ \((SIG[A-Z]+)`)
	allocationSize    = pattern(`(?:allocation size|allocate) 0x([0-9a-f]+)|malloc\((\d+)\)`)
)

// phrase maps words of a tool's message to what they mean.
type phrase[T any] struct {
	words   string
	meaning T
}

func lookUp[T any](phrases []phrase[T], text string) (meaning T, ok bool) {
	for _, p := range phrases {
		if strings.Contains(text, p.words) {
			return p.meaning, true
		}
	}
	return meaning, false
}

var sanitizerKinds = map[string]Kind{
	"heap-buffer-overflow": OutOfBounds, "global-buffer-overflow": OutOfBounds, "stack-buffer-overflow": OutOfBounds,
	"stack-buffer-underflow": OutOfBounds, "dynamic-stack-buffer-overflow": OutOfBounds, "container-overflow": OutOfBounds,
	"unknown-crash": OutOfBounds, "negative-size-param": NegativeSize, "stack-overflow": StackExhausted,
	"heap-use-after-free": UseAfterFree, UseAfterReturn: UseAfterFree, "stack-use-after-scope": UseAfterFree,
	doubleFree: BadFree, badFree: BadFree,
	"allocation-size-too-big": LargeAllocation, "out-of-memory": LargeAllocation, "calloc-overflow": LargeAllocation,
	"use-of-uninitialized-value": Uninitialised, "SEGV": WildAccess, "BUS": WildAccess, "FPE": ZeroDivisor,
	"ABRT": Abort, "ILL": Trap, "TRAP": Trap, "deadly": Unstated, "exit": Exit,
}

// UseAfterReturn is the name of a fault that AddressSanitizer looks for only if asked, before clang 15.
const UseAfterReturn = "stack-use-after-return"

// sanitizerNames holds the headlines that do not begin with the fault's name.
var sanitizerNames = []phrase[string]{
	{"attempting double-free", doubleFree}, {"attempting free", badFree}, {"calloc parameters overflow", "calloc-overflow"},
	{"requested allocation size", "allocation-size-too-big"}, {"out of memory", "out-of-memory"}, {"fuzz target exited", "exit"},
	{"reallocarray parameters overflow", "reallocarray-overflow"}, {"pvalloc parameters overflow", "pvalloc-overflow"},
	{"invalid alignment requested", "invalid-allocation-alignment"}, {"invalid allocation alignment", "invalid-allocation-alignment"},
	{"attempting to call", "bad-allocation-size-query"}, {"bad parameters to", "bad-container-annotation"},
}

// unsolvable holds the endings that have no faulting operation to aim at.
var unsolvable = []phrase[string]{
	{"detected memory leaks", "leaks are"}, {"leaked in", "leaks are"}, {"timeout", "time-outs are"},
	{"out-of-memory (used:", "limits on all of a run's memory are"}, {"RSS limit", "limits on all of a run's memory are"},
	{"rss-limit-exceeded", "limits on all of a run's memory are"}, {"file size exceeded", "limits on a file's size are"},
	{"const input", "writes to a harness's input are"}, {"const-input", "writes to a harness's input are"},
}

var valgrindKinds = []phrase[Report]{
	{"Invalid read of size", Report{Kind: Segfault}}, {"Invalid write of size", Report{Kind: Segfault}},
	{"Invalid free()", Report{Kind: BadFree}}, {"Mismatched free()", Report{Kind: Other, Name: "alloc-dealloc-mismatch"}},
	{"Jump to the invalid address", Report{Kind: Segfault}}, {"depends on uninitialised value", Report{Kind: Uninitialised}},
	{"Use of uninitialised value", Report{Kind: Uninitialised}}, {"Stack overflow in thread", Report{Kind: StackExhausted}},
	{"has a fishy (possibly negative) value", Report{Kind: LargeAllocation}},
}

var signals = []struct {
	name   string
	number syscall.Signal
	kind   Kind
}{
	{"SIGSEGV", syscall.SIGSEGV, Segfault}, {"SIGBUS", syscall.SIGBUS, Segfault}, {"SIGFPE", syscall.SIGFPE, ZeroDivisor},
	{"SIGABRT", syscall.SIGABRT, Abort}, {"SIGILL", syscall.SIGILL, Trap}, {"SIGTRAP", syscall.SIGTRAP, Trap},
}

// parseHeadline reads the line that announces a fault. It returns nil for any other line.
// The report's Stack holds the place that the line itself names, if it does.
func parseHeadline(line string) (*Report, error) {
	if strings.Contains(line, " what(): ") || strings.HasPrefix(line, "what(): ") {
		return nil, nil // an exception's text may quote any message
	}
	if strings.Contains(line, "Sanitizer:") || strings.Contains(line, "libFuzzer:") {
		if match := sanitizerHeadline().FindStringSubmatch(line); match != nil {
			return sanitizerReport(match[1], match[2], match[3])
		}
	}
	if strings.Contains(line, "runtime error: ") {
		if match := ubsanHeadline().FindStringSubmatch(line); match != nil {
			return &Report{Tool: UBSan, Kind: Undefined, Name: checkOf(match[3]), Stack: []Frame{{File: match[1], Line: number(match[2])}}}, nil
		}
	}
	if report := parseAbort(line); report != nil {
		return report, nil
	}
	if report, ok := lookUp(valgrindKinds, line); ok {
		report.Tool = Valgrind
		return &report, nil
	}
	return parseSignal(line), nil
}

func sanitizerReport(level, tool, message string) (*Report, error) {
	name, known := lookUp(sanitizerNames, message)
	if !known {
		name, _, _ = strings.Cut(message, " ")
		name = strings.TrimSuffix(name, ":")
	}
	kind, known := sanitizerKinds[name]
	said, _, _ := strings.Cut(message, " /") // a summary goes on with a path and a function, which may hold any word
	what, refused := lookUp(unsolvable, said)
	if refused = refused && (!known || tool == LibFuzzer); tool == "ThreadSanitizer" && !known && (level == "SUMMARY" || strings.Contains(message, "(pid=")) {
		what, refused = "races and misuses of threads are", true
	}
	switch {
	case refused:
		return nil, fmt.Errorf("%s reports %.60q; %s not crashes that can be solved for", tool, message, what)
	case !known && level == "WARNING": // such as of the layout of memory
		return nil, nil
	case !known:
		kind = Other
	}
	report := &Report{Tool: tool, Kind: kind, Name: name}
	if kind == Unstated || kind == Abort || kind == Trap || kind == Exit {
		report.Name = ""
	}
	if match := allocationSize().FindStringSubmatch(message); match != nil && match[1] != "" {
		report.Size, _ = strconv.ParseUint(match[1], 16, 64)
	} else if match != nil {
		report.Size, _ = strconv.ParseUint(match[2], 10, 64)
	}
	return report, nil
}

func parseSignal(line string) *Report {
	if !strings.Contains(line, "SIG") {
		return nil
	}
	match := gdbSignal().FindStringSubmatch(line)
	for _, signal := range signals {
		if match != nil && match[1] == signal.name {
			return &Report{Tool: GDB, Kind: signal.kind}
		}
		if match != nil && match[2] == signal.name {
			return &Report{Tool: Valgrind, Kind: signal.kind}
		}
	}
	return nil
}
