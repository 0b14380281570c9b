package search

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/colour"
)

const maxPledges = 8

// pledge is the bytes that meet a condition near a goal, but send the run another way before it gets there.
// A record's type is often tested only after the record has been parsed, and so the graph
// shows nothing near about the inputs that are on their way to a valid record of that type.
type pledge struct {
	offsets  []int32
	values   string
	distance colour.Distance // of the condition
}

func newPledge(before, after []byte, distance colour.Distance) pledge {
	p := pledge{offsets: changedBytes(nil, before, after), distance: distance}
	for _, offset := range p.offsets {
		p.values += string(after[offset : offset+1])
	}
	return p
}

func (p *pledge) keptBy(input []byte) bool {
	for i, offset := range p.offsets {
		if int(offset) >= len(input) || input[offset] != p.values[i] {
			return false
		}
	}
	return len(p.offsets) > 0
}

// notePledge remembers a pledge for the focus, if its condition is as near as any run has come.
func (w *worker) notePledge(p pledge) {
	focus := w.goals.focus
	known := func(other pledge) bool { return other.values == p.values && slices.Equal(other.offsets, p.offsets) }
	if p.distance > focus.closest || slices.ContainsFunc(focus.pledges, known) {
		return
	}
	focus.pledges = append(focus.pledges[max(0, len(focus.pledges)+1-maxPledges):], p)
	w.goals.epoch++
}

// promise is how near to the focus an entry is, by its new coverage or by a pledge that it keeps.
func (w *worker) promise(e *entry) colour.Distance {
	distance, pledges := w.freshDistance(e), w.goals.focus.pledges
	for i := range pledges {
		if pledges[i].distance < distance && pledges[i].keptBy(e.input) {
			distance = pledges[i].distance
		}
	}
	return distance
}
