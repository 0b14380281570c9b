package main

import (
	"errors"
	"fmt"
	"time"
)

// measureDepth gives each tool the same time, and sees how much of what real files execute it finds.
func (s *settings) measureDepth(programs []*program) error {
	programs = withSamples(programs)
	if err := errors.Join(s.buildAll(programs, s.ours()), s.runFuzzers(programs)); err != nil {
		return err
	}
	type shares struct{ ours, afl, libfuzzer float64 }
	results, err := repeated(s, len(programs), func(i, run int) (result shares, err error) {
		p := programs[i]
		ours, err := s.cover(p, s.campaign, run)
		if result.ours = ours.share; err == nil {
			result.afl, err = s.fuzzerShare(afl, p, run)
		}
		if err == nil && p.harness {
			result.libfuzzer, err = s.fuzzerShare(libfuzzer, p, run)
		}
		return result, err
	})
	if err != nil {
		return err
	}
	fmt.Println("\n| program | lines | colorgo | AFL++ | libFuzzer |\n| --- | ---: | ---: | ---: | ---: |")
	for i, p := range programs {
		var ours, afl, libfuzzer []float64
		for _, result := range results[i] {
			if ours, afl = append(ours, result.ours), append(afl, result.afl); p.harness {
				libfuzzer = append(libfuzzer, result.libfuzzer)
			}
		}
		wanted, _ := p.wanted() // buildAll has seen its error
		fmt.Printf("| %s | %d | %s | %s | %s |\n", p.title(), len(wanted), spread(ours, 1), spread(afl, 1), spread(libfuzzer, 1))
	}
	return nil
}

func (s *settings) fuzzerShare(f fuzzer, p *program, run int) (float64, error) {
	corpus, err := s.fuzz(f, p, run)
	if err != nil {
		return 0, err
	}
	return s.share(p, corpus)
}

// measureJobs gives two jobs a little more than half of a campaign's time.
func (s *settings) measureJobs(programs []*program) error {
	programs = withSamples(tunedOnly(programs))
	if err := s.buildAll(programs, s.ours()); err != nil {
		return err
	}
	limit := (s.campaign * 35 / 60).Round(time.Second)
	fmt.Printf("\n| program | two jobs in %v | executions a second |\n| --- | ---: | ---: |\n", limit)
	for _, p := range programs {
		var shares, rates []float64
		for run := range s.runs {
			result, err := s.cover(p, limit, run, "--jobs", "2")
			if err != nil {
				return err
			}
			shares, rates = append(shares, result.share), append(rates, float64(result.totals.Executions)/result.totals.Seconds)
		}
		fmt.Printf("| %s | %s | %s |\n", p.name, spread(shares, 1), spread(rates, 0))
	}
	return nil
}
