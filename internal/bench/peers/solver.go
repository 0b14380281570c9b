package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/bench/solverbench"
)

const queryLimit = 100 * time.Millisecond

// measureSolver replays the queries of a short search of each program.
func (s *settings) measureSolver(programs []*program) error {
	folder := filepath.Join(s.work, "queries")
	files, err := s.dumpQueries(programs, folder)
	if err != nil {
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
	return s.measureProcesses(files)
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

// measureProcesses starts a solver for each query, since Debian's Boolector takes only one.
func (s *settings) measureProcesses(files []string) error {
	commands := [][]string{{s.colorgo, "solve"}, {"boolector", "--smt2", "--no-fork"}}
	type outcome struct {
		answers []string
		total   time.Duration
	}
	results, err := repeated(s, len(commands), func(i, _ int) (result outcome, err error) {
		for _, file := range files {
			ctx, cancel := context.WithTimeout(context.Background(), queryLimit)
			command, began := exec.CommandContext(ctx, commands[i][0], append(slices.Clone(commands[i][1:]), file)...), time.Now()
			text, err := command.Output() // a solver's exit code may be its answer
			if cancel(); command.ProcessState == nil {
				return result, err
			}
			answer, _, _ := strings.Cut(string(text), "\n")
			if answer != "sat" && answer != "unsat" {
				answer = ""
			}
			result.answers, result.total = append(result.answers, answer), result.total+time.Since(began)
		}
		return result, nil
	})
	if err != nil {
		return err
	}
	fmt.Printf("\n| a process for each query | decided, of %d | total, s |\n| --- | ---: | ---: |\n", len(files))
	for i, runs := range results {
		decided, totals := make([]float64, len(runs)), make([]float64, len(runs))
		for run, result := range runs {
			for k, answer := range result.answers {
				if ours := results[0][run].answers[k]; answer != "" && ours != "" && answer != ours {
					return fmt.Errorf("%s says %s of %s, and colorgo %s", commands[i][0], answer, files[k], ours)
				} else if answer != "" {
					decided[run]++
				}
			}
			totals[run] = result.total.Seconds()
		}
		fmt.Printf("| %s | %s | %s |\n", filepath.Base(commands[i][0]), spread(decided, 0), spread(totals, 1))
	}
	return nil
}
