package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// times holds, for each line, its time in each run.
type times [][]time.Duration

func (t times) ofRun(run int) (column []time.Duration) {
	for _, runs := range t {
		column = append(column, runs[run])
	}
	return column
}

func (t times) medians() (medians []time.Duration) {
	for _, runs := range t {
		medians = append(medians, median(runs))
	}
	return medians
}

func finished(times []time.Duration) []time.Duration {
	return slices.DeleteFunc(slices.Clone(times), func(t time.Duration) bool { return t == never })
}

// reached counts the lines of each run.
func (t times) reached() (counts []float64) {
	for run := range t[0] {
		counts = append(counts, float64(len(finished(t.ofRun(run)))))
	}
	return counts
}

// against returns, for each run, the median of t over base on the lines that both reach.
func (t times) against(base times) (medians []float64) {
	for run := range t[0] {
		var ratios []float64
		for i := range t {
			if t[i][run] != never && base[i][run] != never {
				ratios = append(ratios, float64(t[i][run])/float64(base[i][run]))
			}
		}
		if len(ratios) > 0 {
			medians = append(medians, median(ratios))
		}
	}
	return medians
}

// measureReach times single lines against AFL++.
func (s *settings) measureReach(programs []*program) error {
	if err := errors.Join(s.chooseTargets(programs), s.fuzzAll(afl, programs)); err != nil {
		return err
	}
	fmt.Println("\n| program | lines | colorgo reached | AFL++ reached | median speed-up | build time, against AFL++ |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: |")
	row := func(name string, ours, theirs times, build string) {
		if len(ours) > 0 {
			fmt.Printf("| %s | %d | %s | %s | %s | %s |\n", name, len(ours), spread(ours.reached(), 0), spread(theirs.reached(), 0), spread(theirs.against(ours), 1), build)
		}
	}
	allOurs, allTheirs := map[bool]times{}, map[bool]times{}
	var details bytes.Buffer
	for _, p := range programs {
		ours, ourErr := s.reachEach(p)
		theirs, theirErr := s.fuzzEach(p)
		_, ourBuild, _ := s.build(p, s.ours())
		_, theirBuild, _ := s.build(p, aflCmpLog)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		row(p.title(), ours, theirs, fmt.Sprintf("%.1f", ourBuild.Seconds()/theirBuild.Seconds()))
		for i, name := range p.targets {
			fmt.Fprintf(&details, "%-32s %10s %10s\n", name, seconds(median(ours[i])), seconds(median(theirs[i])))
		}
		allOurs[p.untuned], allTheirs[p.untuned] = append(allOurs[p.untuned], ours...), append(allTheirs[p.untuned], theirs...)
	}
	row("**all tuned**", allOurs[false], allTheirs[false], "")
	row("**all untuned**", allOurs[true], allTheirs[true], "")
	fmt.Printf("\n%-32s %10s %10s\n%s", "median seconds to reach", "colorgo", "AFL++", &details)
	if s.plot == "" {
		return nil
	}
	return writePlot(s.plot, append(allOurs[false], allOurs[true]...).medians(), append(allTheirs[false], allTheirs[true]...).medians())
}

func seconds(t time.Duration) string {
	if t == never {
		return "-"
	}
	return fmt.Sprintf("%.3f", t.Seconds())
}

// chooseTargets gives a program that lists no lines an even sample of the wanted ones that have code under clang too.
func (s *settings) chooseTargets(programs []*program) error {
	const count = 12
	if err := s.buildAll(programs, s.ours()); err != nil {
		return err
	}
	for _, p := range programs {
		if len(p.targets) > 0 {
			continue
		}
		_, code, err := s.graphOf(p)
		if err != nil {
			return err
		}
		finder := target.NewFinder(code)
		wanted, _ := p.wanted() // buildAll has seen its error
		places := slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(place string) bool {
			_, err := finder.Line(place)
			return err != nil
		})
		if len(places) < count {
			return fmt.Errorf("%s lists no targets, and its samples add only %d lines", p.name, len(places))
		}
		for i := range count {
			p.targets = append(p.targets, places[(2*i+1)*len(places)/(2*count)])
		}
	}
	return nil
}

func (s *settings) graphOf(p *program) (binary string, code *graph.Program, err error) {
	if binary, _, err = s.build(p, s.ours()); err == nil {
		code, err = graph.Read(binary)
	}
	return binary, code, err
}

// reachEach searches for each of a program's targets alone.
func (s *settings) reachEach(p *program, flags ...string) (times, error) {
	binary, _, err := s.build(p, s.ours())
	if err != nil {
		return nil, err
	}
	return repeated(s, len(p.targets), func(i, run int) (time.Duration, error) {
		result, err := s.reach(binary, p.args, slices.Concat(startFlags(p, run), []string{"--target", p.targets[i]}, flags)...)
		return result.took, err
	})
}

// fuzzEach returns AFL++'s times to a program's targets.
func (s *settings) fuzzEach(p *program) (times, error) {
	result := make(times, len(p.targets))
	for run := range s.runs {
		queue, err := s.fuzz(afl, p, run)
		if err != nil {
			return nil, err
		}
		first, err := s.firstToReach(p, queue)
		if err != nil {
			return nil, err
		}
		for i := range first {
			result[i] = append(result[i], first[i])
		}
	}
	return result, nil
}

var queueTime = regexp.MustCompile(`time:(\d+)`)

// firstToReach returns, for each target, when the first input that executes it joined a queue.
func (s *settings) firstToReach(p *program, queue string) ([]time.Duration, error) {
	binary, code, err := s.graphOf(p)
	if err != nil {
		return nil, err
	}
	finder := target.NewFinder(code)
	var probes [][]int32
	var blocks []int32
	for _, place := range p.targets {
		line, err := finder.Line(place)
		if err != nil {
			return nil, err
		}
		probes = append(probes, line.Place().Probes)
		for _, probe := range line.Place().Probes {
			blocks = append(blocks, code.BlockOfProbe(probe))
		}
	}
	runner, err := executor.Start(executor.Config{Program: binary, Args: p.args, Graph: code})
	if err != nil {
		return nil, err
	}
	defer runner.Close()
	runner.Aim(make([]uint8, len(code.Blocks)), distance.NewCFG(code).MayReach(blocks).Funcs, slices.Concat(probes...))
	first := slices.Repeat([]time.Duration{never}, len(probes))
	for _, entry := range filesIn(queue) {
		input, err := os.ReadFile(entry)
		if err != nil {
			return nil, err
		}
		if _, err := runner.Run(input, executor.Guided); err != nil {
			return nil, err
		}
		match := queueTime.FindStringSubmatch(filepath.Base(entry))
		if match == nil {
			return nil, fmt.Errorf("the name of %s has no time", entry)
		}
		milliseconds, _ := strconv.Atoi(match[1]) // they are digits
		for i := range probes {
			if slices.ContainsFunc(probes[i], runner.ProbeHit) {
				first[i] = min(first[i], time.Duration(milliseconds)*time.Millisecond)
			}
		}
	}
	return first, nil
}
