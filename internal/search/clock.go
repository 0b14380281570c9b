package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

// Rough costs, for when a search must not depend on the real time.
const (
	costPerStep      = 10 * time.Nanosecond // of a path that we walk
	costPerBlock     = 50 * time.Nanosecond // of a colouring
	costPerRecord    = 100 * time.Nanosecond
	costPerWorkUnit  = 10 * time.Nanosecond // of a solver
	costPerCount     = 5 * time.Nanosecond  // of a lean run
	costPerRun       = 8 * time.Microsecond
	costPerRoundTrip = 20 * time.Microsecond
)

// slowdown is how many times slower than a lean run each mode is taken to be.
var slowdown = [...]time.Duration{executor.Lean: 1, executor.Guided: 2, executor.Traced: 8}

// clock tells a worker how much it has spent: real time, or an estimate
// made from units of work, which is the same every time.
type clock struct {
	started   time.Time
	estimated bool
	estimate  time.Duration
}

func (c *clock) now() time.Duration {
	if c.estimated {
		return c.estimate
	}
	return time.Since(c.started)
}

func (c *clock) charge(units int, each time.Duration) { c.estimate += time.Duration(units) * each }

func (c *clock) chargeBatched(result *executor.Result, mode executor.Mode) {
	c.estimate += costPerRun + time.Duration(result.Work)*costPerCount*slowdown[mode]
}

func (c *clock) chargeRun(result *executor.Result, mode executor.Mode) {
	c.estimate += costPerRoundTrip
	c.chargeBatched(result, mode)
}

// leanDuration guesses how long a run would take in lean mode.
func (c *clock) leanDuration(result *executor.Result, mode executor.Mode) time.Duration {
	if c.estimated {
		return time.Duration(result.Work) * costPerCount
	}
	return result.Duration / slowdown[mode]
}
