package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// A fuzzer is a peer. Its campaign leaves a corpus in a folder.
type fuzzer struct {
	tools    toolchain
	corpus   string // below that folder
	campaign func(p *program, binary, out string, limit time.Duration) error
}

var (
	afl       = fuzzer{aflCmpLog, "default/queue", runAFL}
	libfuzzer = fuzzer{libFuzzer, "corpus", runLibFuzzer}
)

// fuzz runs one campaign, unless the work folder holds it, and returns its corpus.
func (s *settings) fuzz(f fuzzer, p *program, run int) (string, error) {
	out := filepath.Join(s.work, "campaigns", fmt.Sprintf("%s-%s-%v-%d", f.tools.name, p.name, s.campaign, run))
	corpus, finished := filepath.Join(out, f.corpus), filepath.Join(out, "finished")
	if _, err := os.Stat(finished); err == nil {
		return corpus, nil
	}
	binary, _, err := s.build(p, f.tools)
	if err != nil {
		return "", err
	}
	if err := os.RemoveAll(out); err != nil {
		return "", err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return "", err
	}
	if err := f.campaign(p, binary, out, s.campaign); err != nil {
		return "", err
	}
	return corpus, os.WriteFile(finished, nil, 0o666)
}

// runFuzzers fills the work folder with the campaigns that other parts need.
func (s *settings) runFuzzers(programs []*program) error {
	if err := s.fuzzAll(afl, programs); err != nil {
		return err
	}
	return s.fuzzAll(libfuzzer, slices.DeleteFunc(withSamples(programs), func(p *program) bool { return !p.harness }))
}

func (s *settings) fuzzAll(f fuzzer, programs []*program) error {
	if err := s.buildAll(programs, f.tools); err != nil {
		return err
	}
	_, err := repeated(s, len(programs), func(i, run int) (string, error) { return s.fuzz(f, programs[i], run) })
	return err
}

func runAFL(p *program, binary, out string, limit time.Duration) error {
	// Debian's 4.04c silently does without CmpLog unless that binary has both roles.
	args := []string{"-i", p.seeds(), "-o", out, "-V", strconv.Itoa(int(limit.Seconds())), "-m", "1024", "-c", binary, "--", binary}
	if !p.harness { // with no arguments, a harness runs in persistent mode
		args = append(args, p.args...)
	}
	command := exec.Command("afl-fuzz", args...)
	command.Env = append(os.Environ(), "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1", "AFL_SKIP_CPUFREQ=1", "AFL_NO_AFFINITY=1", "AFL_NO_UI=1")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("afl-fuzz on %s: %w\n%s", p.name, err, output[max(0, len(output)-2000):])
	}
	return nil
}

// runLibFuzzer starts it again after each crash or hang, at which it stops.
func runLibFuzzer(p *program, binary, out string, limit time.Duration) error {
	if err := os.Mkdir(filepath.Join(out, "corpus"), 0o777); err != nil {
		return err
	}
	deadline := time.Now().Add(limit)
	ctx, cancel := context.WithDeadline(context.Background(), deadline.Add(2*time.Second)) // it may hang in a signal handler
	defer cancel()
	for time.Until(deadline) >= time.Second/2 {
		left := fmt.Sprintf("-max_total_time=%.0f", max(1, time.Until(deadline).Seconds()))
		command := exec.CommandContext(ctx, binary, "-use_value_profile=1", "-timeout=1", left, "corpus", p.seeds())
		command.Dir = out
		if err := command.Run(); command.ProcessState == nil {
			return err
		}
	}
	return nil
}
