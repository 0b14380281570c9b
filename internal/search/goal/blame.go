package goal

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
)

// Causes is what the flow of values says of one side of a branch.
type Causes struct {
	Suspects     []flow.Suspect
	Alternatives []int32
}

func (d *Guide) causesOf(from, to int32) Causes {
	key := [2]int32{from, to}
	causes, known := d.Blamed[key]
	if !known {
		if analysis := d.Flow(); analysis != nil {
			causes = Causes{analysis.Blame(from, to), analysis.Alternatives(from, to)}
		}
		if d.Blamed == nil {
			d.Blamed = map[[2]int32]Causes{}
		}
		d.Blamed[key] = causes
	}
	return causes
}

// Blame returns the blocks that could send a branch to one of its successors.
func (d *Guide) Blame(from, to int32) []flow.Suspect { return d.causesOf(from, to).Suspects }

// Bypassed finds a call before a deviation that gave a constant, where only a computed value could do.
// It returns the blocks that would have computed one, and the step at which the call began.
func (d *Guide) Bypassed(r *run.Run, at *Deviation) (blocks []int32, since int32) {
	const mostSteps = 1 << 14
	alternatives := d.causesOf(r.Path[at.Step], at.Side()).Alternatives
	for len(alternatives) > 0 {
		fn := d.Blocks[alternatives[0]].Func
		count := slices.IndexFunc(alternatives, func(block int32) bool { return d.Blocks[block].Func != fn })
		if count < 0 {
			count = len(alternatives)
		}
		blocks, alternatives = alternatives[:count], alternatives[count:]
		for step := at.Step; step >= max(0, at.Step-mostSteps) && !slices.Contains(blocks, r.Path[step]); step-- {
			if r.Path[step] == d.Funcs[fn].Entry {
				return blocks, step
			}
		}
	}
	return nil, graph.None
}
