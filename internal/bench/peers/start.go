package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

const (
	startRepeats = 101
	magicSource  = "cmd/testdata/cases/core/magic.c"
	magicTarget  = "magic.c:11"
)

// measureStart times the fixed costs of a search, in plain runs of the program.
func (s *settings) measureStart(programs []*program) error {
	fmt.Println("\n| fixed cost | time | in plain runs |\n| --- | ---: | ---: |")
	if err := s.measureMagic(); err != nil {
		return err
	}
	if i := slices.IndexFunc(programs, func(p *program) bool { return p.name == "readelf" }); i >= 0 {
		return s.measureColouring(programs[i])
	}
	return nil
}

// compare prints the median time of work beside that of a plain run. The two take turns.
func compare(what string, work func() (time.Duration, error), plainCommand ...string) error {
	var ours, theirs []time.Duration
	for range startRepeats {
		took, err := work()
		if err != nil {
			return err
		}
		command, began := exec.Command(plainCommand[0], plainCommand[1:]...), time.Now()
		if err := command.Run(); command.ProcessState == nil {
			return err
		}
		ours, theirs = append(ours, took), append(theirs, time.Since(began))
	}
	fmt.Printf("| %s | %.1f ms | %.1f |\n", what, median(ours).Seconds()*1000, median(ours).Seconds()/median(theirs).Seconds())
	return nil
}

func (s *settings) measureMagic() error {
	seed := filepath.Join(s.work, "magic-seed")
	if err := os.WriteFile(seed, []byte("AAAA"), 0o666); err != nil {
		return err
	}
	binary := func(tools toolchain) string { return filepath.Join(s.work, "magic-"+tools.name) }
	for _, tools := range []toolchain{s.ours(), plain} {
		if output, err := exec.Command(tools.cc, "-O2", "-g", magicSource, "-o", binary(tools)).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", tools.cc, err, output)
		}
	}
	return compare("the whole of `colorgo reach` on one comparison", func() (time.Duration, error) {
		result, err := s.reach(binary(s.ours()), nil, "--target", magicTarget, "--seeds", seed)
		return result.took, err
	}, binary(plain))
}

func (s *settings) measureColouring(p *program) error {
	binary, _, err := s.build(p, s.ours())
	if err != nil {
		return err
	}
	native, _, err := s.build(p, plain)
	if err != nil {
		return err
	}
	seeds, _ := filepath.Glob(filepath.Join(p.seeds(), "*"))
	return compare("loading and colouring "+p.name, func() (time.Duration, error) {
		began := time.Now()
		code, err := graph.Read(binary)
		if err != nil {
			return 0, err
		}
		line, err := target.NewFinder(code).Line(p.targets[len(p.targets)-1])
		if err != nil {
			return 0, err
		}
		cfg, block := distance.NewCFG(code), code.BlockOfProbe(line.Place().Probes[0])
		cfg.NewProver().Prove(line.Place().Probes)
		cfg.MayReach([]int32{block})
		distance.NewColourer(cfg).Colour(new(distance.Table), []distance.Source{{Block: block}}, distance.Far-1)
		return time.Since(began), nil
	}, slices.Concat([]string{native}, p.args[:len(p.args)-1], seeds[:1])...)
}
