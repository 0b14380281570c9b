package schedule

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

// Rough costs, for when a search must not depend on the real time.
const (
	CostPerStep      = 10 * time.Nanosecond // of a path that we walk
	CostPerBlock     = 50 * time.Nanosecond // of a colouring
	CostPerRecord    = 100 * time.Nanosecond
	CostPerWorkUnit  = 10 * time.Nanosecond // of a solver
	CostPerRoundTrip = 20 * time.Microsecond
	costPerCount     = 5 * time.Nanosecond // of a lean run
	costPerRun       = 8 * time.Microsecond
)

// Slowdown is how many times slower than a lean run each mode is taken to be.
var Slowdown = [...]time.Duration{executor.Lean: 1, executor.Guided: 2, executor.Traced: 8}

// Clock tells a job how much it has spent. The zero value is repeatable.
type Clock struct {
	// Started is when the search began, or zero for an estimate made from units of work, which is the same every time.
	Started  time.Time
	estimate time.Duration
}

// Repeatable reports whether the clock is an estimate.
func (c *Clock) Repeatable() bool { return c.Started.IsZero() }

// Now returns the time spent.
func (c *Clock) Now() time.Duration {
	if c.Repeatable() {
		return c.estimate
	}
	return time.Since(c.Started)
}

// Charge adds work to the estimate.
func (c *Clock) Charge(units int, each time.Duration) { c.estimate += time.Duration(units) * each }

// ChargeRun adds a run to the estimate.
func (c *Clock) ChargeRun(result *executor.Result, mode executor.Mode) {
	c.estimate += costPerRun + time.Duration(result.Work)*costPerCount*Slowdown[mode]
}

// LeanDuration guesses how long a run would take in lean mode.
func (c *Clock) LeanDuration(result *executor.Result, mode executor.Mode) time.Duration {
	if c.Repeatable() {
		return time.Duration(result.Work) * costPerCount
	}
	return result.Duration / Slowdown[mode]
}
