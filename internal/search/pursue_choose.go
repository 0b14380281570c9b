package search

import (
	"hash/maphash"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
)

// choice is the input that a pursuit goes on with. It has no case if the proposal is to trace the current one again.
type choice struct {
	*run.Case
	move.Origin
}

// choose finds the next input: for the most urgent sub-target that has one, or else for the target.
func (p *pursuit) choose() (choice, bool) {
	end := int32(len(p.current.Path))
	for ; len(p.subTargets) > 0; p.subTargets = p.subTargets[:len(p.subTargets)-1] {
		p.tries = schedule.TriesPerMove / 2
		if next, ok := p.correct(p.subTargets[len(p.subTargets)-1], p.floor, end, 0); ok {
			return next, true
		}
	}
	p.tries = schedule.TriesPerMove
	if p.target.Fault != nil && (p.stage == p.only || p.stage.Key == p.target.StepKey(p.target.LastStep())) {
		if next, ok := p.provoke(); ok {
			return next, true
		}
	}
	return p.correct(p.stage, max(p.stageStart, p.floor), end, 0)
}

func (p *pursuit) newRequest() *move.Request {
	return &move.Request{
		Tools: &p.tools, From: p.current, Target: p.target, Bold: p.bold, MayShrink: len(p.subTargets) == 0, Last: query.Sat,
		MayRetrace: p.retraces > 0,
		Tried:      func(input []byte) bool { return p.tried[maphash.Bytes(inputSeed, input)] },
		Flipped:    func(event *trace.Event) bool { return p.flipped[[2]int32{event.Step, p.current.Path[event.Step]}] },
	}
}

// provoke finds an input that faults where the run is at the target's place.
func (p *pursuit) provoke() (choice, bool) {
	request := p.newRequest()
	visits := p.guide.Visits(p.current, p.stage, p.stageStart)
	if request.Visits = visits; len(visits) == 0 {
		return choice{}, false
	}
	p.guide.Random.Shuffle(len(visits), func(i, j int) { visits[i], visits[j] = visits[j], visits[i] })
	p.Frontier.Edge(p.current.Path[visits[0]]).Attempt()
	return p.firstProposal(move.AtPlace, request, distance.BranchCost)
}

// correct finds an input that corrects one of the deviations from g among the steps [from, to).
// If it is made for a sub-target, that is pushed. beyond is the distance left after g.
func (p *pursuit) correct(g *goal.Goal, from, to int32, beyond distance.Distance) (choice, bool) {
	span := goal.Span{From: max(from, p.current.FirstUse()), To: to, Also: p.along, LabelledFirst: p.further}
	if p.bold && !p.further {
		span.Noise = 4 << p.guide.Random.IntN(4)
	}
	for _, d := range p.guide.Deviations(p.current, g, span) {
		if p.tries <= 0 || !p.working() {
			break
		}
		p.tries--
		if logging {
			p.log(nil, "deviation at step %d %s, distance %d, labelled %v, under %d sub-targets", d.Step, p.places(p.current.Path[d.Step]), d.Distance, d.Event != nil, len(p.subTargets))
		}
		edge, request := p.Frontier.Edge(d.Edge), p.newRequest()
		if edge.Attempt(); d.Event == nil {
			edge.Note(frontier.NoLabel)
		}
		request.Edge = &d
		p.noteResistance(p.current, &d)
		if next, ok := p.firstProposal(move.AtEdge, request, beyond.Plus(d.Distance)); ok {
			return next, true
		}
	}
	return choice{}, false
}

// firstProposal asks the moves of a stage in order, until one leads to an input.
func (p *pursuit) firstProposal(stage move.Stage, request *move.Request, away distance.Distance) (choice, bool) {
	for i := range p.moves {
		m, proposal := &p.moves[i], &p.proposal
		if m.Stage&stage == 0 || !p.ask(m, request) {
			continue
		}
		if proposal.Retrace.LaterBudget != 0 {
			return choice{}, true
		}
		if proposal.Inputs.Len() > 0 {
			return choice{childOf(p.current.Case, p.current, proposal, 0, m.number), proposal.Origins[0]}, true
		}
		if next, ok := p.serve(frontier.SubTarget{Key: proposal.SubTarget, Distance: away}, proposal.Since, proposal.Before); ok {
			return next, true
		}
	}
	return choice{}, false
}

// serve finds an input that gets nearer to a sub-target between two steps.
func (p *pursuit) serve(sub frontier.SubTarget, since, before int32) (choice, bool) {
	depth := len(p.subTargets)
	if depth >= schedule.MostNestedSubTargets || !p.guide.Affords(sub.Key) {
		return choice{}, false
	}
	g := p.guide.Goal(sub.Key)
	if len(g.Blocks()) == 0 {
		return choice{}, false
	}
	if p.via == nil {
		p.target.AddSubTarget(sub)
	}
	p.subTargets = append(p.subTargets, g)
	// One sub-target may not use up the tries that the other deviations need.
	kept := p.tries / 2
	p.tries -= kept
	next, ok := p.correct(g, since, before, sub.Distance.Plus(distance.BranchCost))
	if p.tries += kept; !ok {
		p.subTargets = p.subTargets[:depth]
	}
	return next, ok
}
