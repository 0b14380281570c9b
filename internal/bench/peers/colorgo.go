package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/colorgo/colorgo/internal/report"
)

// never is the time of a target that was missed.
const never = time.Duration(math.MaxInt64)

// searched is one whole run of colorgo.
type searched struct {
	whole     time.Duration // from process start to exit
	took      time.Duration // the same, or never
	peakKiB   int64
	totals    report.Totals
	explained int     // the misses that have a cause
	share     float64 // of the wanted lines, after cover
}

// search runs a command with one job, unless its flags say otherwise.
func (s *settings) search(verb, out, binary string, args, flags []string) (searched, error) {
	common := []string{verb, "--out", out, "--jobs", "1", "--timeout", s.limit.String()}
	began := time.Now()
	command := exec.Command(s.colorgo, slices.Concat(common, flags, []string{"--", binary}, args)...)
	output, runErr := command.CombinedOutput()
	result := searched{whole: time.Since(began)}
	var outcome report.Report
	text, _ := os.ReadFile(filepath.Join(out, "report.json"))
	if err := json.Unmarshal(text, &outcome); err != nil {
		return result, fmt.Errorf("colorgo %s %v: %w\n%s", verb, flags, runErr, output)
	}
	result.took, result.peakKiB = result.whole, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if result.totals = outcome.Totals; runErr != nil {
		result.took = never
	}
	for _, t := range outcome.Targets {
		if t.Blocked != nil && t.Blocked.Cause != report.Unknown {
			result.explained++
		}
	}
	return result, nil
}

func (s *settings) reach(binary string, args []string, flags ...string) (searched, error) {
	out, err := os.MkdirTemp(s.work, "out")
	if err != nil {
		return searched{}, err
	}
	defer os.RemoveAll(out)
	return s.search("reach", out, binary, args, flags)
}

// cover is told nothing of the samples, as the fuzzers are.
func (s *settings) cover(p *program, limit time.Duration, run int, flags ...string) (searched, error) {
	binary, _, err := s.build(p, s.ours())
	if err != nil {
		return searched{}, err
	}
	out, err := os.MkdirTemp(s.work, "out")
	if err != nil {
		return searched{}, err
	}
	defer os.RemoveAll(out)
	result, err := s.search("cover", out, binary, p.args, slices.Concat(startFlags(p, run), []string{"--timeout", limit.String()}, flags))
	if err == nil {
		result.share, err = s.share(p, filepath.Join(out, "corpus"))
	}
	return result, err
}

func startFlags(p *program, run int) []string {
	return []string{"--seeds", p.seeds(), "--random-seed", strconv.Itoa(run + 1)}
}
