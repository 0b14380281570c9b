package differential

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/reachability"
	"github.com/colorgo/colorgo/internal/target"
)

// A pair is a program as clang and as colorgo build it.
type pair struct {
	*testing.T
	plain  string
	config executor.Config
	prover *reachability.Prover
	// forked shows each run's output, and restored runs as a search does.
	forked, restored *executor.Executor
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newPair(t *testing.T, plain, instrumented string, args ...string) *pair {
	program, err := graph.Read(instrumented)
	must(t, err)
	p := &pair{T: t, plain: plain, prover: reachability.New(program).NewProver()}
	p.config = executor.Config{Program: instrumented, Args: args, Graph: program, TimeLimit: time.Minute}
	p.restored = p.start()
	p.config.ForkEachRun, p.config.Stdout = true, filepath.Join(t.TempDir(), "stdout")
	must(t, os.WriteFile(p.config.Stdout, nil, 0o600))
	p.forked = p.start()
	return p
}

func (p *pair) start() *executor.Executor {
	e, err := executor.Start(p.config)
	must(p.T, err)
	p.Cleanup(e.Close)
	e.Aim(nil, slices.Repeat([]bool{true}, len(p.config.Graph.Funcs)), nil)
	return e
}

// wantOutput checks the last forked run against clang's build. Output may hold the name of the input or the program.
func (p *pair) wantOutput(what string, got executor.Result, want *executor.Replayed, names ...string) {
	p.Helper()
	output, err := os.ReadFile(p.config.Stdout)
	must(p.T, err, os.Truncate(p.config.Stdout, 0))
	named := slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(want.Stdout, []byte(name)) })
	cut := bytes.Contains(want.Stdout, []byte(" bytes left out]\n"))
	if got.Outcome != want.Outcome || got.Status != want.Status || !named && !cut && !bytes.Equal(output, want.Stdout) {
		p.Errorf("%s: %v with %d and %.200q; clang's build %v with %d and %.200q", what, got.Outcome, got.Status, output, want.Outcome, want.Status, want.Stdout)
	}
}

type lineSet map[graph.Line]bool

func (p *pair) linesOfProbes(probes []int32) lineSet {
	lines := lineSet{}
	for _, probe := range probes {
		lines[p.config.Graph.Lines[probe]] = true
	}
	return lines
}

func (p *pair) wantWithin(some, all lineSet, complaint string) {
	p.Helper()
	var extra []string
	for line := range some {
		if !all[line] && p.isOwn(line) {
			extra = append(extra, p.config.Graph.Place(line))
		}
	}
	if slices.Sort(extra); len(extra) > 0 {
		p.Errorf("%s: %d lines, such as %v", complaint, len(extra), extra[:min(len(extra), 8)])
	}
}

// isSteady reports whether lean runs of an input agree. They do not if the program takes a random seed from the clock.
func (p *pair) isSteady(input []byte) bool {
	const runs = 16
	var first []executor.BlockCount
	for i := range runs {
		_, err := p.forked.Run(input, executor.Lean)
		must(p.T, err, os.Truncate(p.config.Stdout, 0))
		if counts := p.countsOf(p.forked); i == 0 {
			first = counts
		} else if !slices.Equal(counts, first) {
			return false
		}
		time.Sleep(time.Millisecond)
	}
	return true
}

// compare runs the input at path in every way.
func (p *pair) compare(path string) {
	name := filepath.Base(path)
	input, err := os.ReadFile(path)
	must(p.T, err)
	want, err := executor.Replay(p.plain, p.config.Args, path, time.Minute)
	must(p.T, err)

	steady := p.isSteady(input)
	if !steady {
		p.Logf("%s takes another path in each lean run, so its paths are not compared", name)
	}
	var probes []int32
	for _, e := range []*executor.Executor{p.forked, p.restored} {
		var counts []executor.BlockCount
		for _, mode := range []executor.Mode{executor.Lean, executor.Guided, executor.Traced} {
			what := fmt.Sprintf("%s, mode %d, forked %v", name, mode, e == p.forked)
			result, err := e.Run(input, mode)
			must(p.T, err)
			if e == p.forked {
				p.wantOutput(what, result, &want, path, p.plain)
			} else if result.Outcome != want.Outcome || result.Status != want.Status {
				p.Errorf("%s: %v with %d", what, result.Outcome, result.Status)
			}
			if mode == executor.Lean {
				counts = p.countsOf(e)
				continue
			} else if probes == nil {
				probes = e.ProbesHit()
			}
			if !steady {
				continue
			}
			if want.Outcome == executor.Exited && !slices.Equal(p.countsOf(e), counts) {
				p.Errorf("%s counts other blocks than a lean run", what)
			}
			p.wantWithin(p.linesOfProbes(e.ProbesHit()), p.linesOfProbes(probes), what+" runs more than a guided run")
			p.wantWithin(p.linesOfProbes(probes), p.linesOfProbes(e.ProbesHit()), what+" runs less than a guided run")
		}
	}
	if len(probes) == 0 {
		p.Fatalf("%s runs no line", name)
	}
	for _, probe := range probes {
		if p.prover.Prove([]int32{probe}).Unreachable {
			p.Errorf("%s runs %s, which is proved unreachable", name, p.config.Graph.Place(p.config.Graph.Lines[probe]))
		}
	}
	alone, err := p.forked.RunAlone(path, false)
	must(p.T, err)
	p.wantOutput(name+", alone", alone.Result, &want, p.plain)
	if want.Outcome == executor.Exited && steady {
		p.compareMarks(name, alone.Marked, p.linesOfProbes(probes))
	}
}

// isOwn leaves out the C++ library: a model calls the library's own copy of a function that lean bodies inline.
func (p *pair) isOwn(line graph.Line) bool {
	return line.File == graph.None || !target.IsSystemHeader(p.config.Graph.Files[line.File])
}

func (p *pair) countsOf(e *executor.Executor) []executor.BlockCount {
	return slices.DeleteFunc(slices.Clone(e.Covered()), func(c executor.BlockCount) bool { return !p.isOwn(p.config.Graph.LineOf(c.Block)) })
}

// compareMarks checks that marks show no line that did not run, and all that did but those after a tail call.
func (p *pair) compareMarks(name string, marked []int32, ran lineSet) {
	program := p.config.Graph
	marks, shown, doubtful := program.NewMarks(), lineSet{}, lineSet{}
	add := func(lines lineSet, blocks ...int32) {
		for _, block := range blocks {
			for _, line := range program.LinesOf(block) {
				lines[line] = true
			}
		}
	}
	for block := range marks.Implied(marked) {
		add(shown, block)
		add(doubtful, marks.TailAfter(block)...)
	}
	p.wantWithin(shown, ran, name+", alone, shows more than a guided run")
	maps.Copy(shown, doubtful)
	p.wantWithin(ran, shown, name+", alone, shows less than a guided run")
}
