package report

import (
	"cmp"
	"slices"
)

// Blocker is a branch or a call that no input has passed, with what lies behind it.
type Blocker struct {
	Frame
	LinesBehind int   `json:"lines_behind"`
	Cause       Cause `json:"cause"`
	// Reason tells the cause, and what to try, in whole sentences.
	Reason  string   `json:"reason"`
	Blocked *Blocked `json:"blocked"`
}

type blockerKey struct {
	Frame
	cause Cause
}

func (b *Blocked) key() (key blockerKey, ok bool) {
	if b == nil || len(b.Stack) == 0 {
		return key, false
	}
	return blockerKey{b.Stack[0], b.Cause}, true
}

// GroupBlockers groups misses by where they are blocked. Lines says how many each stands for.
// A switch or a call through a pointer may hide several ways, and has the cause of the largest that has one.
func (r *Report) GroupBlockers(misses []Target, lines func(miss int) int) (blockers []Blocker) {
	var examples []int
	indexOf := map[Frame]int{}
	for i := range misses {
		key, ok := misses[i].Blocked.key()
		if !ok {
			continue
		}
		at, known := indexOf[key.Frame]
		if !known {
			at, indexOf[key.Frame] = len(blockers), len(blockers)
			blockers, examples = append(blockers, Blocker{Frame: key.Frame}), append(examples, i)
		}
		if best := examples[at]; key.cause != Unknown && (misses[best].Blocked.Cause == Unknown || lines(i) > lines(best)) {
			examples[at] = i
		}
		blockers[at].LinesBehind += lines(i)
	}
	for at, i := range examples {
		b := &blockers[at]
		b.Cause, b.Reason, b.Blocked = misses[i].Blocked.Cause, r.Reason(&misses[i]).Sentences(), misses[i].Blocked
	}
	slices.SortStableFunc(blockers, func(a, b Blocker) int { return cmp.Compare(b.LinesBehind, a.LinesBehind) })
	return blockers
}

// FindBlockers groups the report's own misses, if it has several targets.
func (r *Report) FindBlockers() {
	if len(r.Targets) > 1 {
		r.Blockers = r.GroupBlockers(r.Targets, func(int) int { return 1 })
	}
}
