// Command peers measures how soon colorgo reaches lines of real programs, against AFL++ with
// CmpLog and against its own ablations, and prints each figure as a ratio from the same run.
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
	"slices"
	"strings"
	"time"
)

type settings struct {
	colorgo, recipes, work, plot string
	runs                         int
	limit, aflLimit              time.Duration
}

func main() {
	var s settings
	flag.StringVar(&s.colorgo, "colorgo", "bin/colorgo", "the binary to measure")
	flag.StringVar(&s.recipes, "recipes", "internal/bench/peers/testdata", "a folder of programs")
	flag.StringVar(&s.work, "work", "", "keep builds in this folder, and reuse them")
	flag.StringVar(&s.plot, "plot", "", "write a plot of targets reached over time to this SVG file")
	flag.IntVar(&s.runs, "runs", 3, "runs of each tool; the median counts")
	flag.DurationVar(&s.limit, "timeout", 10*time.Second, "colorgo's time for each target")
	flag.DurationVar(&s.aflLimit, "afl-timeout", time.Minute, "AFL++'s time for each program")
	only := flag.String("programs", "", "comma-separated programs (default: all)")
	parts := flag.String("parts", "start,reach,ablations,solver,jobs,scale", "comma-separated parts to run")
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
	programs, err := s.readPrograms(only)
	if err != nil {
		return err
	}
	measures := map[string]func([]*program) error{
		"start": s.measureStart, "reach": s.measureReach, "ablations": s.measureAblations, "solver": s.measureSolver,
		"jobs": s.measureJobs, "scale": s.measureScale,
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

// median returns the middle value, or the lower of the two.
func median[T time.Duration | float64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}
