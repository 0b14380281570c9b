package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/search/move"
)

// measureMoves switches off each move in turn, on the programs where it finds a part of the corpus.
func (s *settings) measureMoves(programs []*program) error {
	programs = withSamples(tunedOnly(programs))
	if err := s.buildAll(programs, s.ours()); err != nil {
		return err
	}
	whole, err := repeated(s, len(programs), func(i, run int) (searched, error) { return s.cover(programs[i], s.ablation, run) })
	if err != nil {
		return err
	}
	header := "\n| without |"
	for _, p := range programs {
		header += " " + p.name + " |"
	}
	fmt.Printf("%s\n| --- |%s\n| nothing |", header, strings.Repeat(" ---: |", len(programs)))
	for _, runs := range whole {
		fmt.Printf(" %s |", spread(sharesOf(runs), 0))
	}
	fmt.Println()
	var idle []string
	for _, name := range move.Names(move.Hybrid) {
		if !slices.ContainsFunc(whole, func(runs []searched) bool { return hasPart(runs, name) }) {
			idle = append(idle, name)
			continue
		}
		without, err := repeated(s, len(programs), func(i, run int) (searched, error) {
			if !hasPart(whole[i], name) {
				return searched{}, nil
			}
			return s.cover(programs[i], s.ablation, run, "--no-move", name)
		})
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` |", name)
		for i, runs := range without {
			if !hasPart(whole[i], name) {
				runs = nil
			}
			fmt.Printf(" %s |", spread(sharesOf(runs), 0))
		}
		fmt.Println()
	}
	fmt.Printf("\nThese have no such part: %s.\n", strings.Join(idle, ", "))
	return nil
}

func sharesOf(runs []searched) (shares []float64) {
	for _, run := range runs {
		shares = append(shares, run.share)
	}
	return shares
}

// hasPart reports whether a move makes at least a twentieth of the inputs that are run or kept.
func hasPart(runs []searched, name string) bool {
	const fraction = 20
	var proposed, kept, allProposed, allKept int64
	for _, run := range runs {
		for _, m := range run.totals.Moves {
			if allProposed, allKept = allProposed+m.Proposed, allKept+m.Kept; m.Name == name {
				proposed, kept = proposed+m.Proposed, kept+m.Kept
			}
		}
	}
	return fraction*proposed > allProposed || fraction*kept > allKept
}

// measureStrategies compares whole searches on single lines. The limit is short, since the weaker ones miss many.
func (s *settings) measureStrategies(programs []*program) error {
	const limit = time.Second
	programs = slices.DeleteFunc(slices.Clone(programs), func(p *program) bool { return !p.listsTargets })
	if err := s.buildAll(programs, s.ours()); err != nil || len(programs) == 0 {
		return err
	}
	fmt.Println("\n| search | lines | reached | median time against the default |\n| --- | ---: | ---: | ---: |")
	var baseline times
	for _, flag := range []string{"--strategy=hybrid", "--no-mutation", "--no-early-stop", "--strategy=fdfs", "--strategy=dfs"} {
		var all times
		for _, p := range programs {
			own, err := s.reachEach(p, flag, "--timeout", limit.String())
			if err != nil {
				return err
			}
			all = append(all, own...)
		}
		if baseline == nil {
			baseline = all
		}
		fmt.Printf("| `%s` | %d | %s | %s |\n", flag, len(all), spread(all.reached(), 0), spread(all.against(baseline), 2))
	}
	return nil
}
