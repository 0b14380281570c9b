package crash

import (
	"slices"
	"strings"
)

// The names of the faults that glibc finds itself.
const (
	FortifyOverflow = "fortify-overflow"
	stackSmashing   = "stack-smashing"
	doubleFree      = "double-free"
	badFree         = "bad-free"
)

var (
	glibcAssertion = pattern("([^\\s:>][^:>]*):(\\d+): (?:(.*): )?Assertion [`'‘\"](.*)['’\"] failed")
	bsdAssertion   = pattern(`Assertion failed: \((.*)\), function (.+), file (.+), line (\d+)`)
	muslAssertion  = pattern(`Assertion failed: (.*) \((.+): (.+): (\d+)\)`)
	// libstdc++ quotes the type. libc++abi puts what() after it.
	uncaughtException = pattern(`terminate called after throwing an instance of '(.*)'|` +
		`terminating (?:with|due to) (?:uncaught )?exception of type (.*?)(?:: |:?$)`)
	heapMessage = pattern(`(?:^|\W)(?:(?:malloc|realloc|free|malloc_consolidate|mremap_chunk|tcache_thread_shutdown)\(\): ` +
		`(?:invalid|corrupted|unaligned|memory corruption|too many|mismatching|\w+ double linked)|corrupted (?:size vs\. prev_size|double-linked list))`)
)

// libcMessages are the last words of glibc, and of Valgrind's stand-ins for its checked functions.
var libcMessages = []phrase[Report]{
	{"double free detected", Report{Kind: BadFree, Name: doubleFree}},
	{"double free or corruption", Report{Kind: BadFree}},
	{"free(): invalid pointer", Report{Kind: BadFree, Name: badFree}},
	{"munmap_chunk(): invalid pointer", Report{Kind: BadFree, Name: badFree}},
	{"realloc(): invalid pointer", Report{Kind: BadFree, Name: badFree}},
	{"buffer overflow detected ***", Report{Kind: Hardening, Name: FortifyOverflow}},
	{"stack smashing detected ***", Report{Kind: Hardening, Name: stackSmashing}},
	{"*** longjmp causes uninitialized stack frame", Report{Kind: Hardening, Name: "fortify-longjmp"}},
	{"*** %n in writable segment", Report{Kind: Hardening, Name: "fortify-format"}},
	{"*** invalid %N$ use detected", Report{Kind: Hardening, Name: "fortify-format"}},
	{"O_CREAT or O_TMPFILE without mode ***", Report{Kind: Hardening, Name: "fortify-open"}},
	{"FD_SETSIZE on fd_set ***", Report{Kind: Hardening, Name: FortifyOverflow}},
}

// parseAbort reads what a library prints before it aborts. It returns nil for any other line.
func parseAbort(line string) *Report {
	if frame, condition, ok := parseAssertion(line); ok {
		return &Report{Tool: Libc, Kind: Assertion, Condition: condition, Stack: []Frame{frame}}
	}
	if report, ok := lookUp(libcMessages, line); ok {
		report.Tool = Libc
		return &report
	}
	if strings.Contains(line, "terminat") {
		if match := uncaughtException().FindStringSubmatch(line); match != nil {
			return &Report{Tool: Libc, Kind: Exception, Thrown: plainType(match[1] + match[2])}
		}
	}
	if (strings.Contains(line, "(): ") || strings.Contains(line, "corrupted ")) && heapMessage().MatchString(line) {
		return &Report{Tool: Libc, Kind: HeapCorruption}
	}
	return nil
}

// plainType drops what one C++ library adds to a type's name and another does not.
func plainType(name string) string {
	return strings.NewReplacer("__1::", "", "__cxx11::", "", "__fs::", "", "[abi:cxx11]", "", "> >", ">>").Replace(name)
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

// abortFrames say why a program aborted, where its message is not part of the report. The most telling come first.
var abortFrames = []struct {
	functions []string
	kind      Kind
	name      string
}{
	{[]string{"__sanitizer::Die"}, Unstated, ""},
	{[]string{"__assert_fail"}, Assertion, ""},
	{[]string{"__stack_chk_fail"}, Hardening, stackSmashing},
	{[]string{"__chk_fail"}, Hardening, FortifyOverflow},
	{[]string{"__fortify_fail"}, Hardening, ""},
	{[]string{"__cxa_throw", "__cxa_rethrow", "std::rethrow_exception"}, Exception, ""},
	{[]string{"abort"}, Abort, ""},
}

// explainAbort makes the kind of a bare abort, or of a bare backtrace, as fine as its frames allow.
func (r *Report) explainAbort() {
	if r.Kind != Abort && r.Kind != Unstated {
		return
	}
	for _, row := range abortFrames {
		if holds(r.Stack, row.functions...) {
			r.Kind, r.Name = row.kind, row.name
			break
		}
	}
	if r.Kind == Abort && holds(r.Stack, "malloc_printerr", "malloc", "calloc", "realloc", "free", "cfree") {
		r.Kind = HeapCorruption
	}
}

func holds(stack []Frame, functions ...string) bool {
	return slices.ContainsFunc(stack, func(f Frame) bool { return slices.Contains(functions, libraryName(f)) })
}

// libraryName returns a frame's function as a program would call it.
func libraryName(frame Frame) string {
	name, _, _ := strings.Cut(frame.Function, "(")
	name, _, _ = strings.Cut(name, "@")
	return strings.TrimPrefix(strings.TrimPrefix(name, "__GI_"), "__cxxabiv1::")
}
