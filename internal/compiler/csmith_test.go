package compiler

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

var (
	csmithPrograms = flag.Int("csmith", 0, "how many random programs to compare; see make csmith")
	colorgoPath    = flag.String("colorgo", "colorgo", "the colorgo that builds them")
)

// TestCsmith checks that random programs print the same checksum plain and
// instrumented, taking turns among the installed clangs and two levels.
func TestCsmith(t *testing.T) {
	if *csmithPrograms == 0 {
		t.Skip("run make csmith")
	}
	clangs := installedClangs(t)
	var compared atomic.Int64
	t.Cleanup(func() { t.Logf("%d programs agreed", compared.Load()) })
	for i := range *csmithPrograms {
		clang, level := clangs[i%len(clangs)], []string{"-O0", "-O2"}[i/len(clangs)%2]
		t.Run(fmt.Sprint(i, filepath.Base(clang), level), func(t *testing.T) {
			t.Parallel()
			// Some programs never end; the next seed of this test's own series replaces them.
			for seed := i + 1; !compareBuilds(t, seed, clang, level); {
				seed += *csmithPrograms
			}
			compared.Add(1)
		})
	}
}

func installedClangs(t *testing.T) []string {
	var clangs []string
	for version := oldestClang; version < 40 && os.Getenv("COLORGO_CLANG") == ""; version++ {
		if path, err := exec.LookPath("clang-" + strconv.Itoa(version)); err == nil {
			clangs = append(clangs, path)
		}
	}
	if clangs != nil {
		return clangs
	}
	clang, err := FindClang()
	if err != nil {
		t.Fatal(err)
	}
	return []string{clang}
}

// compareBuilds reports false if the plain program does not finish.
func compareBuilds(t *testing.T, seed int, clang, level string) bool {
	folder := t.TempDir()
	run := func(limit time.Duration, args ...string) (string, error) {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		defer cancel()
		command := exec.CommandContext(ctx, args[0], args[1:]...)
		command.Dir, command.Env = folder, append(os.Environ(), "COLORGO_CLANG="+clang)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	quietly := func(args ...string) {
		if output, err := run(5*time.Minute, args...); err != nil || output != "" {
			t.Fatalf("seed %d: %v: %v\n%s", seed, args, err, output)
		}
	}
	flags := []string{level, "-w", "-I/usr/include/csmith", "random.c", "-o"}
	quietly("csmith", "--seed", strconv.Itoa(seed), "--max-funcs", "4", "--max-block-depth", "3", "--output", "random.c")
	quietly(append(append([]string{clang}, flags...), "plain")...)
	want, err := run(time.Second, "./plain")
	if err != nil {
		return false
	}
	quietly(append(append([]string{*colorgoPath, "cc"}, flags...), "instrumented")...)
	if got, err := run(time.Minute, "./instrumented"); err != nil || got != want {
		t.Fatalf("seed %d: instrumented: %q, %v; plain: %q", seed, got, err, want)
	}
	return true
}
