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
	// Speculative marks one of many guesses. A miss is expected, and needs no explaining.
	Speculative bool
	// Unrecorded marks a target that only steers. A run of the search settles it, with no replay and no
	// place in the report. Such targets come after all others.
	Unrecorded bool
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
	// LargeAllocation is an allocation of at least Fault.Size bytes, at which the program crashes.
	LargeAllocation
	// ExcessiveAllocation is one of at least Fault.Size bytes, whether or not the program survives it.
	ExcessiveAllocation
	// DeepRecursion is a stack that runs out. The place is a call in the cycle.
	DeepRecursion
	// Inherent needs no solving: a failed assertion or check, or the last step of a use after free.
	Inherent
)

// Fault is a crash that must happen at a target's place.
type Fault struct {
	Kind FaultKind
	Size uint64
	// Before asks for an access before its object's start, rather than past its end.
	Before bool
	// Beneath allows the fault to lie in a function that is called from the place.
	Beneath bool
	// Stack judges the blocks on a crashed run's stack, innermost first. Nil accepts any stack at the place.
	Stack func(blocks []int32) bool
	// Matches judges a fresh run that crashed there. Nil accepts any crash. Workers call it concurrently.
	Matches func(Death) bool
}

// Death tells how a fresh run crashed.
type Death struct {
	// Input is the path of the file that it ran on.
	Input  string
	Stderr []byte
	Signal int
	// StackUnknown means that the run was too long for its path to be kept.
	StackUnknown bool
	// LineUnknown means that the run may have died at another line of the same block.
	LineUnknown bool
}
