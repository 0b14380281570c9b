// Command peers measures colorgo's search and solvers against other tools and against their own
// ablations, and prints the tables of docs/benchmarks.md.
//
// The programs are built from Debian's packages by the recipes in testdata. Run it from the
// repository's root, after make.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type settings struct {
	colorgo, recipes, cases, work, plot string
	runs, cores                         int
	// limit is for one line, campaign for a whole program, and ablation for the same with a move switched off.
	limit, campaign, ablation time.Duration
}

func main() {
	var s settings
	flag.StringVar(&s.colorgo, "colorgo", "bin/colorgo", "the binary to measure")
	flag.StringVar(&s.recipes, "recipes", "internal/bench/peers/testdata", "a folder of programs")
	flag.StringVar(&s.cases, "cases", "cmd/testdata/cases", "a folder of folders of small programs")
	flag.StringVar(&s.work, "work", "", "keep builds and the fuzzers' campaigns in this folder, and reuse them")
	flag.StringVar(&s.plot, "plot", "", "write a plot of targets reached over time to this SVG file")
	flag.IntVar(&s.runs, "runs", 3, "runs of each tool")
	flag.IntVar(&s.cores, "cores", 1, "runs at a time, each on a core of its own")
	flag.DurationVar(&s.limit, "timeout", 10*time.Second, "colorgo's time for each line")
	flag.DurationVar(&s.campaign, "campaign", time.Minute, "each tool's time for a whole program")
	flag.DurationVar(&s.ablation, "ablation", 4*time.Second, "the time for a whole program in an ablation")
	only := flag.String("programs", "", "comma-separated programs (default: all)")
	parts := flag.String("parts", "scale,depth,reach,moves,cases,strategies,solver,boolector,jobs,start", "comma-separated parts to run")
	flag.Parse()
	log.SetFlags(0)
	if err := s.measure(split(*only), split(*parts)); err != nil {
		log.Fatal(err)
	}
}

func split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func (s *settings) measure(only, parts []string) (err error) {
	if s.runs < 1 || s.cores < 1 {
		return fmt.Errorf("-runs is %d and -cores %d, and each must be at least 1", s.runs, s.cores)
	}
	if s.work == "" {
		if s.work, err = os.MkdirTemp("", "colorgo-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(s.work)
	}
	for _, path := range []*string{&s.colorgo, &s.recipes, &s.work} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(s.work, 0o777); err != nil {
		return err
	}
	programs, err := s.readPrograms(only)
	if err != nil {
		return err
	}
	measures := map[string]func([]*program) error{
		"fuzzers": s.runFuzzers, "depth": s.measureDepth, "reach": s.measureReach, "moves": s.measureMoves, "strategies": s.measureStrategies,
		"cases": s.measureCases, "solver": s.measureSolver,
		"boolector": s.measureBoolector, "jobs": s.measureJobs, "start": s.measureStart, "scale": s.measureScale,
	}
	for _, part := range parts {
		if measures[part] == nil {
			return fmt.Errorf("there is no part named %s", part)
		}
		if err := measures[part](programs); err != nil {
			return err
		}
	}
	return nil
}
