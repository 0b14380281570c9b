package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// size is how much a search is given.
type size struct{ functions, targets, inputBytes int }

// measureScale compares the set-up of a search with that of one ten times as large.
func (s *settings) measureScale([]*program) error {
	fmt.Println("\n| ten times the | time | peak memory |\n| --- | ---: | ---: |")
	large := size{functions: 4000, targets: 1000, inputBytes: 1 << 20}
	for _, row := range []struct {
		name         string
		small, large size
	}{
		{"program", size{large.functions / 10, 1, 64}, size{large.functions, 1, 64}},
		{"targets", size{large.functions, large.targets / 10, 64}, size{large.functions, large.targets, 64}},
		{"input", size{large.functions / 10, 1, large.inputBytes / 10}, size{large.functions / 10, 1, large.inputBytes}},
	} {
		small, err := s.setUp(row.small)
		if err != nil {
			return err
		}
		large, err := s.setUp(row.large)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.1f (%.2f s) | %.1f (%d MiB) |\n", row.name, large.whole.Seconds()/small.whole.Seconds(), large.whole.Seconds(),
			float64(large.peakKiB)/float64(small.peakKiB), large.peakKiB>>10)
	}
	return nil
}

// setUp returns the median of searches that end after their first run.
func (s *settings) setUp(z size) (searched, error) {
	binary, err := s.buildLadder(z.functions)
	if err != nil {
		return searched{}, err
	}
	seed := filepath.Join(s.work, "ladder-seed")
	if err := os.WriteFile(seed, bytes.Repeat([]byte("a"), z.inputBytes), 0o666); err != nil {
		return searched{}, err
	}
	flags := []string{"--seeds", seed, "--max-executions", "1"}
	for i := range z.targets {
		flags = append(flags, "--target", fmt.Sprintf("%s.c:%d", filepath.Base(binary), ladderPrelude+2*(i*z.functions/z.targets+1)))
	}
	results := make([]searched, s.runs)
	for i := range results {
		if results[i], err = s.reach(binary, nil, flags...); err != nil {
			return searched{}, err
		}
	}
	slices.SortFunc(results, func(a, b searched) int { return int(a.whole - b.whole) })
	return results[(len(results)-1)/2], nil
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
