package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
)

// FirstBehind returns the target that comes first after a blocker.
func FirstBehind(b goal.Blocker, targets []*frontier.Target) *frontier.Target {
	after := func(t *frontier.Target) uint32 { return uint32(t.Blocks[t.LastStep()][0] - b.To) }
	return slices.MinFunc(targets, func(x, y *frontier.Target) int { return cmp.Compare(after(x), after(y)) })
}

// HiddenFunctions names, by the block that blocks them, the few functions with the most targets that have never run.
// It leaves out a name that an overload or another copy has run under.
func (e *Explainer) HiddenFunctions(behind map[goal.Blocker][]*frontier.Target) map[int32][]string {
	const most = 3
	names, ran := make([]string, len(e.Funcs)), map[string]bool{}
	for i := range e.Funcs {
		if names[i] = report.FunctionName(e.Funcs[i].Name); e.Blockers().Ran(e.Funcs[i].Entry) {
			ran[names[i]] = true
		}
	}
	counts := map[int32]map[string]int{}
	for b, targets := range behind {
		if counts[b.From] == nil {
			counts[b.From] = map[string]int{}
		}
		for _, t := range targets {
			if name := names[e.Blocks[t.Blocks[t.LastStep()][0]].Func]; !ran[name] {
				counts[b.From][name]++
			}
		}
	}
	hidden := map[int32][]string{}
	for from, count := range counts {
		largest := slices.SortedFunc(maps.Keys(count), func(x, y string) int { return cmp.Or(count[y]-count[x], cmp.Compare(x, y)) })
		hidden[from] = largest[:min(len(largest), most)]
	}
	return hidden
}
