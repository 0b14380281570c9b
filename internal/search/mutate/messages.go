package mutate

import (
	"slices"

	"github.com/colorgo/colorgo/internal/input"
)

// rearrange drops, repeats, exchanges, divides or joins messages, or puts in an empty one or a donor's.
func (m *Mutator) rearrange(plan Plan, values []input.Value) []byte {
	layout := m.Layout
	messages := layout.MessagesOf(values)
	if len(messages) == 0 {
		messages = [][]byte{[]byte(input.SpareMessage)}
	}
	others := messages
	if plan.Donor != nil {
		others = append(layout.MessagesOf(layout.Split(plan.Donor)), messages[0])
	}
	at, gap := m.below(len(messages)), m.below(len(messages)+1)
	switch own := messages[at]; m.below(8) {
	case 0:
		messages = slices.Delete(messages, at, at+1)
	case 1:
		messages = slices.Insert(messages, gap, own)
	case 2:
		other := m.below(len(messages))
		messages[at], messages[other] = messages[other], own
	case 3:
		cut := m.below(len(own) + 1)
		messages = slices.Replace(messages, at, at+1, own[:cut], own[cut:])
	case 4:
		end := min(at+2, len(messages))
		messages = slices.Replace(messages, at, end, slices.Concat(messages[at:end]...))
	case 5:
		messages = slices.Insert(messages, gap, nil)
	default:
		messages = slices.Insert(messages, gap, others[m.below(len(others))])
	}
	if flat := layout.Join(layout.WithMessages(values, messages)); len(flat) <= m.maxLength {
		return flat
	}
	return layout.Join(values)
}
