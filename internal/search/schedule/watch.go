package schedule

import "time"

// Watching an edge that has resisted.
const (
	WatchFloor          = 0.5
	AttemptsBeforeWatch = 12
	// WatchTime is a turn of one edge, and StateTime bounds the runs made from one state.
	WatchTime = 4 * time.Millisecond
	StateTime = 20 * time.Millisecond
	// NearestStateTurns is how often moves are asked about a state that stays the nearest.
	NearestStateTurns = 24
	// A watch starts again after so many runs without a nearer or a new operand, and after twice as many the next time.
	RunsBeforeRestart = 2048
	// These bound the memory of a job's watches.
	MostStates         = 1 << 15
	StateBytes         = 2 << 20
	MostStartedWatches = 16
)

// MayWatch reports whether watching may go on, after so much time in vain. Its share falls from
// a half to a sixteenth as that time grows, and is the least while the search still finds new blocks.
func MayWatch(idle, foundAt, now time.Duration) bool {
	const leastShare, perStep, lately = 16, 100 * time.Millisecond, 8
	if now-foundAt < now/lately {
		return idle*leastShare <= now
	}
	return idle*min(2+idle/perStep, leastShare) <= now
}
