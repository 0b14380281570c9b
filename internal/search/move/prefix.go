package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// prefix serves a loop that compares a word letter by letter. Where that fails, it puts in the program's words that
// begin with what has matched and the letter that was wanted. The solver would gain one letter, and no room for more.
type prefix struct {
	tried map[prefixPlace]bool
}

type prefixPlace struct {
	block   int32
	context uint32
	prefix  string
}

func newPrefix() Move { return &prefix{tried: map[prefixPlace]bool{}} }

func (m *prefix) Propose(r *Request, p *Proposal) {
	const mostEvents, mostInputs, mostWords, mostTried = 1 << 12, 32, 4, 1 << 16
	t := &r.From.Trace
	events := t.Events[:min(len(t.Events), mostEvents)]
	if r.Edge != nil {
		events = []trace.Event{*r.Edge.Event}
	}
	for i := 0; i < len(events) && p.Inputs.Len() < mostInputs; i++ {
		at, letter := wantedLetter(t, &events[i])
		if letter == 0 {
			continue
		}
		start, end := language.WordAround(t.Input, at)
		place := prefixPlace{r.From.Path[events[i].Step], r.From.Context(events[i].Step), string(t.Input[start:at]) + string(letter)}
		if r.Edge == nil && (m.tried[place] || len(m.tried) >= mostTried) {
			continue
		}
		m.tried[place] = true
		if words := r.Texts.Beginning(place.prefix); len(words) <= mostWords {
			for _, word := range words {
				r.add(p, slices.Concat(t.Input[:start], []byte(word), t.Input[end:]), Origin{Step: graph.None, To: graph.None})
			}
		}
	}
}

// wantedLetter returns the letter that a branch has compared a byte of the input with in vain, or zero.
func wantedLetter(t *trace.Trace, event *trace.Event) (offset int, letter byte) {
	op, span, constant := t.Op(event.Label), t.Span(event.Label), t.Constant(event.Label)
	if a, b, _ := t.Operands(event.Label); event.Kind != trace.Branch || op != rt.OpEq && op != rt.OpNe || a != 0 && b != 0 {
		return 0, 0
	}
	if span.First != span.Last || int(span.First) >= len(t.Input) || constant > 'z' || !language.IsLetter(byte(constant)) || t.Input[span.First] == byte(constant) {
		return 0, 0
	}
	return int(span.First), byte(constant)
}
