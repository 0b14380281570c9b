package patch

import (
	"maps"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/hunt"
)

// Changed returns the probes of the changed lines.
func (p *Plan) Changed() (probes []int32) {
	for i := range p.Targets {
		probes = append(probes, p.Targets[i].Place().Probes...)
	}
	return probes
}

// Risks returns unrecorded targets that show whether the change broke anything: each outcome of a changed
// condition, a fault at a changed line, and faults in the changed functions, their callees and their callers.
func (p *Plan) Risks() ([]target.Target, error) {
	const mostFaults, share = 200, 0.25
	changed := p.Changed()
	if len(changed) == 0 {
		return nil, nil
	}
	risks := append(p.outcomes(changed), target.Target{Name: "a fault at a changed line", Steps: []target.Step{{Probes: changed}}, Fault: &target.Fault{}})
	faults, _, err := hunt.Targets(p.finder, hunt.Options{MostTargets: len(p.finder.Blocks), Changed: changed})
	near := p.functionsNear(changed)
	faults = slices.DeleteFunc(faults, func(t target.Target) bool { return !near[p.finder.FuncOfProbe(t.Place().Probes[0])] })
	risks = append(risks, faults[:min(len(faults), mostFaults)]...)
	// Together they get a share of what the lines get, so that those are covered first.
	weight := share * float64(len(p.Targets)) / float64(len(risks))
	for i := range risks {
		risks[i].Speculative, risks[i].Unrecorded, risks[i].Weight = true, true, weight
	}
	return risks, err
}

func (p *Plan) outcomes(changed []int32) (targets []target.Target) {
	f, seen := p.finder, map[int32]bool{}
	for _, probe := range changed {
		block := f.BlockOfProbe(probe)
		if end := f.Blocks[block].End; end != graph.EndBranch && end != graph.EndSwitch || f.LineOf(block) != f.Lines[probe] {
			continue
		}
		for _, edge := range f.Successors(block) {
			// A side without a line of its own is left to the search for new coverage.
			if side := &f.Blocks[edge.To]; side.NumLines > 0 && !seen[edge.To] {
				seen[edge.To] = true
				targets = append(targets, target.Target{Name: "an outcome of " + f.Place(f.Lines[probe]), Steps: []target.Step{{Probes: []int32{side.FirstLine}}}})
			}
		}
	}
	return targets
}

func (p *Plan) functionsNear(changed []int32) map[int32]bool {
	f, own := p.finder, map[int32]bool{}
	for _, probe := range changed {
		own[f.FuncOfProbe(probe)] = true
	}
	near := maps.Clone(own)
	for i := range f.Blocks {
		block := &f.Blocks[i]
		if block.End != graph.EndCall || block.Callee == graph.None {
			continue
		}
		for _, callee := range f.Names[block.Callee].Funcs {
			if own[callee] || own[block.Func] {
				near[callee], near[block.Func] = true, true
			}
		}
	}
	return near
}
