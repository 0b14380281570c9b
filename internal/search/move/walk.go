package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/trace"
)

const mostTurnsOff = 32

// walk takes each other way out of a state: it flips the choices that the input makes in the next round.
func walk(r *Request, p *Proposal) {
	const mostChoices = 16
	if r.State.Turns > 0 {
		return
	}
	var blocks []int32
	events := r.From.Trace.Events[r.From.FirstEventAt(r.State.Step+1):]
	for i := 0; i < len(events) && len(blocks) < mostChoices; i++ {
		event := &events[i]
		block := r.From.Path[event.Step]
		if !run.IsDecision(event) {
			continue
		} else if slices.Contains(blocks, block) && !r.sameBytes(event, &events[i-1]) {
			return
		}
		blocks = append(blocks, block)
		r.turnOff(p, event)
	}
}

// walkOn follows up a flip in a chain of tests, where leaving one test shows those that come after it.
// A flip that has made the input longer shows a whole round.
func walkOn(r *Request, p *Proposal) {
	decisions := r.From.DecisionsFrom(r.State.Step)
	flipped := decisions.At(r.State.Step)
	if flipped == nil {
		return
	} else if r.From.Parent != nil && len(r.From.Input) > len(r.From.Parent.Input) && r.From.Trace.Span(flipped.Label).Length {
		walk(r, p)
		return
	}
	events := r.From.Trace.Events[r.From.FirstEventAt(r.State.Step+1):]
	for i := range events[:min(len(events), 2*mostTurnsOff)] {
		if event := &events[i]; run.IsDecision(event) {
			if !r.sameBytes(event, flipped) {
				return
			}
			r.turnOff(p, event)
		}
	}
}

func (r *Request) sameBytes(a, b *trace.Event) bool {
	x, y := r.From.Trace.Span(a.Label), r.From.Trace.Span(b.Label)
	return x.First <= y.Last && y.First <= x.Last
}

// turnOff adds an input for each successor that a decision passed over.
func (r *Request) turnOff(p *Proposal, event *trace.Event) {
	path := r.From.Path
	if int(event.Step)+1 >= len(path) {
		return
	}
	if event.Kind == trace.Pin {
		r.eachOtherCallee(event, func(input []byte, _ uint64) bool { return r.add(p, input, exploring(event.Step)) })
		return
	}
	done := []int32{path[event.Step+1]}
	for _, edge := range r.Successors(path[event.Step]) {
		if len(done) <= mostTurnsOff && !slices.Contains(done, edge.To) && !r.LeadsNowhere(edge.To) {
			done = append(done, edge.To)
			r.add(p, r.anyInput(r.solver().Toward(event, edge.To), false), Origin{Step: event.Step, To: edge.To, Keep: true, FollowUp: true})
		}
	}
}
