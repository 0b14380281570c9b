package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/solvers"
)

// Strategy names a way to search.
type Strategy string

const (
	// Hybrid is all that this package can do.
	Hybrid Strategy = "hybrid"
	// FastDepthFirst is the paper's algorithm: solve only where a run leaves the colour.
	FastDepthFirst Strategy = "fdfs"
	// DepthFirst is the paper's baseline: solve for every coloured side.
	DepthFirst Strategy = "dfs"
)

// Limits that a search keeps to, whatever it is asked.
const (
	DefaultMaxLength = 1 << 20
	// MaxCorpusBytes bounds the inputs held in memory. Past it, only those that cover a new block are kept.
	MaxCorpusBytes = 256 << 20
)

// Options says what to search for, and how.
type Options struct {
	Run     executor.Config
	Targets []target.Target
	// Seeds may be empty.
	Seeds      [][]byte
	Dictionary [][]byte
	Store      Store

	Strategy    Strategy
	NoMutation  bool
	NoEarlyStop bool
	NoMinimise  bool
	Jobs        int
	// NewSolver is called once for each job.
	NewSolver  func() (solvers.Solver, error)
	RandomSeed uint64
	// MaxExecutions, if not zero, ends the search, and makes it budget in estimated
	// work instead of time, so that with one job it can be repeated exactly.
	MaxExecutions int64
	MaxLength     int
}

// Store keeps what a search finds. Workers call it concurrently.
type Store interface {
	// Try saves an input under the name that it would have as the target's, for as long as replay takes.
	// Only one worker at a time tries or settles a target.
	Try(target int, input []byte, replay func(path string)) error
	// Settle records a target's confirmed input.
	Settle(target int, verdict Verdict) error
	// Queue records an input that joined the corpus.
	Queue(input []byte) error
	// TryCrash saves an input that crashed with this stack (blocks, innermost first), and keeps it if crashes says so.
	TryCrash(input []byte, stack []int32, status int, crashes func(path string) bool) error
}

// Status is the verdict on a target.
type Status string

// The verdicts, as report.json spells them.
const (
	Reached     Status = "reached"
	Reproduced  Status = "reproduced"
	NotReached  Status = "not-reached"
	Unreachable Status = "unreachable"
)

// Verdict says how the search for one target ended.
type Verdict struct {
	Status Status
	// Input is the confirmed input, or for NotReached, the closest one.
	Input []byte
	// History leads from a seed to Input, before it was minimised. A target that a seed reaches has one item.
	History []Change
	// Path lists the blocks that Input runs in the functions that may reach the target.
	Path []int32
	// Elapsed, Executions and Queries are what the search had spent by then.
	Elapsed             time.Duration
	Executions, Queries int64
	// Approach shows how the distance fell.
	Approach []Milestone
	// Obstacle explains NotReached. It is nil if the search never ran the program.
	Obstacle *Obstacle
}

// Change is one step from a seed toward a target.
type Change struct {
	Input []byte
	// Branch is the block whose condition the solver met, or None for a seed or a mutation.
	Branch int32
}

// Milestone is a run that got closer than any before it.
type Milestone struct {
	Elapsed  time.Duration
	Distance int
	Block    int32
}

// Stats totals a search's effort.
type Stats struct {
	Elapsed time.Duration
	// Executions leaves out the runs that rank seeds, calibrate, confirm or minimise.
	Executions, Queries             int64
	StoppedEarly, Crashes, TimeOuts int64
	ProgramTime, SolveTime          time.Duration
	CorpusSize, CoveredBlocks       int
	// InputRead means that some traced run has read its input.
	InputRead bool
	// Open counts the targets that are still sought.
	Open int
	// Closest is the block nearest to the target last worked on, or None.
	Closest        int32
	SolverFailures SolverFailures
}
