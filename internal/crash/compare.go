package crash

import "strings"

// SameFault reports whether a run's fault is of the kind that r tells of, as finely as both can say.
// It does not compare stacks.
func (r *Report) SameFault(run *Report) bool {
	if r.Kind == Unstated {
		return true
	}
	if r.Kind != run.Kind {
		return r.broadKind() == run.broadKind() && (r.isBroad() || run.isBroad())
	}
	if squeeze(r.Condition) != squeeze(run.Condition) && r.Condition != "" && run.Condition != "" {
		return false
	}
	// Whether a signal comes from the read or the write of "x++" is the compiler's choice.
	exactAccess := r.Kind == OutOfBounds || r.Kind == UseAfterFree
	if exactAccess && r.Tool == run.Tool && r.Access != "" && run.Access != "" && r.Access != run.Access {
		return false
	}
	return r.fineName() == "" || run.fineName() == "" || r.fineName() == run.fineName()
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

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

// fineName leaves out what depends on how a compiler lays out a frame.
func (r *Report) fineName() string {
	if r.Name == "unknown-crash" || r.Kind == LargeAllocation || r.Kind == WildAccess {
		return ""
	}
	return strings.Replace(r.Name, "underflow", "overflow", 1)
}

// Sanitizer returns the value of -fsanitize without which the fault does not show, or "".
func (r *Report) Sanitizer() string {
	switch r.Kind {
	case OutOfBounds, NegativeSize, UseAfterFree, LargeAllocation, Other:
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
