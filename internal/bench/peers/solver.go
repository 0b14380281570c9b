package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/colorgo/colorgo/internal/bench/solverbench"
)

const queryLimit = 100 * time.Millisecond

// measureSolver replays the queries of a short search of each program.
func (s *settings) measureSolver(programs []*program) error {
	folder := filepath.Join(s.work, "queries")
	if _, err := s.dumpQueries(programs, folder); err != nil {
		return err
	}
	reports, err := each(s.cores, s.runs, func(int) (report solverbench.Report, err error) {
		command := exec.Command(s.colorgo, "bench", folder, "--solver", "auto,layers:z3,z3,cvc5", "--distinct", "--timeout", queryLimit.String(), "--format", "json")
		text, err := command.Output()
		if err != nil {
			return report, fmt.Errorf("colorgo bench: %w\n%s", err, text)
		}
		return report, json.Unmarshal(text, &report)
	})
	if err != nil {
		return err
	}
	fmt.Printf("\n| solver | decided, of %d | median, µs | p95, µs | total, s | total against `auto` |\n| --- | ---: | ---: | ---: | ---: | ---: |\n", reports[0].Queries)
	for i, first := range reports[0].Solvers {
		var decided, medians, p95s, totals, ratios []float64
		for _, report := range reports {
			r := report.Solvers[i]
			decided, totals = append(decided, float64(r.Decided)), append(totals, r.Total.Seconds())
			medians, p95s = append(medians, r.Median.Seconds()*1e6), append(p95s, r.P95.Seconds()*1e6)
			ratios = append(ratios, r.Total.Seconds()/report.Solvers[0].Total.Seconds())
		}
		fmt.Printf("| `%s` | %s | %s | %s | %s | %s |\n", first.Solver, spread(decided, 0), spread(medians, 0), spread(p95s, 0), spread(totals, 1), spread(ratios, 1))
	}
	return nil
}

// dumpQueries keeps an evenly spaced sample of each program's queries, so that each counts about the same.
func (s *settings) dumpQueries(programs []*program, folder string) (kept []string, err error) {
	const perProgram = 200
	if err := s.chooseTargets(programs); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(folder); err != nil {
		return nil, err
	}
	for _, p := range programs {
		binary, _, _ := s.build(p, s.ours()) // chooseTargets has seen its error
		own := filepath.Join(folder, p.name)
		flags := append(startFlags(p, 0), "--no-mutation", "--max-executions", "700", "--dump-queries", own)
		for _, target := range p.targets {
			flags = append(flags, "--target", target)
		}
		if _, err := s.reach(binary, p.args, flags...); err != nil {
			return nil, err
		}
		var files []string
		err := filepath.WalkDir(own, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".smt2" {
				files = append(files, path)
			}
			return err
		})
		for i := 0; i < len(files) && err == nil; i++ {
			if i*perProgram/len(files) == (i+1)*perProgram/len(files) {
				err = os.Remove(files[i])
			} else {
				kept = append(kept, files[i])
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return kept, nil
}
