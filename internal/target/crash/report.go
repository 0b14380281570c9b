// Package crash reads crash reports as people paste them.
//
// It knows the reports of AddressSanitizer and its kin, UBSan, gdb, lldb and Valgrind, what libraries
// say before they abort, and the summaries of OSS-Fuzz and of advisories. Each line is matched wherever its known part
// begins, so log prefixes and quoting need no rules of their own. From
//
//	> ==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010 ...
//	> WRITE of size 1 at 0x602000000010 thread T0
//	>     #0 0x55c6fab25464 in touch /src/a.c:30:13
//	>     #1 0x55c6fab25464 in main /src/a.c:47:5
//	> freed by thread T0 here:
//	>     #0 0x55c6faae9eb2 in free (/src/a.out+0xa3eb2)
//	>     #1 0x55c6fab251a7 in main /src/a.c:40:3
//
// [Parse] gives a [Report] of kind [UseAfterFree] with a Stack and a Freed of two frames each.
// To add a tool, teach headline.go its first line and frame.go its frames, and put its output in testdata.
package crash

import (
	"fmt"
	"path"
)

// Report is the first fault that a text tells of.
type Report struct {
	Tool string `json:"tool"`
	Kind Kind   `json:"kind"`
	// Name is the finer name that a sanitizer gives the fault, or for UBSan, the name of its check.
	Name string `json:"name,omitempty"`
	// Condition is the text of a failed assertion.
	Condition string `json:"condition,omitempty"`
	// Thrown is the type of an uncaught exception.
	Thrown string `json:"thrown,omitempty"`
	// Source is the text of the innermost frame's line, if the report quotes it.
	Source string `json:"source,omitempty"`
	// Access is "read", "write" or empty.
	Access string `json:"access,omitempty"`
	// Before means that the access lay before its object's start.
	Before bool `json:"before,omitempty"`
	// Adjacent means that it lay in or right beside the Allocated object. Farther off, that is only the nearest one.
	Adjacent bool `json:"adjacent,omitempty"`
	// Variable is the local that the address belongs to.
	Variable Variable `json:"variable,omitzero"`
	// Size is that of an allocation which was refused.
	Size uint64 `json:"size,omitempty"`
	// Summarised means that the text only sums a report up, so that we may have misread it.
	Summarised bool `json:"summarised,omitempty"`
	// The stacks list the innermost frame first.
	Stack     []Frame `json:"stack"`
	Freed     []Frame `json:"freed,omitempty"`
	Allocated []Frame `json:"allocated,omitempty"`
}

// Variable is a local variable. Any of its fields may be missing.
type Variable struct {
	Name string `json:"name,omitempty"`
	Line int32  `json:"line,omitempty"`
	// Owner is the function whose frame holds it, into which its own may have been inlined.
	Owner Frame `json:"owner,omitzero"`
}

// Title names the fault in a few words.
func (r *Report) Title() string {
	if r.Thrown != "" {
		return "uncaught " + r.Thrown
	}
	if r.Name != "" && r.Name != "SEGV" && r.Name != "FPE" {
		return r.Name
	}
	return string(r.Kind)
}

// Frame is one call. Any of its fields may be missing.
type Frame struct {
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int32  `json:"line,omitempty"`
}

func (f Frame) String() string {
	place := fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
	switch {
	case f.Line == 0:
		return f.Function
	case f.Function == "":
		return place
	}
	return fmt.Sprintf("%s (%s)", f.Function, place)
}

// Kind is a class of faults that all tools have in common.
type Kind string

// The kinds of fault.
const (
	OutOfBounds  Kind = "out-of-bounds"
	NegativeSize Kind = "negative-size"
	// UseAfterFree includes the use of a local after its scope or its function has ended.
	UseAfterFree Kind = "use-after-free"
	// BadFree is a second free, or a free of what was never allocated.
	BadFree    Kind = "bad-free"
	NullAccess Kind = "null-dereference"
	WildAccess Kind = "wild-access"
	// Segfault is a NullAccess, a WildAccess or a StackExhausted: the report does not say which.
	Segfault        Kind = "segmentation-fault"
	StackExhausted  Kind = "stack-exhausted"
	ZeroDivisor     Kind = "division-by-zero"
	LargeAllocation Kind = "large-allocation"
	Uninitialised   Kind = "uninitialised-value"
	// Undefined is a failed check of UBSan.
	Undefined Kind = "undefined-behaviour"
	Assertion Kind = "assertion-failure"
	Abort     Kind = "abort"
	Trap      Kind = "trap"
	// Hardening is a failed check of _FORTIFY_SOURCE or of the stack protector.
	Hardening Kind = "hardening-check"
	// HeapCorruption is damage that glibc's allocator has come across.
	HeapCorruption Kind = "heap-corruption"
	Exception      Kind = "uncaught-exception"
	// Exit is a call of exit within a harness, which libFuzzer forbids.
	Exit Kind = "exit"
	// Other is a sanitizer's fault that is known only by its Name.
	Other Kind = "other"
	// Unstated is the kind of a backtrace that does not say why the program stopped.
	Unstated Kind = "crash"
)

// The tools, apart from the sanitizers, which go by the names that they print.
const (
	GDB       = "gdb"
	Valgrind  = "Valgrind"
	UBSan     = "UndefinedBehaviorSanitizer"
	LibFuzzer = "libFuzzer"
	// Libc stands for the C++ library too.
	Libc = "libc"
)
