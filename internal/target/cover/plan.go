package cover

import (
	"iter"
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// Plan is what to search for, given a corpus.
type Plan struct {
	Targets []target.Target

	*scope
	config executor.Config
	// behind lists the lines of each target.
	behind [][]int32
	// before counts, for each line, the seeds that execute it.
	before []int
}

// NewPlan runs the seeds. Only may name files, folders, functions and lines to keep to.
func NewPlan(finder *target.Finder, only []string, config executor.Config, seeds [][]byte) (*Plan, error) {
	s, err := newScope(finder, only)
	if err != nil {
		return nil, err
	}
	p := &Plan{scope: s, config: config, before: make([]int, len(s.lines))}
	err = p.measure(slices.Values(seeds), func(_ []byte, lines []int32) {
		for _, line := range lines {
			p.before[line]++
		}
	})
	if err != nil {
		return nil, err
	}
	heads, indexOf := headsOf(finder.Program), map[int32]int{}
	for line, probes := range s.probes {
		if p.before[line] > 0 {
			continue
		}
		head := heads[finder.BlockOfProbe(probes[0])]
		i, known := indexOf[head]
		if !known {
			i, indexOf[head], p.behind = len(p.Targets), len(p.Targets), append(p.behind, nil)
			p.Targets = append(p.Targets, target.Target{Name: finder.Place(s.lines[line]), Steps: []target.Step{{Probes: probes}}, Unrecorded: true})
		}
		p.behind[i] = append(p.behind[i], int32(line))
		p.Targets[i].Weight++
	}
	return p, nil
}

// headsOf gives, for each block, the first of those that lead to it with no choice made.
func headsOf(p *graph.Program) []int32 {
	entries, heads := make([]int, len(p.Blocks)), make([]int32, len(p.Blocks))
	for _, edge := range p.Edges {
		entries[edge.To]++
	}
	for block := range heads {
		heads[block] = int32(block)
	}
	for block := range int32(len(heads)) {
		edges := p.Successors(block)
		if (len(edges) == 1 || len(edges) > 1 && p.Blocks[block].End == graph.EndCall) && edges[0].To > block && entries[edges[0].To] == 1 {
			heads[edges[0].To] = heads[block]
		}
	}
	return heads
}

// measure tells the lines of each input that runs to its end. One that crashes or hangs is of no use in a corpus.
func (p *Plan) measure(inputs iter.Seq[[]byte], use func(input []byte, lines []int32)) error {
	exec, err := executor.Start(p.config)
	if err != nil {
		return err
	}
	defer exec.Close()
	exec.Aim(nil, slices.Repeat([]bool{true}, len(p.config.Graph.Funcs)), nil)
	var lines []int32
	lastSeen, run := make([]int, len(p.lines)), 0
	for input := range inputs {
		run++
		result, err := exec.Run(input, executor.Guided)
		if err != nil {
			return err
		} else if result.Outcome != executor.Exited {
			continue
		}
		lines = lines[:0]
		for _, probe := range exec.ProbesHit() {
			if line := p.lineOf[probe]; line != graph.None && lastSeen[line] != run {
				lastSeen[line], lines = run, append(lines, line)
			}
		}
		use(input, lines)
	}
	return nil
}
