package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/testcase"
)

// A case suffers from an ablation if most runs miss it in caseLimit, or take slowdown times the executions and at least fewExecutions.
const caseLimit, slowdown, fewExecutions = 2 * time.Second, 3, 20

// measureCases switches off each move on the small programs in whose searches it proposes anything.
// It serves the moves for a difficulty that the real programs seldom have.
func (s *settings) measureCases([]*program) error {
	cases, err := testcase.ReadAll(s.cases)
	if err != nil {
		return err
	}
	cases = slices.DeleteFunc(cases, func(c *testcase.Case) bool { return c.Expect != "reached" })
	effects, err := each(s.cores, len(cases), func(i int) (map[string]string, error) { return s.ablate(cases[i]) })
	if err != nil {
		return err
	}
	fmt.Printf("\n| without | of %d cases, these suffer |\n| --- | --- |\n", len(cases))
	for _, name := range move.Names(move.Hybrid) {
		var list []string
		for i, c := range cases {
			if effect := effects[i][name]; effect != "" {
				list = append(list, fmt.Sprintf("%s (%s)", strings.TrimSuffix(filepath.Base(c.Source), filepath.Ext(c.Source)), effect))
			}
		}
		fmt.Printf("| `%s` | %s |\n", name, strings.Join(list, ", "))
	}
	return nil
}

// ablate returns what a case suffers without each move.
func (s *settings) ablate(c *testcase.Case) (effects map[string]string, err error) {
	binary := filepath.Join(s.work, "case-"+strings.ReplaceAll(c.Name(), "/", "-"))
	if output, err := exec.Command(s.colorgo, c.Compile(binary)...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building %s: %w\n%s", c.Source, err, output)
	}
	if err := os.WriteFile(binary+".seed", c.Seed, 0o666); err != nil {
		return nil, err
	}
	var used []report.Move
	// executions returns the median, or zero for a miss.
	executions := func(flags ...string) (float64, error) {
		var counts []float64
		for run, misses := 0, 0; run < s.runs; run++ {
			own := []string{"--target", c.Target, "--seeds", binary + ".seed", "--timeout", caseLimit.String(), "--random-seed", strconv.Itoa(run + 1)}
			result, err := s.reach(binary, c.Args, append(own, flags...)...)
			if result.took == never {
				misses++
			}
			if err != nil || 2*misses > s.runs {
				return 0, err
			}
			if counts = append(counts, float64(result.totals.Executions)); flags == nil {
				used = append(used, result.totals.Moves...)
			}
		}
		return median(counts), nil
	}
	whole, err := executions()
	effects = map[string]string{}
	for _, m := range used {
		if _, done := effects[m.Name]; done || m.Proposed == 0 || whole == 0 || err != nil {
			continue
		}
		var without float64
		switch without, err = executions("--no-move", m.Name); {
		case without == 0:
			effects[m.Name] = "missed"
		case without >= max(slowdown*whole, fewExecutions):
			effects[m.Name] = fmt.Sprintf("%.0f times", without/whole)
		default:
			effects[m.Name] = ""
		}
	}
	return effects, err
}
