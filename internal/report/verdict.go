package report

// Status is the verdict on a target.
type Status string

// The verdicts.
const (
	Reached     Status = "reached"
	Reproduced  Status = "reproduced"
	NotReached  Status = "not-reached"
	Unreachable Status = "unreachable"
)

// Cause says what kind of thing kept the search from a target.
type Cause string

// The causes.
const (
	InputNotRead  Cause = "input-not-read"
	Contradiction Cause = "contradiction"
	SolverTimeOut Cause = "solver-time-out"
	// TooLarge means that the condition takes more of the input or of the trace than a query may hold.
	TooLarge     Cause = "condition-too-large"
	TrackingLost Cause = "tracking-lost"
	NotFromInput Cause = "independent-of-input"
	// SolverFailed means that a back end broke on the condition, gave a wrong model or was contradicted.
	SolverFailed Cause = "solver-error"
	// SolverGaveUp means that it answered unknown with time to spare.
	SolverGaveUp Cause = "solver-gave-up"
	// EarlierInput means that the condition tests a value which a branch on earlier input chooses.
	EarlierInput Cause = "earlier-input"
	// NoFault means that the place was reached, but the fault did not happen there.
	NoFault Cause = "no-fault"
	// ReplayDiffers means that a run of the search got there, but the replay of its input did not.
	ReplayDiffers Cause = "replay-differs"
	// RunCrashed and RunTimedOut mean that the closest run ended while it was still on its way.
	RunCrashed  Cause = "run-crashed"
	RunTimedOut Cause = "run-timed-out"
	// NoRoute means that no call is known that leads from the program's start to the target.
	NoRoute Cause = "no-route"
	// Diverges means that an input made to meet the condition took another path.
	Diverges Cause = "diverges"
	// BudgetSpent means that the way was still open when the search ended.
	BudgetSpent Cause = "budget-spent"
	// CallMustFail means that an allocation or a system call would have to fail.
	CallMustFail Cause = "call-must-fail"
	// NeverReturns means that the way leads past a call of a function that cannot return.
	NeverReturns Cause = "never-returns"
	// AwaitsSocket means that the program waits for a network that the search was not asked to emulate.
	AwaitsSocket Cause = "awaits-socket"
	// Unknown means that only the place is known, and how the attempts there ended.
	Unknown Cause = "unknown"
)

// Setters says what runs have shown of the places that set what a condition tests. It is empty if some that could change it have run.
type Setters string

// What they may have shown.
const (
	// SettersUnrun means that none of those which could change it has run, and SettersUncalled that no call is known to lead to them.
	SettersUnrun    Setters = "not-run"
	SettersUncalled Setters = "not-called"
	// SettersFixed means that none is known that could change it. Those that are listed give a constant.
	SettersFixed Setters = "constant"
)
