package mutate

import (
	"slices"

	"github.com/colorgo/colorgo/internal/input"
)

// nextOfParts varies one part of an input, or adds or drops a few options and variables.
func (m *Mutator) nextOfParts(plan Plan) []byte {
	layout := m.Layout
	values := layout.Split(plan.Input)
	part := m.pickPart(values)
	value := &values[part]
	if layout.Part(part).Kind == input.Message {
		if value.Absent || m.below(4) == 0 {
			return m.rearrange(plan, values)
		}
	} else if layout.Part(part).Optional() && (layout[part].Room() == 0 || m.below(4) == 0) {
		value.Absent = !value.Absent
		for other := m.below(len(layout)); layout[other].Optional() && layout[other].Kind != input.Message && m.below(2) == 0; other = m.below(len(layout)) {
			values[other].Absent = !values[other].Absent
		}
		return layout.Join(values)
	}
	own := Plan{Input: value.Content, Fine: plan.Fine}
	if plan.Donor != nil {
		own.Donor = layout.Split(plan.Donor)[part].Content
	}
	if plan.Shape != nil && !value.Absent {
		start := layout.AppendRanges(nil, plan.Input)[part].Start + layout.Part(part).ContentStart()
		own.Shape = m.cutShape(plan.Shape, start, len(value.Content))
	}
	limit := m.maxLength
	defer func() { m.maxLength = limit }()
	m.maxLength = max(1, len(value.Content), limit-len(plan.Input)+len(value.Content))
	if room := layout.Part(part).Room(); room > 0 {
		m.maxLength = min(m.maxLength, room)
	}
	value.Content, value.Absent = m.vary(own), false
	return layout.Join(values)
}

// pickPart gives messages most of the turns, and files half of the rest, however many options there are.
func (m *Mutator) pickPart(values []input.Value) int {
	if first := slices.Index(m.Layout, input.Part{Kind: input.Message, Name: "01"}); first >= 0 && m.below(8) != 0 {
		return first + m.below(max(1, len(m.Layout.MessagesOf(values))))
	}
	wantsFile := m.below(2) == 0
	for {
		if part := m.below(len(m.Layout) + 1); !wantsFile || !m.Layout.Part(part).IsText() {
			return part
		}
	}
}

// cutShape returns the shape of so many bytes from start on. It is valid until the next call.
func (m *Mutator) cutShape(whole *Shape, start, length int) *Shape {
	end, cut := start+length, &m.partShape
	cut.Held = whole.Held[min(start, len(whole.Held)):min(end, len(whole.Held))]
	cut.Read = max(0, min(whole.Read, end)-start)
	cut.Fields = slices.DeleteFunc(append(cut.Fields[:0], whole.Fields...), func(f Field) bool {
		return int(f.Offset) < start || int(f.Offset)+int(f.Size) > end
	})
	for i := range cut.Fields {
		cut.Fields[i].Offset -= int32(start)
	}
	return cut
}
