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

// GroupBlockers groups misses by their place and cause. Lines says how many each stands for.
func (r *Report) GroupBlockers(misses []Target, lines func(miss int) int) (blockers []Blocker) {
	indexOf := map[blockerKey]int{}
	for i := range misses {
		key, ok := misses[i].Blocked.key()
		if !ok {
			continue
		}
		if _, known := indexOf[key]; !known {
			indexOf[key] = len(blockers)
			blockers = append(blockers, Blocker{Frame: key.Frame, Cause: key.cause, Reason: r.Reason(&misses[i]).Sentences(), Blocked: misses[i].Blocked})
		}
		blockers[indexOf[key]].LinesBehind += lines(i)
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
