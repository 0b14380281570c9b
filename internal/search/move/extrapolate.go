package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/watch"
)

// extrapolate gains many rounds of a loop in one run. It goes on with the pattern of
// what the last rounds have read: for as many rounds again, and for as many as the gap asks for.
func extrapolate(r *Request, p *Proposal) {
	if r.State.Turns > 0 {
		return
	}
	steps := r.lastRounds()
	operands, watched := r.Watch.Operands(r.From, r.State.Step)
	if len(steps) < 2 || !watched || watch.Gap(&operands) > uint64(r.MaxLength) {
		return
	}
	input, first, last := r.From.Input, steps[0], steps[len(steps)-1]
	start, end := r.From.ReadBefore(first), r.From.ReadBefore(last)
	if start >= end {
		return
	}
	gap, rounds := watch.Gap(&operands), uint64(len(steps)-1)
	if earlier, ok := r.Watch.Operands(r.From, first); ok && r.From.Path[first] == r.Watch.Branch && watch.Gap(&earlier) > gap {
		gap = gap / max(1, (watch.Gap(&earlier)-gap)/rounds)
	}
	pattern := repeatingEnd(input[start:end])
	if pattern == nil {
		pattern = input[min(r.From.ReadBefore(steps[len(steps)-2]), end-1):end]
	}
	const mostRounds = 1 << 16
	room := uint64(r.MaxLength - len(input))
	// One round more lets a strict bound be passed.
	for _, more := range []uint64{gap, gap + 1, min(gap, rounds)} {
		if size := min(more, mostRounds+1) * uint64(end-start) / rounds; more <= mostRounds && size <= room {
			added := slices.Repeat(pattern, int(size)/len(pattern)+1)[:size]
			r.add(p, slices.Concat(input[:end], added, input[end:]), Origin{Step: last, To: graph.None})
		}
	}
}

// lastRounds returns a step in each of the rounds before the state: the visits to the branch if it is in
// the loop, or else the times that a helpful edge was taken, or else those of the last choice that recurs.
func (r *Request) lastRounds() []int32 {
	path := r.From.Path[:r.State.Step+1]
	blocks := append([]int32{r.Watch.Branch}, r.Watch.Helpful...)
	slices.Reverse(blocks[1:])
	const lastChoices = 4
	events := r.From.Trace.Events[:r.From.FirstEventAt(r.State.Step)]
	for _, event := range slices.Backward(events[max(0, len(events)-lastChoices):]) {
		if run.IsDecision(&event) {
			blocks = append(blocks, path[event.Step])
		}
	}
	for _, block := range blocks {
		var steps []int32
		for step, entered := range path {
			if entered == block {
				steps = append(steps, int32(step))
			}
		}
		if len(steps) > 1 {
			return steps
		}
	}
	return nil
}

// repeatingEnd returns one period of the longest end of a text that has two or more, or nil.
func repeatingEnd(text []byte) []byte {
	const longest = 4096
	reversed := slices.Clone(text[max(0, len(text)-longest):])
	slices.Reverse(reversed)
	border, period := make([]int, len(reversed)), 0 // Knuth, Morris and Pratt's table
	for i, k := 1, 0; i < len(reversed); i++ {
		for k > 0 && reversed[i] != reversed[k] {
			k = border[k-1]
		}
		if reversed[i] == reversed[k] {
			k++
		}
		if border[i] = k; 2*k > i {
			period = i + 1 - k
		}
	}
	if period == 0 {
		return nil
	}
	return text[len(text)-period:]
}
