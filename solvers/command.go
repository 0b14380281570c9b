package solvers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// startAllowance is added to the time that an outside solver gets for a budget.
	startAllowance = 100 * time.Millisecond
	// mostStartDoublings bounds how far that grows for one that is slow to start.
	mostStartDoublings = 5
)

// findCommand splits a command line at spaces and checks that the program exists.
func findCommand(line, example string) ([]string, error) {
	command := strings.Fields(line)
	if len(command) == 0 {
		return nil, fmt.Errorf("name a command, as in %q", example)
	}
	_, err := exec.LookPath(command[0])
	if !errors.Is(err, exec.ErrNotFound) {
		return command, err
	}
	advice := "install it, or give its full path"
	switch name := filepath.Base(command[0]); name {
	case "z3", "cvc5", "cadical", "picosat", "boolector":
		advice = "on Debian or Ubuntu, run: sudo apt-get install " + name
	}
	return nil, fmt.Errorf("%s is not on PATH; %s", command[0], advice)
}

// starter learns how long a command needs to start. Were it always stopped sooner, a slow
// solver would never answer, and a broken one would seem only to run out of time.
type starter struct {
	doublings int
	heard     bool // it has answered or failed once
}

// withBudget gives a solver that cannot count its work a deadline in place of a budget.
func (s *starter) withBudget(ctx context.Context, budget Budget, isRunning bool) (context.Context, context.CancelFunc) {
	if budget <= 0 {
		return context.WithCancel(ctx)
	}
	allowance := startAllowance
	if !isRunning {
		allowance <<= s.doublings
	}
	return context.WithTimeout(ctx, allowance+budget.duration())
}

func (s *starter) timedOut() {
	if !s.heard {
		s.doublings = min(s.doublings+1, mostStartDoublings)
	}
}

// kill ends a process and, where /proc lists them, its descendants: a script's solver would go on without it.
func kill(process *os.Process) {
	var children []string
	if process.Signal(syscall.Signal(0)) == nil { // or its id may be another's by now
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", process.Pid))
		for _, list := range lists {
			ids, _ := os.ReadFile(list)
			children = append(children, strings.Fields(string(ids))...)
		}
	}
	_ = process.Kill()
	for _, child := range children {
		if id, err := strconv.Atoi(child); err == nil {
			if descendant, err := os.FindProcess(id); err == nil {
				kill(descendant)
				_ = descendant.Release()
			}
		}
	}
}

func workSince(start time.Time) Budget { return Budget(time.Since(start) / unitTime) }

// tail keeps the last line or so that a process wrote.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 300
	t.text = append(t.text, p[max(0, len(p)-kept):]...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}

// explain adds the process's last words to err.
func (t *tail) explain(err error) error {
	if words := strings.Join(strings.Fields(string(t.text)), " "); words != "" {
		return fmt.Errorf("%w (it said: %s)", err, words)
	}
	return err
}
