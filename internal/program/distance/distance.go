package distance

import (
	"math"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// Distance estimates the effort of getting from a block to a goal.
type Distance uint16

// Far is the distance of a block that does not lead to the goal.
const Far Distance = math.MaxUint16

const (
	// BranchCost is the cost of a branch's edge about which nothing is known.
	BranchCost Distance = 8
	// loopCost is added for going round a loop again. The paper cuts such edges
	// altogether, so that a loop's other arms do not all look like progress.
	loopCost         Distance = 6
	callCost         Distance = 1
	returnBranchCost Distance = 2
	// returnCost is added for returning to an unknown caller, and unlikelyReturnCost besides if its call has yet to run.
	returnCost         Distance = 4
	unlikelyReturnCost          = 4 * BranchCost
)

// Plus adds two distances. Far absorbs, and nothing else becomes Far.
func (d Distance) Plus(other Distance) Distance {
	if d == Far || other == Far {
		return Far
	}
	return Distance(min(uint32(d)+uint32(other), uint32(Far-1)))
}

func farTable(size int) []Distance { return slices.Repeat([]Distance{Far}, size) }

// MaxHandicap is the largest handicap of a source.
const MaxHandicap = 2 * BranchCost

// Source is a goal block, with a handicap against the others.
type Source struct {
	Block    int32
	Handicap Distance
}

// Table holds local distances to a goal.
type Table struct {
	// Local is indexed by block.
	Local []Distance
	// Blocks lists those that are not Far, nearest first.
	Blocks []int32
}

// Colourer computes distances. One goroutine owns it.
type Colourer struct {
	*CFG
	// EdgeWeight gives the cost of taking a branch to one of its edges. If nil, it is BranchCost.
	EdgeWeight func(from, to int32) Distance
	// StopAtLoops leaves reverse edges uncoloured, as the paper does.
	StopAtLoops bool

	learnt  map[int32][]int32 // function -> blocks seen to call it through a pointer
	entered map[int32][]int32 // the reverse
	buckets [][]int32
	forward []int32 // by block: its place in a reverse postorder of its function; 0 until needed
	decides []bool  // likewise
}

// NewColourer returns a colourer that knows no runs yet.
func NewColourer(cfg *CFG) *Colourer {
	return &Colourer{
		CFG: cfg, learnt: map[int32][]int32{}, entered: map[int32][]int32{},
		forward: make([]int32, len(cfg.Blocks)), decides: make([]bool, len(cfg.Blocks)),
	}
}

// Learn notes that a run entered a function from an open call.
func (p *Colourer) Learn(call, fn int32) {
	if !slices.Contains(p.learnt[fn], call) {
		p.learnt[fn], p.entered[call] = append(p.learnt[fn], call), append(p.entered[call], fn)
	}
}

// Colour measures the distance from every block to the nearest source, up to radius.
// It reuses the table's memory.
func (p *Colourer) Colour(table *Table, sources []Source, radius Distance) {
	if table.Local == nil {
		table.Local = farTable(len(p.Blocks))
	}
	for _, block := range table.Blocks {
		table.Local[block] = Far
	}
	table.Blocks = table.Blocks[:0]
	relax := func(block int32, distance Distance) {
		if distance <= radius {
			p.relax(table.Local, block, distance)
		}
	}
	for _, source := range sources {
		relax(source.Block, source.Handicap)
	}
	deadEnds := p.deadEnds()
	p.drain(table.Local, func(block int32, distance Distance) {
		table.Blocks = append(table.Blocks, block)
		predecessors := p.Predecessors(block)
		for _, before := range predecessors {
			if table.Local[before] > distance && (!deadEnds[before] || p.Successors(before)[0].To != block) {
				relax(before, distance.Plus(p.EdgeCost(before, block)))
			}
		}
		if len(predecessors) == 0 && p.IsEntry(block) {
			fn := p.Blocks[block].Func
			for _, callers := range [][]int32{p.Callers(fn), p.learnt[fn]} {
				for _, call := range callers {
					relax(call, distance.Plus(callCost))
				}
			}
		}
	})
}

// Spread extends local distances to blocks that get to the goal only by returning,
// to whichever caller is best. It serves to rank inputs whose stacks are unknown.
// A call that has yet to run is no caller of theirs, so returning there counts as far worse.
func (p *Colourer) Spread(table *Table, into []Distance, hasRun func(call int32) bool) []Distance {
	into = append(into[:0], table.Local...)
	best := farTable(len(p.Funcs))
	var queue []int32
	offer := func(call int32) {
		if p.Blocks[call].End != graph.EndCall || p.Blocks[call].NumEdges == 0 {
			return
		}
		after := into[p.Successors(call)[0].To].Plus(returnCost)
		if !hasRun(call) {
			after = after.Plus(unlikelyReturnCost)
		}
		for _, fn := range p.knownCallees(call) {
			if after < best[fn] {
				best[fn] = after
				queue = append(queue, fn)
			}
		}
	}
	for _, block := range table.Blocks {
		offer(block)
	}
	exits := p.exits()
	for next := 0; next < len(queue); next++ {
		fn := queue[next]
		first, end := p.Funcs[fn].Entry, p.Funcs[fn].Entry+p.Funcs[fn].NumBlocks
		for block := first; block < end; block++ {
			into[block] = min(into[block], best[fn].Plus(exits[block]))
		}
		for block := first; block < end; block++ {
			offer(block)
		}
	}
	return into
}

func (p *Colourer) knownCallees(call int32) []int32 {
	if name := p.Blocks[call].Callee; name != graph.None {
		return p.Names[name].Funcs
	}
	return p.entered[call]
}

func (p *Colourer) relax(distances []Distance, block int32, distance Distance) {
	if distance >= distances[block] {
		return
	}
	distances[block] = distance
	for int(distance) >= len(p.buckets) {
		p.buckets = append(p.buckets, nil)
	}
	p.buckets[distance] = append(p.buckets[distance], block)
}

// drain settles relaxed blocks nearest first, as Dijkstra's algorithm does, from buckets.
func (p *Colourer) drain(distances []Distance, settle func(block int32, distance Distance)) {
	for distance := 0; distance < len(p.buckets); distance++ {
		for i := 0; i < len(p.buckets[distance]); i++ {
			if block := p.buckets[distance][i]; int(distances[block]) == distance {
				settle(block, Distance(distance))
			}
		}
		p.buckets[distance] = p.buckets[distance][:0]
	}
}

// EdgeCost is the cost of going from a block to one of its successors.
func (p *Colourer) EdgeCost(from, to int32) Distance {
	if p.forward[from] == 0 && p.forward[p.FuncOf(from).Entry] == 0 {
		p.order(p.FuncOf(from))
	}
	switch decides := p.decides[from]; {
	case decides && p.EdgeWeight != nil:
		return p.EdgeWeight(from, to)
	case decides:
		return BranchCost
	case p.forward[to] > p.forward[from]:
		return 0
	case p.StopAtLoops: // it goes back to the head of a loop
		return Far
	}
	return loopCost
}

// HeadsLoop reports whether a later block goes back to this one.
func (p *Colourer) HeadsLoop(block int32) bool {
	if p.forward[p.FuncOf(block).Entry] == 0 {
		p.order(p.FuncOf(block))
	}
	return slices.ContainsFunc(p.Predecessors(block), func(before int32) bool { return p.forward[before] >= p.forward[block] })
}

func (p *Colourer) order(fn *graph.Func) {
	type visit struct{ block, edge int32 }
	const entered = math.MaxInt32
	for block := fn.Entry; block < fn.Entry+fn.NumBlocks; block++ {
		p.decides[block] = p.Decides(block)
	}
	next := fn.NumBlocks
	p.forward[fn.Entry] = entered
	for stack := []visit{{block: fn.Entry}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		edges := p.Successors(top.block)
		if int(top.edge) == len(edges) {
			p.forward[top.block] = next
			next--
			stack = stack[:len(stack)-1]
			continue
		}
		to := edges[top.edge].To
		top.edge++
		if p.forward[to] == 0 {
			p.forward[to] = entered
			stack = append(stack, visit{block: to})
		}
	}
}
