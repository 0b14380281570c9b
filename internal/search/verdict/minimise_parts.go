package verdict

import (
	"slices"

	"github.com/colorgo/colorgo/internal/input"
)

// MinimiseParts is [Minimise] for each part of an input in turn. First, whatever goOn says, it tries
// the input without each part, since a needless option misleads the reader more than needless bytes.
func MinimiseParts(layout input.Layout, flat []byte, holds func([]byte) bool, goOn func() bool) []byte {
	if len(layout) == 0 {
		return Minimise(flat, holds, goOn)
	}
	values := layout.Split(flat)
	try := func(part int, value input.Value) bool {
		candidate := slices.Clone(values)
		candidate[part] = value
		if !holds(layout.Join(candidate)) {
			return false
		}
		values = candidate
		return true
	}
	// An option may be needed only to undo another.
	for dropped := true; dropped; {
		dropped = false
		for part, value := range values {
			optional := layout.Part(part).Optional()
			if !value.Absent && (optional || len(value.Content) > 0) && try(part, input.Value{Absent: optional}) {
				dropped = true
			}
		}
	}
	for part, value := range values {
		if !value.Absent {
			Minimise(value.Content, func(content []byte) bool { return try(part, input.Value{Content: content}) }, goOn)
		}
	}
	return layout.Join(values)
}
