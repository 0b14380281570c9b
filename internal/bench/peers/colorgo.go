package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/colorgo/colorgo/internal/report"
)

// never is the time of a target that was missed.
const never = time.Duration(math.MaxInt64)

// searched is one whole run of colorgo reach.
type searched struct {
	whole   time.Duration // from process start to exit
	took    time.Duration // the same, or never
	peakKiB int64
	totals  report.Totals
}

func (s *settings) reach(binary string, args []string, flags ...string) (searched, error) {
	out := filepath.Join(s.work, "out")
	if err := os.RemoveAll(out); err != nil {
		return searched{}, err
	}
	common := []string{"reach", "--out", out, "--jobs", "1", "--timeout", s.limit.String()}
	began := time.Now()
	command := exec.Command(s.colorgo, slices.Concat(common, flags, []string{"--", binary}, args)...)
	output, runErr := command.CombinedOutput()
	result := searched{whole: time.Since(began)}
	var outcome report.Report
	text, _ := os.ReadFile(filepath.Join(out, "report.json"))
	if err := json.Unmarshal(text, &outcome); err != nil {
		return result, fmt.Errorf("colorgo reach %v: %w\n%s", flags, runErr, output)
	}
	result.took, result.peakKiB = result.whole, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if result.totals = outcome.Totals; runErr != nil {
		result.took = never
	}
	return result, nil
}

// reachEach searches for each of a program's targets alone, and returns the median time of each and the runs' totals.
func (s *settings) reachEach(p *program, runs int, flags ...string) (times []time.Duration, totals report.Totals, err error) {
	binary, _, err := s.build(p, s.ours())
	if err != nil {
		return nil, totals, err
	}
	for _, target := range p.targets {
		var took []time.Duration
		for run := range runs {
			own := []string{"--target", target, "--seeds", p.seeds(), "--random-seed", strconv.Itoa(run + 1)}
			result, err := s.reach(binary, p.args, append(own, flags...)...)
			if err != nil {
				return nil, totals, err
			}
			took = append(took, result.took)
			totals.Executions += result.totals.Executions
			totals.Seconds += result.totals.Seconds
		}
		times = append(times, median(took))
	}
	return times, totals, nil
}

func finished(times []time.Duration) []time.Duration {
	return slices.DeleteFunc(slices.Clone(times), func(t time.Duration) bool { return t == never })
}

func reached(times []time.Duration) int { return len(finished(times)) }

// speedUps returns theirs over ours, for the targets that both reached.
func speedUps(ours, theirs []time.Duration) []float64 {
	var ratios []float64
	for i := range ours {
		if ours[i] != never && theirs[i] != never {
			ratios = append(ratios, float64(theirs[i])/float64(ours[i]))
		}
	}
	return ratios
}

// ablationLimit is short, since the weaker searches miss many targets.
const ablationLimit = 2 * time.Second

func (s *settings) measureAblations(programs []*program) error {
	fmt.Println("\n| search | reached | median time against the default |\n| --- | ---: | ---: |")
	var baseline []time.Duration
	for _, flag := range []string{"--strategy=hybrid", "--no-mutation", "--no-early-stop", "--strategy=fdfs", "--strategy=dfs"} {
		var all []time.Duration
		for _, p := range programs {
			times, _, err := s.reachEach(p, 1, flag, "--timeout", ablationLimit.String())
			if err != nil {
				return err
			}
			all = append(all, times...)
		}
		if baseline == nil {
			baseline = all
		}
		fmt.Printf("| `%s` | %d of %d | %.2f |\n", flag, reached(all), len(all), median(speedUps(baseline, all)))
	}
	return nil
}

// measureSolver replays the queries of a short search of each program.
func (s *settings) measureSolver(programs []*program) error {
	queries := filepath.Join(s.work, "queries")
	if err := os.RemoveAll(queries); err != nil {
		return err
	}
	for _, p := range programs {
		binary, _, err := s.build(p, s.ours())
		if err != nil {
			return err
		}
		flags := []string{"--seeds", p.seeds(), "--no-mutation", "--max-executions", "700", "--dump-queries", filepath.Join(queries, p.name)}
		for _, target := range p.targets {
			flags = append(flags, "--target", target)
		}
		if _, err := s.reach(binary, p.args, flags...); err != nil {
			return err
		}
		if err := thinOut(filepath.Join(queries, p.name)); err != nil {
			return err
		}
	}
	fmt.Println()
	command := exec.Command(s.colorgo, "bench", queries, "--solver", "auto,z3", "--distinct", "--timeout", "100ms")
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}

// thinOut keeps an evenly spaced sample of a folder's queries, so that each program counts about the same.
func thinOut(folder string) error {
	const kept = 600
	var files []string
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	for i := 1; i < len(files) && err == nil; i++ {
		if i*kept/len(files) == (i-1)*kept/len(files) {
			err = os.Remove(files[i])
		}
	}
	return err
}
