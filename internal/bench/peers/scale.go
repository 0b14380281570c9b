package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// size is how much a search is given.
type size struct{ functions, targets, seeds, inputBytes int }

// measureScale compares a search with one ten times as large. Each runs its seeds, traces one, and explains its misses.
// It should be the first part, since the peak memory of a child is at least that of this process.
func (s *settings) measureScale([]*program) error {
	fmt.Println("\n| ten times the | up to | time | peak memory | misses with a cause |\n| --- | ---: | ---: | ---: | ---: |")
	const functions, targets, seeds, inputBytes, short = 4000, 1000, 10000, 1 << 20, 64
	for _, row := range []struct {
		name         string
		most         int
		small, large size
	}{
		{"functions", functions, size{functions / 10, 1, 1, short}, size{functions, 1, 1, short}},
		{"targets", targets, size{functions, targets / 10, 1, short}, size{functions, targets, 1, short}},
		{"seeds", seeds, size{functions / 10, 1, seeds / 10, short}, size{functions / 10, 1, seeds, short}},
		{"bytes of input", inputBytes, size{functions / 10, 1, 1, inputBytes / 10}, size{functions / 10, 1, 1, inputBytes}},
	} {
		small, smallErr := s.searchLadder(row.small)
		large, largeErr := s.searchLadder(row.large)
		if err := errors.Join(smallErr, largeErr); err != nil {
			return err
		}
		var times, memories, explained []float64
		for run := range large {
			times = append(times, large[run].whole.Seconds()/small[run].whole.Seconds())
			memories = append(memories, float64(large[run].peakKiB)/float64(small[run].peakKiB))
			explained = append(explained, float64(large[run].explained))
		}
		fmt.Printf("| %s | %d | %s | %s | %s of %d |\n", row.name, row.most, spread(times, 1), spread(memories, 1), spread(explained, 0), row.large.targets)
	}
	return nil
}

func (s *settings) searchLadder(z size) ([]searched, error) {
	binary, err := s.buildLadder(z.functions)
	if err != nil {
		return nil, err
	}
	seeds, err := os.MkdirTemp(s.work, "seeds")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(seeds)
	for i := range z.seeds {
		seed := strconv.Itoa(i)
		if err := os.WriteFile(filepath.Join(seeds, seed), []byte(seed+strings.Repeat("a", z.inputBytes-len(seed))), 0o666); err != nil {
			return nil, err
		}
	}
	flags := []string{"--seeds", seeds, "--max-executions", "1"}
	for i := range z.targets {
		flags = append(flags, "--target", fmt.Sprintf("%s.c:%d", filepath.Base(binary), ladderPrelude+2*(i*z.functions/z.targets+1)))
	}
	return each(1, s.runs, func(int) (searched, error) { return s.reach(binary, nil, flags...) })
}

// ladderPrelude counts the lines before the first function of a ladder.
const ladderPrelude = 2

// buildLadder builds a program that looks at each byte of its input, then calls functions of two lines.
func (s *settings) buildLadder(functions int) (string, error) {
	binary := filepath.Join(s.work, "ladder"+strconv.Itoa(functions))
	var source, calls strings.Builder
	source.WriteString("#include <stdio.h>\nstatic unsigned char in[1 << 20]; volatile int sink;\n")
	for i := range functions {
		fmt.Fprintf(&source, "__attribute__((noinline)) void f%d(void) { if (in[%d] == 1 && in[%d] == 2)\nsink = %[1]d; }\n", i, i%31, 32+i%29)
		fmt.Fprintf(&calls, "f%d();\n", i)
	}
	fmt.Fprintf(&source, "int main(void) { for (size_t n = fread(in, 1, sizeof in, stdin); n--;) if (in[n] == 3) sink++;\n%s}\n", &calls)
	if old, _ := os.ReadFile(binary + ".c"); string(old) == source.String() {
		return binary, nil
	}
	if err := os.WriteFile(binary+".c", []byte(source.String()), 0o666); err != nil {
		return "", err
	}
	if output, err := exec.Command(s.ours().cc, "-O1", binary+".c", "-o", binary).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", binary, err, output)
	}
	return binary, nil
}
