// Package work counts what a query spends, against its budget and its context.
package work

import (
	"context"
	"math"
)

// pollPeriod is how many units, of about ten nanoseconds, pass between looks at the context.
const pollPeriod = 10_000

// Meter is one query's account.
type Meter struct {
	ctx            context.Context
	used, limit    int64
	nextPoll       int64
	stopped, isCap bool
}

// Start opens the account. A budget of zero is no bound.
func (m *Meter) Start(ctx context.Context, budget int64) {
	*m = Meter{ctx: ctx, limit: math.MaxInt64, nextPoll: pollPeriod, isCap: budget > 0}
	if m.isCap {
		m.limit = budget
	}
}

// Spend records work and reports whether there may be more.
func (m *Meter) Spend(units int) bool {
	m.used += int64(units)
	if m.used >= m.nextPoll {
		m.nextPoll = m.used + pollPeriod
		m.stopped = m.ctx.Err() != nil
	}
	return !m.stopped && m.used < m.limit
}

// Used returns the units spent.
func (m *Meter) Used() int64 { return m.used }

// Left returns the units that remain, at least one, or zero if there is no bound.
func (m *Meter) Left() int64 {
	if !m.isCap {
		return 0
	}
	return max(1, m.limit-m.used)
}
