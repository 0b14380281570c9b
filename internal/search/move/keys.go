package move

import (
	"bytes"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// keys gives each key that a run looks up a value of each kind. A helper that serves all
// look-ups shows no new coverage until both the key and the kind of its value are right.
type keys struct{ tries map[lookUp]int }

// lookUp is a key that is sought under one call stack.
type lookUp struct {
	key   string
	stack uint64
}

func newKeys() Move { return &keys{tries: map[lookUp]int{}} }

func (k *keys) Propose(r *Request, p *Proposal) {
	t := &r.From.Trace
	if t.Layout.Has(input.Message) || !language.IsText(t.Input) {
		return
	}
	text := language.Split(t.Input)
	var order []lookUp
	items := map[lookUp]language.Item{}
	for i := range t.Events {
		event := &t.Events[i]
		if !seeksWord(event) {
			continue
		}
		sought := lookUp{string(event.Bytes), stackAt(r.From, event.Step)}
		if k.tries[sought] >= schedule.TriesPerLookUp {
			continue
		}
		token := text.TokenAt(int(event.Offset))
		if token < 0 || !text.StartsItem(token) {
			continue
		}
		item := text.ItemOf(token)
		if _, listed := items[sought]; len(item.Value()) == 0 || listed && !bytes.Equal(item.Key(), event.Bytes) {
			continue
		} else if !listed {
			order = append(order, sought)
		}
		items[sought] = item
	}
	for i := len(order) - 1; i >= 0 && p.Inputs.Len() < min(r.MostInputs, schedule.MostHavocRuns); i-- { // the last has ended the run, if any has
		sought, item := order[i], items[order[i]]
		k.tries[sought]++
		for _, value := range item.Values() {
			var changed []byte
			if string(item.Key()) == sought.key {
				changed = item.WithValue(value)
			} else {
				changed = item.WithSibling([]byte(sought.key), value)
			}
			r.add(p, changed, Origin{Step: graph.None, To: graph.None})
		}
	}
}

// stackAt hashes the calls on the stack at a step. A recursion counts only as far as the innermost few dozen.
func stackAt(from *run.Run, step int32) (hash uint64) {
	const mostFrames, prime = 32, 0x100000001b3
	for frame, depth := from.FrameAt[step], 0; frame != graph.None && depth < mostFrames; frame, depth = from.Frames[frame].Parent, depth+1 {
		hash = hash*prime + uint64(from.Frames[frame].Call)
	}
	return hash
}
