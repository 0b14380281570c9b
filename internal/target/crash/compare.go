package crash

import "strings"

// SameFault reports whether a run's fault is of the kind that r tells of, as finely as both can say.
// It does not compare stacks.
func (r *Report) SameFault(run *Report) bool {
	if r.Kind == Unstated {
		return true
	}
	if r.Kind != run.Kind {
		return r.broadKind() == run.broadKind() && (r.isBroad() || run.isBroad()) || r.overflowsAs(run) || run.overflowsAs(r) ||
			// Without its message, glibc's complaint may have been of a bad free too.
			r.Kind == HeapCorruption && r.Tool != Libc && run.Kind == BadFree
	}
	// A run always has the message that a pasted backtrace may lack.
	if r.Thrown != "" && squeeze(r.Thrown) != squeeze(run.Thrown) || r.Kind == Undefined && r.fineName() != run.fineName() {
		return false
	}
	// Whether a signal comes from the read or the write of "x++" is the compiler's choice.
	exactAccess := r.Kind == OutOfBounds || r.Kind == UseAfterFree
	if exactAccess && r.Tool == run.Tool && !agree(r.Access, run.Access) {
		return false
	}
	return agree(squeeze(r.Condition), squeeze(run.Condition)) && agree(r.fineName(), run.fineName())
}

func agree(a, b string) bool { return a == "" || b == "" || a == b }

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// overflowsAs reports whether r is _FORTIFY_SOURCE's refusal of a write that AddressSanitizer sees as other.
func (r *Report) overflowsAs(other *Report) bool {
	return r.Name == FortifyOverflow && other.Kind == OutOfBounds && other.Access == "write"
}

// broadKind is what a build without sanitizers shows of a fault.
func (r *Report) broadKind() Kind {
	switch {
	case r.Kind == NullAccess || r.Kind == WildAccess || r.Kind == StackExhausted || r.Kind == Undefined && r.Name == "null":
		return Segfault
	case r.Kind == Undefined && r.Name == "integer-divide-by-zero":
		return ZeroDivisor
	}
	return r.Kind
}

func (r *Report) isBroad() bool { return r.Kind == r.broadKind() }

// fineName leaves out what depends on the compiler: how it lays out a frame, and whether it shows what a typedef stands for.
func (r *Report) fineName() string {
	switch {
	case r.Name == "unknown-crash" || r.Kind == LargeAllocation || r.Kind == WildAccess:
		return ""
	case r.Name == "bool":
		return "enum"
	}
	return strings.Replace(r.Name, "underflow", "overflow", 1)
}

// Describe names the fault by all that SameFault compares.
func (r *Report) Describe() string {
	switch {
	case r.Condition != "":
		return r.Title() + " (" + r.Condition + ")"
	case r.Access != "" && (r.Kind == OutOfBounds || r.Kind == UseAfterFree):
		return r.Title() + " (a " + r.Access + ")"
	}
	return r.Title()
}

// Sanitizer returns the value of -fsanitize without which the fault does not show, or "".
func (r *Report) Sanitizer() string {
	switch r.Kind {
	case OutOfBounds, NegativeSize, UseAfterFree:
		return "address"
	case LargeAllocation, Other:
		if r.Tool == "MemorySanitizer" {
			return "memory"
		}
		return "address"
	case BadFree:
		if r.Tool != Libc {
			return "address"
		}
	case Uninitialised:
		return "memory"
	case Undefined:
		if r.Name == "" {
			return "undefined"
		} else if r.isBroad() {
			return r.Name
		}
	}
	return ""
}
