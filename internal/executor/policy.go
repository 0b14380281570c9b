package executor

import "github.com/colorgo/colorgo/rt"

const (
	// worthwhileRuns is how many runs repay the making of a snapshot.
	worthwhileRuns = 4
	maxPenalty     = 4096
	// loopRuns bounds what a harness can leak, or carry from run to run, where memory is not restored.
	loopRuns = 10_000
	// runsBeforeCheck spares the shortest searches the comparison of a restored run with a forked one.
	runsBeforeCheck = 64
)

// policy chooses how to keep runs apart, from what the program has done so far.
type policy struct {
	alwaysFork bool
	// forkFirst is for programs whose start-up cannot be shared between runs.
	forkFirst  bool
	noSnapshot bool
	harness    bool
	checked    bool

	// forksDue is the number of runs to fork before the next snapshot. It starts at penalty,
	// which doubles each time that a snapshot does not repay its cost.
	forksDue, penalty int
}

func (p *policy) learn(findings uint32) {
	p.noSnapshot = p.noSnapshot || findings&rt.FoundNoSnapshot != 0
	p.harness = findings&rt.FoundHarness != 0
}

func (p *policy) isolation(j job) uint32 {
	switch {
	case p.alwaysFork || p.forkFirst || p.forksDue > 0:
		return rt.IsolateByFork
	case !p.noSnapshot:
		return rt.IsolateBySnapshot
	case p.harness && j.batch:
		return rt.IsolateByLoop
	default:
		return rt.IsolateByFork
	}
}

// forked notes a run in a process of its own.
func (p *policy) forked() { p.forksDue = max(0, p.forksDue-1) }

// gaveUp notes that a runner left an input to a fork, after so many runs.
func (p *policy) gaveUp(runs int) {
	if runs >= worthwhileRuns {
		p.penalty = 0
	}
	p.penalty = min(2*p.penalty+1, maxPenalty)
	p.forksDue = p.penalty
}
