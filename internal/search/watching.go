package search

import (
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/search/watch"
)

// watches are the edges that have resisted a job's pursuits.
type watches struct {
	open   []*watch.Watch
	byEdge map[int32]*watch.Watch
	// started lists those that hold states, the last to have had a turn last.
	started []*watch.Watch
	// idle is the time that they have had in vain since one last took its edge.
	idle time.Duration
	// covered is how many blocks the corpus has covered since coveredAt.
	covered   int
	coveredAt time.Duration
}

// noteResistance opens a watch on a deviation's edge, if no input takes it after many attempts.
func (j *job) noteResistance(from *run.Run, d *goal.Deviation) {
	if d.To == graph.None || j.Frontier.Edge(d.To).Failures() < schedule.AttemptsBeforeWatch || j.guide.Corpus.Covered[d.To] {
		return
	}
	w := j.watches.byEdge[d.To]
	if w == nil {
		if j.watches.byEdge == nil {
			j.watches.byEdge = map[int32]*watch.Watch{}
		}
		w = watch.New(j.cfg.Program, from.Path[d.Step], d.To)
		j.watches.byEdge[d.To], j.watches.open = w, append(j.watches.open, w)
	}
	if w.Latest, w.Labelled = from.Case, d.Event != nil; w.Shortest == nil || len(from.Input) < len(w.Shortest.Input) {
		w.Shortest = from.Case
	}
}

func (j *job) watchIsDue() bool {
	all, now := &j.watches, j.clock.Now()
	if covered := len(j.guide.Corpus.CoveredList); covered != all.covered {
		all.covered, all.coveredAt = covered, now
	}
	return len(all.open) > 0 && schedule.MayWatch(all.idle, all.coveredAt, now)
}

// pickWatch returns the most promising watch, or nil.
func (j *job) pickWatch() (best *watch.Watch) {
	all, first := &j.watches, 0
	all.open = slices.DeleteFunc(all.open, func(w *watch.Watch) bool { return j.guide.Corpus.Covered[w.To] })
	for _, w := range all.open {
		priority := frontier.Priority(j.guide.Spread[w.To], w.Turns, distance.BranchCost)
		if w.Labelled { // other moves can serve it
			priority += int(distance.BranchCost)
		}
		if best == nil || priority < first {
			best, first = w, priority
		}
	}
	if best != nil {
		all.started = append(slices.DeleteFunc(all.started, func(w *watch.Watch) bool { return w == best }), best)
	}
	if len(all.started) > schedule.MostStartedWatches {
		all.started[0].Stop()
		all.started = all.started[1:]
	}
	return best
}

// watchTurn is a turn of one watch.
type watchTurn struct {
	*job
	*watch.Watch
	// record is the last input that came nearer than ever.
	record *run.Case
}

// watchEdge gives a turn to a watch. The corpus keeps the input that came nearest, so that other moves and jobs have it too.
func (j *job) watchEdge() {
	t := watchTurn{job: j, Watch: j.pickWatch()}
	if t.Watch == nil {
		return
	}
	began := j.clock.Now()
	j.exec.SetWatching(true)
	for ok := true; ok && t.isOpen() && j.clock.Now()-began < schedule.WatchTime; {
		if s := t.Next(j.guide.Random); s != nil {
			t.expand(s)
		} else {
			ok = t.startOver()
		}
	}
	j.exec.SetWatching(false)
	switch t.Turns++; {
	case j.guide.Corpus.Covered[t.To]:
		j.watches.idle /= 2
	case t.record != nil:
		t.Turns /= 2
		j.examine(t.record, true)
	default:
		j.watches.idle += j.clock.Now() - began
	}
}

func (t *watchTurn) isOpen() bool { return t.working() && !t.guide.Corpus.Covered[t.To] }

// startOver starts from the shortest input that comes to the branch, and at later times from others too.
func (t *watchTurn) startOver() bool {
	root := t.Shortest
	switch edges := t.cfg.Successors(t.Branch); t.Starts % 4 {
	case 1:
		root = t.Latest
	case 3:
		if e := t.guide.Corpus.Holder(edges[t.guide.Random.IntN(len(edges))].To, t.guide.Random); e != nil {
			root = e.Case
		}
	}
	r, _ := t.trace(root, 0)
	if r == nil {
		return false
	}
	var writers []int32
	for _, suspect := range t.guide.Blame(t.Branch, t.To) {
		writers = append(writers, t.cfg.Blocks[suspect.Block].Func)
	}
	if logging {
		t.log(r.Input, "watch %s", t.places(t.Branch))
	}
	t.Start(r, writers)
	return len(r.Trace.Comparisons) > 0
}

// runOf runs a state's input, without a long end that comes after the state if the branch can do without.
func (t *watchTurn) runOf(s *watch.State) *run.Run {
	const kept, worthCutting = 32, 128
	r, _ := t.trace(s.Case, 0)
	if r == nil || s.Nearest || t.NeedsEnd {
		return r
	}
	end := r.ReadBefore(s.Step) + kept
	if len(r.Input) < end+worthCutting {
		return r
	}
	cut, _ := t.trace(s.Child(r.Input[:end], graph.None, s.Move), 0)
	if t.NeedsEnd = cut == nil || int(s.Step) >= len(cut.Path) || t.VisitFrom(cut, s.Step) == graph.None; t.NeedsEnd {
		cut, _ = t.trace(s.Case, 0)
	}
	return cut
}

// expand asks every move about a state, and runs all that they propose.
func (t *watchTurn) expand(s *watch.State) {
	var choices []choice
	var usual time.Duration
	if r := t.runOf(s); r != nil && int(s.Step) < len(r.Path) {
		choices, usual = t.proposals(nil, move.Watched, r, s), max(1, r.Duration)
	}
	// A slow program does not get through them all, since it would hold up the rest of the search.
	deadline, first, runs := t.clock.Now()+schedule.StateTime, len(choices), 0
	for ; runs < len(choices) && t.isOpen() && t.clock.Now() < deadline; runs++ {
		next := choices[runs]
		if logging {
			t.log(next.Input, "%s at step %d %s", t.totals.moves[next.Move].name, next.Step, t.places(next.Branch))
		}
		r, _ := t.trace(next.Case, usual)
		if r == nil {
			continue
		}
		if t.Observe(r, next.To, next.Keep) {
			t.record = r.Case
		}
		if next.FollowUp && runs < first && int(next.Step) < len(r.Path) && t.isOpen() {
			choices = t.proposals(choices, move.FollowUp, r, &watch.State{Case: r.Case, Step: next.Step, Changed: -1})
		}
	}
	t.Charge(s, 1+runs)
}

func (t *watchTurn) proposals(choices []choice, stage move.Stage, r *run.Run, s *watch.State) []choice {
	request := &move.Request{Tools: &t.tools, From: r, Target: t.guide.Target, Bold: true, Tried: t.Tried}
	request.Follow(t.Watch, s)
	for i := range t.moves {
		if m := &t.moves[i]; m.Stage&stage != 0 && t.ask(m, request) {
			for n, origin := range t.proposal.Origins {
				choices = append(choices, choice{childOf(r.Case, r, &t.proposal, n, m.number), origin})
			}
		}
	}
	return choices
}
