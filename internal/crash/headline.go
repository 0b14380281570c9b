package crash

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
)

var (
	sanitizerHeadline = pattern(`(?:ERROR|WARNING|SUMMARY): *(\w+Sanitizer|libFuzzer): *(.*)`)
	ubsanHeadline     = pattern(`([^\s>]+?):(\d+)(?::\d+)?: runtime error: (.*)`)
	glibcAssertion    = pattern("([^\\s:>][^:>]*):(\\d+): (?:(.*): )?Assertion [`'‘\"](.*)['’\"] failed")
	bsdAssertion      = pattern(`Assertion failed: \((.*)\), function (.+), file (.+), line (\d+)`)
	muslAssertion     = pattern(`Assertion failed: (.*) \((.+): (.+): (\d+)\)`)
	gdbSignal         = pattern(`(?:received|terminated with) signal (?:\d+ \()?(SIG[A-Z]+)|default action of signal \d+ \((SIG[A-Z]+)`)
	faultAddress      = pattern(`(?:unknown address|[Aa]ddress) 0x([0-9a-fA-F]+)`)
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

var sanitizerKinds = []phrase[Kind]{
	{"heap-use-after-free", UseAfterFree}, {"double-free", BadFree}, {"bad-free", BadFree},
	{"buffer-overflow", OutOfBounds}, {"buffer-underflow", OutOfBounds}, {"container-overflow", OutOfBounds},
	{"unknown-crash", OutOfBounds}, {"negative-size-param", NegativeSize}, {"stack-overflow", StackExhausted},
	{"allocation-size-too-big", LargeAllocation}, {"out-of-memory", LargeAllocation}, {"calloc-overflow", LargeAllocation},
	{"use-of-uninitialized-value", Uninitialised}, {"SEGV", WildAccess}, {"BUS", WildAccess}, {"FPE", ZeroDivisor},
	{"ABRT", Abort}, {"ILL", Trap}, {"TRAP", Trap}, {"deadly", Unstated},
}

// sanitizerNames holds the headlines that do not begin with the fault's name.
var sanitizerNames = []phrase[string]{
	{"attempting double-free", "double-free"}, {"attempting free", "bad-free"}, {"calloc parameters overflow", "calloc-overflow"},
	{"requested allocation size", "allocation-size-too-big"}, {"out of memory", "out-of-memory"},
}

// ubsanChecks gives each message's check, as -fsanitize spells it.
var ubsanChecks = []phrase[string]{
	{"unsigned integer overflow", "unsigned-integer-overflow"}, {"signed integer overflow", "signed-integer-overflow"},
	{"negation of", "signed-integer-overflow"}, {"division of", "signed-integer-overflow"},
	{"division by zero", "integer-divide-by-zero"}, {"shift", "shift"}, {"out of bounds", "bounds"},
	{"misaligned", "alignment"}, {"insufficient space", "object-size"}, {"passed as argument", "nonnull-attribute"},
	{"applying", "pointer-overflow"}, {"pointer index expression", "pointer-overflow"}, {"unsigned offset", "pointer-overflow"},
	{"null pointer returned", "returns-nonnull-attribute"}, {"null pointer", "null"},
	{"outside the range of representable", "float-cast-overflow"}, {"implicit conversion", "implicit-conversion"},
	{"valid value for type 'bool'", "bool"}, {"valid value for type '_Bool'", "bool"}, {"valid value for type", "enum"},
	{"variable length array", "vla-bound"}, {"unreachable", "unreachable"}, {"without returning", "return"},
	{"incorrect function type", "function"}, {"does not point to an object", "vptr"}, {"passing zero", "builtin"},
}

var valgrindKinds = []phrase[Kind]{
	{"Invalid read of size", Segfault}, {"Invalid write of size", Segfault}, {"Invalid free()", BadFree},
	{"Jump to the invalid address", Segfault}, {"depends on uninitialised value", Uninitialised},
	{"Use of uninitialised value", Uninitialised}, {"Stack overflow in thread", StackExhausted},
	{"has a fishy (possibly negative) value", LargeAllocation},
}

var libcKinds = []phrase[Kind]{
	{"double free detected", BadFree}, {"double free or corruption", BadFree}, {"free(): invalid pointer", BadFree},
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
	if strings.Contains(line, "Sanitizer:") || strings.Contains(line, "libFuzzer:") {
		if match := sanitizerHeadline().FindStringSubmatch(line); match != nil {
			return sanitizerReport(match[1], match[2])
		}
	}
	if strings.Contains(line, "runtime error: ") {
		if match := ubsanHeadline().FindStringSubmatch(line); match != nil {
			check, _ := lookUp(ubsanChecks, match[3])
			return &Report{Tool: UBSan, Kind: Undefined, Name: check, Stack: []Frame{{File: match[1], Line: number(match[2])}}}, nil
		}
	}
	if frame, condition, ok := parseAssertion(line); ok {
		return &Report{Tool: Libc, Kind: Assertion, Condition: condition, Stack: []Frame{frame}}, nil
	}
	if kind, ok := lookUp(valgrindKinds, line); ok {
		return &Report{Tool: Valgrind, Kind: kind}, nil
	}
	if kind, ok := lookUp(libcKinds, line); ok {
		return &Report{Tool: Libc, Kind: kind}, nil
	}
	return parseSignal(line), nil
}

func sanitizerReport(tool, message string) (*Report, error) {
	name, known := lookUp(sanitizerNames, message)
	if !known {
		name, _, _ = strings.Cut(message, " ")
		name = strings.TrimSuffix(name, ":")
	}
	if tool == "LeakSanitizer" || tool == "ThreadSanitizer" || name == "timeout" || strings.Contains(message, "leaked in") {
		return nil, fmt.Errorf("%s reports %.60q; leaks, races and time-outs are not crashes that can be solved for", tool, message)
	}
	report := &Report{Tool: tool, Name: name}
	if report.Kind, known = lookUp(sanitizerKinds, name); !known {
		report.Kind = Other
	}
	if report.Kind == Unstated || report.Kind == Abort || report.Kind == Trap {
		report.Name = ""
	}
	if match := allocationSize().FindStringSubmatch(message); match != nil && match[1] != "" {
		report.Size, _ = strconv.ParseUint(match[1], 16, 64)
	} else if match != nil {
		report.Size, _ = strconv.ParseUint(match[2], 10, 64)
	}
	return report, nil
}

func parseAssertion(line string) (frame Frame, condition string, ok bool) {
	if !strings.Contains(line, "Assertion ") {
		return Frame{}, "", false
	}
	if match := bsdAssertion().FindStringSubmatch(line); match != nil {
		return Frame{Function: match[2], File: match[3], Line: number(match[4])}, match[1], true
	}
	if match := muslAssertion().FindStringSubmatch(line); match != nil {
		return Frame{Function: match[3], File: match[2], Line: number(match[4])}, match[1], true
	}
	if match := glibcAssertion().FindStringSubmatch(line); match != nil {
		return Frame{Function: match[3], File: match[1], Line: number(match[2])}, match[4], true
	}
	return Frame{}, "", false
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

// note takes in what a line after the headline, or the headline itself, says of the faulting access.
func (r *Report) note(line string) {
	has := func(words string) bool { return strings.Contains(line, words) }
	if access, ok := lookUp(accesses, line); ok && r.Access == "" {
		r.Access = access
	}
	r.Before = r.Before || has(" bytes to the left of ") || has(" bytes before ") || has("underflows this variable")
	if r.Tool == Valgrind && r.Kind == Segfault {
		switch {
		case has("inside a block") && has("free'd"):
			r.Kind, r.Name = UseAfterFree, "heap-use-after-free"
		case has(" a block of size ") || has("an unallocated block"):
			r.Kind, r.Name = OutOfBounds, "heap-buffer-overflow"
		case has("is not stack'd") || has("at address"):
			r.Kind = WildAccess
		}
	}
	if r.Kind == WildAccess && (has("points to the zero page") || namesNullPage(line)) {
		r.Kind = NullAccess
	}
	// Older sanitizers print a zero for an address that the processor does not reveal.
	if r.Kind == NullAccess && has("high value address") {
		r.Kind = WildAccess
	}
}

var accesses = []phrase[string]{
	{"READ of size", "read"}, {"WRITE of size", "write"}, {"by a READ", "read"}, {"by a WRITE", "write"},
	{"Invalid read", "read"}, {"Invalid write", "write"},
}

func namesNullPage(line string) bool {
	const pageSize = 4096
	match := faultAddress().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	address, err := strconv.ParseUint(match[1], 16, 64)
	return err == nil && address < pageSize
}
