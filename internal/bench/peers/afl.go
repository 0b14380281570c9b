package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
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

func (s *settings) measureReach(programs []*program) error {
	fmt.Println("\n| program | colorgo reached | AFL++ reached | median speed-up | executions a second, against AFL++ | build time, against AFL++ |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: |")
	var allOurs, allTheirs []time.Duration
	var details bytes.Buffer
	for _, p := range programs {
		ours, totals, err := s.reachEach(p, s.runs)
		if err != nil {
			return err
		}
		theirs, theirRate, err := s.fuzzEach(p)
		if err != nil {
			return err
		}
		_, ourBuild, _ := s.build(p, s.ours())
		_, theirBuild, _ := s.build(p, aflCmpLog)
		fmt.Printf("| %s | %d of %d | %d | %.0f | %.1f | %.1f (%.0f s) |\n", p.name, reached(ours), len(ours), reached(theirs),
			median(speedUps(ours, theirs)), float64(totals.Executions)/totals.Seconds/theirRate, ourBuild.Seconds()/theirBuild.Seconds(), ourBuild.Seconds())
		for i, name := range p.targets {
			fmt.Fprintf(&details, "%-24s %10s %10s\n", name, seconds(ours[i]), seconds(theirs[i]))
		}
		allOurs, allTheirs = append(allOurs, ours...), append(allTheirs, theirs...)
	}
	fmt.Printf("| all | %d of %d | %d | %.0f | | |\n\n", reached(allOurs), len(allOurs), reached(allTheirs), median(speedUps(allOurs, allTheirs)))
	fmt.Printf("%-24s %10s %10s\n%s", "seconds to reach", "colorgo", "AFL++", &details)
	if s.plot == "" {
		return nil
	}
	return writePlot(s.plot, allOurs, allTheirs)
}

func seconds(t time.Duration) string {
	if t == never {
		return "-"
	}
	return fmt.Sprintf("%.3f", t.Seconds())
}

// fuzzEach returns AFL++'s median time to each of a program's targets, and its executions a second.
func (s *settings) fuzzEach(p *program) (times []time.Duration, rate float64, err error) {
	byTarget := make([][]time.Duration, len(p.targets))
	var rates []float64
	for run := range s.runs {
		out, err := s.fuzz(p, run)
		if err != nil {
			return nil, 0, err
		}
		first, err := s.firstToReach(p, filepath.Join(out, "queue"))
		if err != nil {
			return nil, 0, err
		}
		for i := range first {
			byTarget[i] = append(byTarget[i], first[i])
		}
		stats, err := os.ReadFile(filepath.Join(out, "fuzzer_stats"))
		if err != nil {
			return nil, 0, err
		}
		rates = append(rates, float64(numberAfter(`execs_done\s*: `, string(stats)))/s.aflLimit.Seconds())
	}
	for _, took := range byTarget {
		times = append(times, median(took))
	}
	return times, median(rates), nil
}

func numberAfter(pattern, text string) (number int) {
	if match := regexp.MustCompile(pattern + `(\d+)`).FindStringSubmatch(text); match != nil {
		number, _ = strconv.Atoi(match[1])
	}
	return number
}

// fuzz runs one campaign, unless the work folder holds it, and returns its folder.
func (s *settings) fuzz(p *program, run int) (string, error) {
	out := filepath.Join(s.work, "campaigns", fmt.Sprintf("%s-%v-%d", p.name, s.aflLimit, run))
	finished := filepath.Join(out, "finished")
	if _, err := os.Stat(finished); err == nil {
		return filepath.Join(out, "default"), nil
	}
	binary, _, err := s.build(p, aflCmpLog)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return "", err
	}
	// Debian's 4.04c silently does without CmpLog unless that binary has both roles.
	args := []string{"-i", p.seeds(), "-o", out, "-V", strconv.Itoa(int(s.aflLimit.Seconds())), "-m", "1024", "-c", binary, "--", binary}
	if !p.harness { // with no arguments, a harness runs in persistent mode
		args = append(args, p.args...)
	}
	command := exec.Command("afl-fuzz", args...)
	command.Env = append(os.Environ(), "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1", "AFL_SKIP_CPUFREQ=1", "AFL_NO_AFFINITY=1", "AFL_NO_UI=1")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("afl-fuzz on %s: %w\n%s", p.name, err, output[max(0, len(output)-2000):])
	}
	return filepath.Join(out, "default"), os.WriteFile(finished, nil, 0o666)
}

// firstToReach returns, for each target, when the first input that executes it joined a queue.
func (s *settings) firstToReach(p *program, queue string) ([]time.Duration, error) {
	binary, _, err := s.build(p, s.ours())
	if err != nil {
		return nil, err
	}
	code, err := graph.Read(binary)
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
	entries, _ := filepath.Glob(filepath.Join(queue, "id:*"))
	first := slices.Repeat([]time.Duration{never}, len(probes))
	for _, entry := range entries {
		input, err := os.ReadFile(entry)
		if err != nil {
			return nil, err
		}
		if _, err := runner.Run(input, executor.Guided); err != nil {
			return nil, err
		}
		for i := range probes {
			if slices.ContainsFunc(probes[i], runner.ProbeHit) {
				first[i] = min(first[i], time.Duration(numberAfter("time:", filepath.Base(entry)))*time.Millisecond)
			}
		}
	}
	return first, nil
}
