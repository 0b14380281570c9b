package patch

import (
	"path/filepath"
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/verdict"
	"github.com/colorgo/colorgo/internal/target"
)

// candidate is an input that the search found, with the targets that it covers.
type candidate struct {
	content []byte
	covers  []int
}

// measure replays each input that the search found, to learn all the targets that it covers.
func measure(config executor.Config, dir string, targets []target.Target, verdicts []report.Target) ([]candidate, error) {
	if !slices.ContainsFunc(verdicts, func(t report.Target) bool { return t.Found() }) {
		return nil, nil
	}
	exec, err := executor.Start(config)
	if err != nil {
		return nil, err
	}
	defer exec.Close()
	judge := verdict.New(config.Graph, exec)
	var candidates []candidate
	byContent := map[string]int{}
	for i := range verdicts {
		if !verdicts[i].Found() {
			continue
		}
		path := filepath.Join(dir, verdicts[i].Input)
		content, err := config.Format().Load(path)
		if err != nil {
			return nil, err
		}
		index, seen := byContent[string(content)]
		if !seen {
			covers, err := executed(judge.Examine(path), targets)
			if err != nil {
				return nil, err
			}
			index = len(candidates)
			byContent[string(content)], candidates = index, append(candidates, candidate{content, covers})
		}
		if c := &candidates[index]; !slices.Contains(c.covers, i) { // the search has confirmed this one
			c.covers = append(c.covers, i)
		}
	}
	return candidates, nil
}

func executed(evidence *verdict.Evidence, targets []target.Target) (covers []int, err error) {
	for i := range targets {
		if covered, err := evidence.Executes(targets[i].Place().Probes); err != nil {
			return nil, err
		} else if covered {
			covers = append(covers, i)
		}
	}
	return covers, nil
}

// chooseCover picks inputs greedily until they cover all that any does.
// Each is returned with the targets that no earlier one covers.
func chooseCover(candidates []candidate) []candidate {
	var chosen []candidate
	for len(candidates) > 0 {
		best := slices.MaxFunc(candidates, func(a, b candidate) int {
			if len(a.covers) != len(b.covers) {
				return len(a.covers) - len(b.covers)
			}
			return len(b.content) - len(a.content)
		})
		best.covers = slices.Sorted(slices.Values(best.covers))
		chosen = append(chosen, best)
		for i := range candidates {
			candidates[i].covers = slices.DeleteFunc(candidates[i].covers, func(index int) bool {
				_, covered := slices.BinarySearch(best.covers, index)
				return covered
			})
		}
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return len(c.covers) == 0 })
	}
	return chosen
}
