package schedule

import (
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

func TestSharesFollowYieldAndStarveNothing(t *testing.T) {
	var clock Clock
	var turns [3]int
	activity := func(i int, gain float64) *Activity {
		return &Activity{Floor: 0.25, Do: func() float64 {
			turns[i]++
			clock.Charge(1, time.Millisecond)
			return gain
		}}
	}
	shares := Shares{activity(0, 1), activity(1, 0), activity(2, 1)}
	shares[2].Ready = func() bool { return false }
	for range 1200 {
		shares.Perform(&clock)
	}
	if turns[0] < 4*turns[1] || turns[1] < 100 || turns[2] != 0 {
		t.Errorf("the fruitful, the barren and the idle activity had %v turns", turns)
	}
}

type contender struct {
	share   float64
	settled bool
}

func (c *contender) Settled() bool  { return c.settled }
func (c *contender) Share() float64 { return c.share }

func TestTurnsFollowWeights(t *testing.T) {
	open := []*contender{{share: 1, settled: true}, {share: 1}, {share: 3}}
	var turns Turns[*contender]
	had := map[*contender]int{}
	for now := range time.Duration(400) {
		had[turns.Next(open, 1, now*time.Millisecond, 5*time.Millisecond)]++
	}
	if had[open[0]] != 0 || had[open[1]] < 90 || had[open[1]] > 110 {
		t.Errorf("the targets had %d, %d and %d ms", had[open[0]], had[open[1]], had[open[2]])
	}
}

func TestLimits(t *testing.T) {
	const ms = time.Millisecond
	running := &Clock{Started: time.Now()}
	for name, test := range map[string]struct {
		Limits
		took, want time.Duration
	}{
		"before the seeds": {Limits{Clock: running}, 0, executor.DefaultTimeLimit},
		"a slow seed":      {Limits{Clock: running, Slowest: 200 * ms}, 0, 1600 * ms},
		"a variation":      {Limits{Clock: running, Slowest: ms}, ms, 8 * ms},
		"of a quick input": {Limits{Clock: running, Slowest: ms}, 1, shortestLimit},
		"the user's":       {Limits{Clock: running, Fixed: 3 * ms}, 1, 3 * ms},
		"repeatable":       {Limits{Clock: &Clock{}, Slowest: 1}, 1, lowestCeiling},
	} {
		if got := test.For(test.took, executor.Lean); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestWatchingBacksOff(t *testing.T) {
	share := func(now, foundAt time.Duration) float64 {
		var idle time.Duration
		for MayWatch(idle, foundAt, now) {
			idle += now / 1000
		}
		return float64(idle) / float64(now)
	}
	early, late, busy := share(100*time.Millisecond, 0), share(time.Minute, 0), share(100*time.Millisecond, 99*time.Millisecond)
	if early < 0.45 || late > 0.07 || late < 0.05 || busy > 0.07 {
		t.Errorf("the shares are %.2f early, %.2f late, and %.2f while other moves find new blocks", early, late, busy)
	}
}
