package smtlib

import (
	"io"
	"time"
)

const (
	// maxBytes bounds the memory of a session's terms, and of a printed script.
	maxBytes = 512 << 20
	// undoBytes is about what an entry of the undo log and what it undoes take.
	undoBytes = 128
	// checkPeriod is how many steps pass between looks at the limits.
	checkPeriod = 64
	// reclaimedBytes is how much garbage is worth a new generation of the pool, which empties a solver's tables.
	reclaimedBytes = 8 << 20
)

// overrun is the limit that work has met, as :reason-unknown spells it.
type overrun string

const (
	outOfTime   overrun = "timeout"
	outOfMemory overrun = "memout"
)

func (o overrun) Error() string {
	if o == outOfTime {
		return "out of time"
	}
	return "out of memory"
}

// limits is what stops the work on terms.
type limits struct {
	deadline time.Time // zero for none
	bytes    int       // zero for no bound
	steps    int
	active   bool
}

// within does work, unless the deadline or the bound on memory stops it. It then takes back what was done.
func (e *environment) within(deadline time.Time, work func()) (met overrun) {
	if isPast(deadline) {
		return outOfTime
	}
	start, previous := e.mark(), e.pool.SetInterrupt(e.checkLimits)
	e.limits.deadline, e.limits.steps, e.limits.active = deadline, 0, true
	defer func() {
		e.pool.SetInterrupt(previous)
		e.limits.active = false
		if r := recover(); r != nil {
			if met, _ = r.(overrun); met == "" {
				panic(r)
			}
			e.rollBack(start)
		}
	}()
	work()
	return ""
}

// tick counts a step of any loop that the length of the text does not bound.
func (e *environment) tick() {
	if e.limits.steps++; e.limits.active && e.limits.steps%checkPeriod == 0 {
		e.checkLimits(e.pool.Bytes())
	}
}

func (e *environment) checkLimits(bytes int) {
	if e.limits.bytes > 0 && bytes+undoBytes*len(e.undo) > e.limits.bytes {
		panic(outOfMemory)
	}
	if isPast(e.limits.deadline) {
		panic(outOfTime)
	}
}

func isPast(deadline time.Time) bool { return !deadline.IsZero() && time.Now().After(deadline) }

// clock times the work towards the next check.
type clock struct {
	timeout time.Duration // zero for none
	// ahead is the part that may go on terms before the check, which may be popped or never used.
	ahead   time.Duration
	started time.Time
}

func newClock(timeout time.Duration) *clock { return &clock{timeout, timeout / 4, time.Now()} }

func (c *clock) restart() { c.started = time.Now() }

// skip leaves out the time since then.
func (c *clock) skip(since time.Time) { c.started = c.started.Add(time.Since(since)) }

// deadline returns the zero time if there is none.
func (c *clock) deadline() time.Time { return c.after(c.timeout) }

func (c *clock) after(spent time.Duration) time.Time {
	if c.timeout == 0 {
		return time.Time{}
	}
	return c.started.Add(spent)
}

// untimedReader keeps the wait for a client off the clock.
type untimedReader struct {
	io.Reader
	clock *clock
}

func (r untimedReader) Read(p []byte) (int, error) {
	defer r.clock.skip(time.Now())
	return r.Reader.Read(p)
}
