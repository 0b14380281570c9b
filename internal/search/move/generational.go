package move

import (
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// contextBits sizes the table of edges in context. A collision only skips a flip.
const contextBits = 23

// longestTable bounds the entries of a table that are tried one by one.
const longestTable = 256

// Ranks are distances plus these.
const (
	rankTableEntry = 2 * int(distance.BranchCost)
	rankKnownEdge  = 12 * int(distance.BranchCost)
	rankPin        = 16 * int(distance.BranchCost)
	rankSampled    = 24 * int(distance.BranchCost)
	farthestRank   = 32 * distance.BranchCost
)

// generational flips each branch of a run that may lead to new coverage, as SAGE's generational search does.
// After an input's first visit it also flips a sample of the others, since what follows them may differ this time.
type generational struct {
	// seen has a bit for each edge that has been taken or tried, in each
	// calling context and for each bucket of times round its loop.
	seen   []uint64
	rounds []uint32      // by block: how often it has decided in this trace
	latest []trace.Label // by block: its last condition, if it has had a round
	// text is the last comparison with constant text in this trace, or nil.
	text       *trace.Event
	candidates []candidate
}

// candidate is an edge that a run passed over, and that may lead somewhere new.
type candidate struct {
	event   *trace.Event
	to      int32
	context uint32
	rank    int
	// inTree marks a turn in a binary search by text. Only a trace of the other side shows the keys there.
	inTree bool
}

func newGenerational() Move { return &generational{} }

// pickForGenerational chooses an input for being near the target, for running a rare block, or for being new.
func pickForGenerational(d *goal.Guide) goal.Pick {
	switch d.Random.IntN(3) {
	case 0:
		return d.PickNear()
	case 1:
		return d.PickRare()
	default:
		return d.PickYoung(func(e *corpus.Entry) int32 { return e.Generations.Load() })
	}
}

func inContext(edge int32, context, round uint32) uint32 {
	hash := (uint64(edge)<<32 | uint64(context)) * 0x9e3779b97f4a7c15
	bucket := min(round, 3) + uint32(bits.Len32(round/4))
	return uint32((hash + uint64(bucket)*0xd6e8feb86659fd93) >> (64 - contextBits))
}

func (g *generational) knows(context uint32) bool { return g.seen[context/64]>>(context%64)&1 != 0 }
func (g *generational) learn(context uint32)      { g.seen[context/64] |= 1 << (context % 64) }

func (g *generational) Propose(r *Request, p *Proposal) {
	const fewestFlips, mostFlips = 16, 1024
	if g.seen == nil {
		g.seen, g.rounds = make([]uint64, 1<<contextBits/64), make([]uint32, len(r.Blocks))
		g.latest = make([]trace.Label, len(r.Blocks))
	}
	e := r.Pick.Entry
	e.Generations.Add(1)
	if e.Shape.Load() == nil {
		e.Shape.Store(shapeOf(&r.From.Trace))
	}
	g.findCandidates(r)
	deadline := r.Clock.Now() + schedule.GenerationalTime
	room := min(max(fewestFlips, int(int64(4*schedule.GenerationalTime)/e.Price())), mostFlips, r.MostInputs)
	for i := 0; i < len(g.candidates) && r.Clock.Now() <= deadline && p.Inputs.Len() < room; i++ {
		g.learn(g.candidates[i].context)
		flip(r, p, &g.candidates[i])
	}
	clear(g.candidates) // they would keep a huge trace alive
}

func (g *generational) findCandidates(r *Request) {
	const sampled = 96
	t := &r.From.Trace
	g.candidates = g.candidates[:0]
	r.Clock.Charge(len(t.Events), 4*schedule.CostPerStep)
	for i := range t.Events {
		event := &t.Events[i]
		if event.Kind == trace.Text {
			r.Mutator.Tokens.Add(event.Bytes)
			r.Texts.Know(string(event.Bytes))
			g.text = event
		}
		if !run.IsCondition(event) || int(event.Step)+1 >= len(t.Path) {
			continue
		}
		g.rounds[t.Path[event.Step]]++
		g.findCandidatesAt(r, event, r.Bold && r.Random.IntN(len(t.Events)) < sampled)
		g.latest[t.Path[event.Step]] = event.Label
	}
	for i := range t.Events {
		g.rounds[t.Path[t.Events[i].Step]] = 0
	}
	g.text = nil
	slices.SortStableFunc(g.candidates, func(a, b candidate) int { return a.rank - b.rank })
}

func (g *generational) findCandidatesAt(r *Request, event *trace.Event, sampled bool) {
	block, taken := r.From.Path[event.Step], r.From.Path[event.Step+1]
	callers, round := r.From.Context(event.Step), g.rounds[block]
	rankIfKnown, inTree := rankKnownEdge, false
	if key, ok := tableKey(&r.From.Trace, event.Label, g.latest[block]); ok && round > 1 && round <= longestTable {
		callers, round, rankIfKnown = uint32(key*0x9e3779b97f4a7c15>>32), 1, rankTableEntry // each entry is an edge of its own
	} else if g.text != nil && round <= longestTable && testsResult(&r.From.Trace, event.Label, g.text.Label) {
		callers, round, rankIfKnown = crc32.ChecksumIEEE(g.text.Bytes), 1, rankTableEntry
		inTree = comparesOrder(&r.From.Trace, event)
	}
	offer := func(to, edge int32, rank int) {
		context := inContext(edge, callers, round)
		if g.knows(context) {
			// An edge that nothing has taken is tried again, ever less often.
			retry := to != graph.None && !r.Corpus.Covered[to] && r.Random.Uint32N(round*(1+r.Frontier.Edge(to).Failures()/4)) == 0
			if !retry && !sampled {
				return
			}
			if !retry {
				rank = rankSampled + r.Random.IntN(int(farthestRank))
			}
		} else if round > 4 && round&(round-1) != 0 && !sampled {
			return // one candidate for each bucket of rounds
		}
		rank += int(min(r.Spread[edge], r.Ahead(edge), farthestRank))
		g.candidates = append(g.candidates, candidate{event: event, to: to, context: context, rank: rank, inTree: inTree && !g.knows(context)})
	}
	if event.Kind == trace.Pin {
		if r.Relevant[block] {
			offer(graph.None, block, rankPin)
		}
		return
	}
	g.learn(inContext(taken, callers, round))
	previous := taken
	for _, edge := range r.Successors(block) {
		to := edge.To
		if to == taken || to == previous || !r.Relevant[to] || r.LeadsNowhere(to) {
			continue
		}
		if previous = to; r.Corpus.Covered[to] {
			offer(to, to, rankIfKnown)
		} else {
			offer(to, to, frontier.Priority(0, r.Frontier.Edge(to).Failures(), 2))
		}
	}
}

// tableKey returns what a loop compares some bytes with, if last time it compared them with another key. A counter is no key.
func tableKey(t *trace.Trace, condition, previous trace.Label) (key uint64, ok bool) {
	const widestKey = 8
	if op := t.Op(condition); op != rt.OpEq && op != rt.OpNe {
		return 0, false
	}
	if a, b, _ := t.Operands(condition); a != 0 && b != 0 {
		return 0, false
	}
	span, before := t.Span(condition), t.Span(previous)
	key = t.Constant(condition)
	return key, span.First <= span.Last && span.Last-span.First < widestKey && span.First == before.First && span.Last == before.Last &&
		key != t.Constant(previous) && (key-t.Constant(previous)+1 > 2 || key > longestTable)
}

// testsResult reports whether a condition is made of one result, and constants.
func testsResult(t *trace.Trace, condition, result trace.Label) bool {
	for condition > result {
		a, b, c := t.Operands(condition)
		if c != 0 || a != 0 && b != 0 {
			return false
		}
		condition = a | b
	}
	return condition == result
}

func flip(r *Request, p *Proposal, c *candidate) {
	t, origin := &r.From.Trace, Origin{Step: c.event.Step, To: c.to, Keep: c.inTree}
	wanted, open := r.solver().Toward(c.event, c.to), c.to != graph.None && !r.Corpus.Covered[c.to]
	if wanted.Quick = !open; open {
		edge := r.Frontier.Edge(c.to)
		wanted.MayShrink, wanted.Failures = true, edge.Failures()/4
		edge.Attempt()
	}
	input := r.anyInput(wanted, open)
	if open {
		r.note(c.to, query.Answer{Outcome: r.Last})
	}
	if !r.add(p, input, origin) {
		return
	}
	first, last := r.LearnToken(t.Input, input)
	if first > last || len(input) != len(t.Input) {
		return
	}
	if first == last && input[first] == t.Input[first]+1 && comparesOrder(t, c.event) {
		r.add(p, overshoot(input, first), origin)
	}
	// In text, what was there may still be needed after the new token.
	if t.Filler() != 0 && (r.Bold || open) {
		r.add(p, slices.Concat(input[:last+1], t.Input[first:]), origin)
	}
}

func comparesOrder(t *trace.Trace, event *trace.Event) bool {
	op := t.Op(event.Label)
	return event.Kind == trace.Branch && op != rt.OpEq && op != rt.OpNe
}

// overshoot raises a count well beyond the solver's least change, which gains a loop only one round.
func overshoot(input []byte, offset int) []byte {
	further := slices.Clone(input)
	further[offset] = byte(min(3*int(input[offset])+8, math.MaxUint8))
	return further
}
