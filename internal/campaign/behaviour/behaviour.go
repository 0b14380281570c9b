// Package behaviour tells how any build of a program acts on an input, in a form that two builds can share.
package behaviour

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

// Behaviour is what a user sees of one run, less the names of the program and of the input.
type Behaviour struct {
	Outcome executor.Outcome
	// Ending says how it ended, as in "exits with 1".
	Ending, Stdout, Stderr string
}

// Observe runs a program on the input at a path.
func Observe(config executor.Config, input string) (Behaviour, error) {
	run, err := executor.ReplayWith(config, input)
	if err != nil {
		return Behaviour{}, err
	}
	names := strings.NewReplacer(config.Program, "")
	if whole, err := filepath.Abs(input); err == nil && strings.Contains(strings.Join(config.Args, " "), "@@") {
		names = strings.NewReplacer(whole, "@@", input, "@@", config.Program, "")
	}
	// A program's messages often begin with its own name.
	anonymous := func(output []byte) string {
		lines := strings.Split(names.Replace(string(output)), "\n")
		for i := range lines {
			lines[i] = strings.TrimPrefix(strings.TrimPrefix(lines[i], filepath.Base(config.Program)+":"), ":")
		}
		return strings.Join(lines, "\n")
	}
	switch run.Outcome {
	case executor.Crashed:
		return Behaviour{Outcome: run.Outcome, Ending: fmt.Sprintf("crashes (%v)", syscall.Signal(run.Status)), Stdout: anonymous(run.Stdout)}, nil
	case executor.TimedOut:
		return Behaviour{Outcome: run.Outcome, Ending: "does not finish"}, nil
	}
	return Behaviour{run.Outcome, fmt.Sprintf("exits with %d", run.Status), anonymous(run.Stdout), anonymous(run.Stderr)}, nil
}

// Comparison is how an old and a new build act on one input.
type Comparison struct {
	Old, New Behaviour
	// Difference is "" if they act alike.
	Difference string
}

// Compare runs the program of config, and an old one. Where they differ it runs both again, since what varies by itself is no difference.
func Compare(config executor.Config, oldProgram, input string) (Comparison, error) {
	old := config
	old.Program = oldProgram
	var rounds [2]Comparison
	for i := range rounds {
		c := &rounds[i]
		var oldErr, newErr error
		began := time.Now()
		c.Old, oldErr = Observe(old, input)
		oldTime := time.Since(began)
		c.New, newErr = Observe(config, input)
		newTime := time.Since(began) - oldTime
		if err := errors.Join(oldErr, newErr); err != nil || c.Old == c.New {
			return *c, err
		}
		// A hang is slow to repeat, and no accident if the other version is this much quicker.
		const quicker = 10
		if c.Old.Outcome == executor.TimedOut && oldTime > quicker*newTime || c.New.Outcome == executor.TimedOut && newTime > quicker*oldTime {
			rounds = [2]Comparison{*c, *c}
			break
		}
	}
	c, again := rounds[0], rounds[1]
	differs := func(aspect func(Behaviour) string) bool {
		return aspect(c.Old) == aspect(again.Old) && aspect(c.New) == aspect(again.New) && aspect(c.Old) != aspect(c.New)
	}
	switch {
	case differs(func(b Behaviour) string { return b.Ending }):
		c.Difference = fmt.Sprintf("the old version %s, the new one %s", c.Old.Ending, c.New.Ending)
	case differs(func(b Behaviour) string { return b.Stdout }):
		c.Difference = "standard output differs"
	case differs(func(b Behaviour) string { return b.Stderr }):
		c.Difference = "standard error differs"
	}
	return c, nil
}
