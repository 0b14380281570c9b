package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/chunk"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// chunks copies, drops, nests and exchanges the chunks of a binary input, and puts in those of other inputs.
type chunks struct {
	// stock holds, by the block that reads them, chunks of earlier inputs.
	stock map[int32][][]byte
}

func newChunks() Move { return &chunks{stock: map[int32][][]byte{}} }

func (m *chunks) Propose(r *Request, p *Proposal) {
	const editsPerChunk = 4
	if r.From.Trace.Filler() != 0 { // text has its own moves
		return
	}
	loops, total := chunk.LoopsOf(r.From), 0
	for i := range loops {
		m.takeStock(r, &loops[i])
		total += loops[i].Len()
	}
	if total == 0 {
		return
	}
	layout := chunk.LayoutOf(&r.From.Trace)
	p.BlocksOnly = true
	r.Clock.Charge(len(r.From.Trace.Events), 8*schedule.CostPerStep)
	for range min(r.MostInputs, editsPerChunk*total, schedule.MostHavocRuns, max(8, int(2*int64(schedule.HavocTime)/r.Pick.Price()))) {
		r.add(p, m.edit(r, &layout, &loops[r.Random.IntN(len(loops))]), Origin{Step: graph.None, To: graph.None})
	}
}

func (m *chunks) takeStock(r *Request, loop *chunk.Loop) {
	const mostOfAKind, longest = 64, 4096
	stock := m.stock[loop.Block]
	for i := range loop.Len() {
		piece := r.From.Input[loop.Bounds[i]:loop.Bounds[i+1]]
		switch {
		case len(piece) > longest || slices.ContainsFunc(stock, func(other []byte) bool { return slices.Equal(other, piece) }):
		case len(stock) < mostOfAKind:
			stock = append(stock, piece)
		default:
			stock[r.Random.IntN(mostOfAKind)] = piece
		}
	}
	m.stock[loop.Block] = stock
}

func (m *chunks) edit(r *Request, layout *chunk.Layout, loop *chunk.Loop) []byte {
	i := r.Random.IntN(loop.Len())
	start, end := loop.Bounds[i], loop.Bounds[i+1]
	own, gap := layout.Input[start:end], loop.Bounds[r.Random.IntN(len(loop.Bounds))]
	other := own
	if stock := m.stock[loop.Block]; len(stock) > 0 {
		other = stock[r.Random.IntN(len(stock))]
	}
	switch r.Random.IntN(8) {
	case 0:
		return layout.Counted(loop, -1, start, end, nil)
	case 1:
		return layout.Counted(loop, 1, gap, gap, own)
	case 2: // with the one before
		before := loop.Bounds[max(i-1, 0)]
		return layout.Replaced(before, end, slices.Concat(own, layout.Input[before:start]))
	case 3: // nested, if a length covers the place, and else as more of the chunk's data
		inside := start + 1 + r.Random.IntN(max(1, end-start-1))
		return layout.Replaced(inside, inside, other)
	case 4, 5:
		return layout.Replaced(start, end, other)
	default:
		return layout.Counted(loop, 1, gap, gap, other)
	}
}
