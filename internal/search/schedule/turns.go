package schedule

import (
	"math"
	"time"
)

// Contender is a target that takes turns.
type Contender interface {
	comparable
	Settled() bool
	// Share is its weight against the others.
	Share() float64
}

// Turns shares a job's focus among the open targets, by their weights. The zero value is ready.
type Turns[T Contender] struct {
	current T
	since   time.Duration
	had     map[T]time.Duration
}

// Next returns the target to work on. A turn lasts at least length. Among equals, the first from open[first] on goes next.
func (t *Turns[T]) Next(open []T, first int, now, length time.Duration) T {
	var none T
	if t.current != none && !t.current.Settled() && now-t.since < length {
		return t.current
	}
	if t.had == nil {
		t.had = map[T]time.Duration{}
	}
	if t.current != none {
		t.had[t.current] += now - t.since
	}
	due := func(c T) float64 { return (t.had[c] + length).Seconds() / c.Share() }
	t.current = open[first%len(open)]
	soonest := math.Inf(1)
	for i := range open {
		if next := open[(first+i)%len(open)]; !next.Settled() && due(next) < soonest {
			t.current, soonest = next, due(next)
		}
	}
	t.since = now
	return t.current
}
