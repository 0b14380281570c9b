package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/explain"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/run"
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
	// DepthFirst is the paper's baseline: solve for every coloured edge.
	DepthFirst Strategy = "dfs"
)

// DefaultMaxLength bounds the inputs that a search makes.
const DefaultMaxLength = 1 << 20

// Mutations names the moves that try inputs instead of solving for them.
var Mutations = []string{"havoc", "chunks", "pair", "custom", move.Trim, "keys", "words", "rewrite", "extend", "append", "spell"}

// Options says what to search for, and how.
type Options struct {
	Run     executor.Config
	Targets []target.Target
	// Seeds may be empty.
	Seeds      [][]byte
	Dictionary [][]byte
	Store      Store

	// Linger, if not zero, bounds the time that only unrecorded targets are open. Closing Enough ends that time.
	Linger time.Duration
	Enough <-chan struct{}
	// Changed lists the probes of a patch's lines. Their conditions are tried at their boundaries, and Passed,
	// which jobs call concurrently, is given the inputs that are kept or crash and may have run one.
	Changed []int32
	Passed  func(input []byte, crashes bool)

	Strategy Strategy
	// MovesOff names the moves to do without.
	MovesOff []string
	// RunsGoOn lets runs go on when they can no longer reach a target. With NoEarlyStop they never skip their teardown either.
	RunsGoOn    bool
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

// Moves returns the list of moves that the options ask for.
func (o *Options) Moves() ([]move.Spec, error) {
	switch o.Strategy {
	case FastDepthFirst:
		return move.Without(move.FastDepthFirst, o.MovesOff...)
	case DepthFirst:
		return move.Without(move.DepthFirst, o.MovesOff...)
	}
	return move.Without(move.Hybrid, o.MovesOff...)
}

// Store keeps what a search finds. Jobs call it concurrently.
type Store interface {
	// Try saves an input under the name that it would have as the target's, for as long as replay takes.
	// Only one job at a time tries or settles a target.
	Try(target int, input []byte, replay func(path string)) error
	// Settle records a target's confirmed input.
	Settle(target int, verdict Verdict) error
	// Queue records an input that joined the corpus.
	Queue(input []byte) error
	// TryCrash saves an input that crashed with this stack (blocks, innermost first), and keeps it if crashes says so.
	TryCrash(input []byte, stack []int32, status int, crashes func(path string) bool) error
}

// Verdict says how the search for one target ended.
type Verdict struct {
	Status report.Status
	// Input is the confirmed input, or for NotReached, the closest one.
	Input []byte
	// History leads from a seed to Input, before it was minimised. A target that a seed reaches has one item.
	History []*run.Case
	// Path lists the blocks that Input runs in the functions that may reach the target.
	Path []int32
	// Elapsed, Executions and Queries are what the search had spent by then.
	Elapsed             time.Duration
	Executions, Queries int64
	// Approach shows how the distance fell.
	Approach []Milestone
	// Obstacle explains NotReached. It is nil if the search never ran the program.
	Obstacle *explain.Obstacle
}

// Milestone is a run that got closer than any before it.
type Milestone struct {
	Elapsed  time.Duration
	Distance int
	Block    int32
}
