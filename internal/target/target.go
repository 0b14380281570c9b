// Package target says what a search is after, and finds those places in a program's graph.
//
// Every source of targets (a line, a function, a crash report, a patch, an
// analyzer's finding) builds the same [Target] from the probes and blocks that a [Finder] returns.
package target

// Target is one thing for a search to bring about.
type Target struct {
	// Name is how reports refer to it.
	Name string
	// Steps must happen in this order. The last is the place itself.
	Steps []Step
	// Hints are places that may lie on the way. They guide the search and are never required.
	Hints []Step
	// Fault, if not nil, must happen at the last step.
	Fault *Fault
	// Weight is its share of the effort against other targets. Zero means 1.
	Weight float64
}

// Step is a place to execute.
type Step struct {
	// Probes lists every copy of the line. Any one of them will do.
	Probes []int32
	// Calls is the call chain to follow, outermost first: for each link, the
	// blocks of which one must be on the stack. Other calls may lie between links.
	Calls [][]int32
	// Strict makes the chain part of the verdict. Otherwise it only steers.
	Strict bool
}

// Place returns the last step.
func (t *Target) Place() *Step { return &t.Steps[len(t.Steps)-1] }

// FaultKind says what to solve for once a run gets to the place.
type FaultKind uint8

const (
	// AnyFault tries each of the others.
	AnyFault FaultKind = iota
	// OutOfBounds is an address or a length just outside its object.
	OutOfBounds
	// WildAccess is an address far from any object, or a negative length.
	WildAccess
	// NullAccess is a null pointer.
	NullAccess
	// ZeroDivisor is a division by zero.
	ZeroDivisor
	// LargeAllocation is an allocation of at least Fault.Size bytes.
	LargeAllocation
	// Inherent needs no solving: a failed assertion or check, or the last step of a use after free.
	Inherent
)

// Fault is a crash that must happen at a target's place.
type Fault struct {
	Kind FaultKind
	Size uint64
	// Matches judges a fresh run that crashed there, from what it wrote to
	// stderr and the signal or exit code that ended it. Nil accepts any crash.
	Matches func(stderr []byte, status int) bool
}
