package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/goal"
)

// fewSuspects is how many places a person will look through. More say only that the value goes through much code.
const fewSuspects = 8

// likeliest returns the certain suspects of a branch, or all if none is.
func (e *Explainer) likeliest(from, side int32) (blocks []int32) {
	suspects := e.Blame(from, side)
	for _, suspect := range suspects {
		if suspect.Certain || !suspects[0].Certain {
			blocks = append(blocks, suspect.Block)
		}
	}
	return blocks
}

// explainSetters holds the places that could change a branch against what the whole corpus has run. It needs no trace.
func (e *Explainer) explainSetters(obstacle *Obstacle, from, side int32) {
	if e.Flow() == nil || e.explainFixed(obstacle, goal.Blocker{From: from, To: side}) {
		return
	}
	blockers, suspects := e.Blockers(), e.likeliest(from, side)
	unrun := slices.DeleteFunc(slices.Clone(suspects), blockers.Ran)
	called := slices.DeleteFunc(slices.Clone(unrun), e.isUncalled)
	switch {
	case len(unrun) < len(suspects) || len(suspects) == 0:
		if obstacle.Suspects = suspects; len(suspects) > fewSuspects {
			obstacle.Suspects = nil
		}
	case len(called) == 0:
		obstacle.Suspects, obstacle.Setters = unrun, report.SettersUncalled
	default:
		obstacle.Suspects, obstacle.Setters = called, report.SettersUnrun
		obstacle.Gate, obstacle.Settings = e.gateOf(called)
	}
}

func (e *Explainer) isUncalled(block int32) bool {
	return !e.Blockers().Ran(block) && e.Blockers().Before(block).From == graph.None
}

// explainFixed reports whether a branch is given nothing but constants that keep it as it is.
func (e *Explainer) explainFixed(obstacle *Obstacle, b goal.Blocker) bool {
	if !e.isFixed(b, nil) {
		return false
	}
	supply := e.supplyOf(b)
	constants := slices.DeleteFunc(slices.Clone(supply.Constants), func(block int32) bool { return !e.Blockers().Ran(block) })
	uncalled := slices.DeleteFunc(slices.Clone(supply.Wanted), func(block int32) bool { return !e.isUncalled(block) })
	// Where one place chooses the value, that is the place to change. Among many, none is.
	if len(uncalled) == 0 && len(slices.Compact(slices.Sorted(slices.Values(constants)))) != 1 {
		uncalled = supply.Uncalled
	}
	if obstacle.Suspects, obstacle.Setters = constants, report.SettersFixed; len(uncalled) > 0 {
		obstacle.Suspects, obstacle.Setters = uncalled, report.SettersUncalled
	}
	return true
}

// isFixed reports whether each wanted value of a branch is uncalled, or lies behind such branches alone, as those of null checks do.
func (e *Explainer) isFixed(b goal.Blocker, asking []goal.Blocker) bool {
	const deepest = 4
	if slices.Contains(asking, b) {
		return true
	}
	supply := e.supplyOf(b)
	if supply.Varies || len(asking) == deepest || len(supply.Wanted) > fewSuspects {
		return false
	}
	mayOpen := func(gate goal.Blocker) bool { return !e.isFixed(gate, append(asking, b)) }
	return !slices.ContainsFunc(supply.Wanted, func(block int32) bool {
		if e.Blockers().Ran(block) || e.isUncalled(block) {
			return e.Blockers().Ran(block)
		}
		gates, few := e.AllBefore(e.Blockers(), block, fewSuspects)
		return !few || slices.ContainsFunc(gates, mayOpen)
	})
}

func (e *Explainer) supplyOf(b goal.Blocker) flow.Supply {
	if !e.Decides(b.From) {
		return flow.Supply{Varies: true}
	}
	supply := e.Flow().SupplyOf(b.From, b.To)
	supply.Varies = supply.Varies || slices.ContainsFunc(supply.Uncalled, e.Blockers().Ran) // outside code calls it, as it does main
	return supply
}

// gateOf returns the branch that blocks one of some places, and prefers one that tests options or variables, then one that is not fixed.
func (e *Explainer) gateOf(blocks []int32) (gate int32, settings []flow.Setting) {
	gate = e.Blockers().Before(blocks[0]).From
	if all, _ := e.AllBefore(e.Blockers(), blocks[0], fewSuspects); len(all) > 1 && e.isFixed(e.Blockers().Before(blocks[0]), nil) {
		if i := slices.IndexFunc(all, func(b goal.Blocker) bool { return !e.isFixed(b, nil) }); i >= 0 {
			gate = all[i].From
		}
	}
	for _, block := range blocks[:min(len(blocks), fewSuspects)] {
		b := e.Blockers().Before(block)
		found, alone := e.Flow().Settings(b.From, b.To)
		if !alone {
			found = e.Flow().SettingsAt(b.From, b.To)
		}
		if len(found) == 0 { // with no option given, a run does not come to the test of which it is
			if b.From, b.To, found = e.Flow().SettingsBefore(block); len(found) > 0 && e.Blockers().Ran(b.To) {
				continue
			}
		}
		if len(found) > 0 && (settings == nil || b.From == gate) {
			gate, settings = b.From, append(settings, found...)
		}
	}
	return gate, settings
}
