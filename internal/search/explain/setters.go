package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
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
	blockers, analysis := e.Blockers(), e.Flow()
	if analysis == nil {
		return
	}
	suspects := e.likeliest(from, side)
	unrun := slices.DeleteFunc(slices.Clone(suspects), blockers.Ran)
	called := slices.DeleteFunc(slices.Clone(unrun), func(block int32) bool { return blockers.Before(block).From == graph.None })
	switch {
	case len(suspects) == 0:
		obstacle.Suspects = slices.DeleteFunc(analysis.Constants(from, side), func(block int32) bool { return !blockers.Ran(block) })
		obstacle.Setters = report.SettersFixed
	case len(unrun) < len(suspects):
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

// gateOf returns the branch that blocks one of some places, and prefers one that tests options or variables.
func (e *Explainer) gateOf(blocks []int32) (gate int32, settings []flow.Setting) {
	gate = e.Blockers().Before(blocks[0]).From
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
