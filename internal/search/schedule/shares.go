package schedule

import (
	"math"
	"time"
)

// Activity is one way to spend time.
type Activity struct {
	Name string
	// Do returns what it has gained.
	Do func() float64
	// Ready reports whether there is anything to do. Nil means always.
	Ready func() bool
	// Floor is the weight that it keeps when it finds nothing.
	Floor float64

	// Gained and Spent, in seconds, are its totals.
	Gained, Spent float64

	gain, time float64 // both fade
	// debt is the time it has had, over its weight. The activity with the least goes next.
	debt float64
}

// yield follows the floors while nothing is found.
func (a *Activity) yield() float64 {
	const priorGain, priorTime = 0.15, 0.005
	return (a.gain + priorGain*a.Floor) / (a.time + priorTime)
}

// Shares divides time among activities, of which one must always be ready.
type Shares []*Activity

// Perform gives a turn to the activity that is most behind its share.
func (s Shares) Perform(clock *Clock) {
	var next *Activity
	var totalYield float64
	for _, a := range s {
		if a.Ready == nil || a.Ready() {
			totalYield += a.yield()
			if next == nil || a.debt < next.debt {
				next = a
			}
		}
	}
	for _, a := range s { // an idle activity earns no credit
		a.debt = max(a.debt, next.debt)
	}
	began := clock.Now()
	gain := next.Do()
	clock.Charge(1, time.Microsecond)
	took := (clock.Now() - began).Seconds()
	floor := next.Floor * max(leastFloor, 1/(1+began.Seconds()/halfFloorAge.Seconds()))
	next.debt += took / (floor + next.yield()/totalYield)
	next.Gained, next.Spent = next.Gained+gain, next.Spent+took
	fade := math.Exp(-took / max(yieldMemory, began/yieldMemoryShare).Seconds())
	next.gain, next.time = next.gain*fade+gain, next.time*fade+took
}
