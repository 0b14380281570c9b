package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// measureBoolector starts a solver for each query, since Debian's Boolector takes only one.
func (s *settings) measureBoolector(programs []*program) error {
	files, err := s.dumpQueries(programs, filepath.Join(s.work, "queries"))
	if err != nil {
		return err
	}
	commands := [][]string{{s.colorgo, "solve"}, {"boolector", "--smt2", "--no-fork"}}
	var usable []string
	for _, file := range files {
		if ok, err := rewriteWithLet(file); err != nil {
			return err
		} else if ok {
			usable = append(usable, file)
		}
	}
	files = usable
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

var definition = regexp.MustCompile(`^\(define-fun (\w+) \(\) (?:Bool|\(_ BitVec \d+\)) (.*)\)$`)

// rewriteWithLet makes a dumped query one assertion, since that Boolector has no define-fun.
// It reports false for one that reads a table, which is a function.
func rewriteWithLet(file string) (bool, error) {
	text, err := os.ReadFile(file)
	if err != nil || bytes.Contains(text, []byte("(define-fun table")) {
		return false, err
	}
	var declarations, bindings, conditions []string
	for line := range strings.SplitSeq(string(text), "\n") {
		if match := definition.FindStringSubmatch(line); match != nil {
			bindings = append(bindings, fmt.Sprintf("(let ((%s %s))", match[1], match[2]))
		} else if condition, ok := strings.CutPrefix(line, "(assert "); ok {
			conditions = append(conditions, strings.TrimSuffix(condition, ")"))
		} else if strings.HasPrefix(line, "(declare-") {
			declarations = append(declarations, line)
		}
	}
	return true, os.WriteFile(file, fmt.Appendf(nil, "(set-logic QF_BV)\n%s\n(assert %s (and true true %s)%s)\n(check-sat)\n(exit)\n", strings.Join(declarations, "\n"),
		strings.Join(bindings, "\n"), strings.Join(conditions, " "), strings.Repeat(")", len(bindings))), 0o666)
}
