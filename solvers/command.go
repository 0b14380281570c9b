package solvers

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// startAllowance is added to the time that an outside solver gets for a budget.
const startAllowance = 100 * time.Millisecond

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

// withBudget gives a solver that cannot count its work a deadline in place of a budget.
func withBudget(ctx context.Context, budget Budget) (context.Context, context.CancelFunc) {
	if budget <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, startAllowance+budget.duration())
}

func workSince(start time.Time) Budget { return Budget(time.Since(start) / unitTime) }

// tail keeps the last line or so that a process wrote to stderr.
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
