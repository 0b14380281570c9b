package solvers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/colorgo/colorgo/bitblast"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

// dimacsSolver runs a SAT solver for each query, with the conventions of the SAT competition.
type dimacsSolver struct {
	command []string
	blaster blaster
}

func newDimacs(line string) (Solver, error) {
	command, err := findCommand(line, "dimacs:cadical")
	return &dimacsSolver{command: command}, err
}

func (d *dimacsSolver) Solve(ctx context.Context, q Query) (a Answer, err error) {
	defer func(start time.Time) { a.Work = workSince(start) }(time.Now())
	ctx, cancel := withBudget(ctx, q.Budget)
	defer cancel()
	var meter work.Meter
	var cnf bitblast.CNF
	meter.Start(ctx, 0)
	d.blaster.begin(q.Pool, &cnf)
	for _, condition := range q.Conditions() {
		if !d.blaster.assert(condition, &meter) {
			return Answer{}, nil
		}
	}
	var input bytes.Buffer
	var stderr tail
	if _, err := cnf.WriteTo(&input); err != nil {
		return Answer{}, err
	}
	process := exec.CommandContext(ctx, d.command[0], d.command[1:]...)
	process.Stdin, process.Stderr, process.WaitDelay = &input, &stderr, startAllowance
	output, exit := process.Output() // by convention the status is not zero even on success
	if ctx.Err() != nil {
		return Answer{}, nil
	}
	status, isTrue, err := parseSolution(string(output))
	if err != nil {
		return Answer{}, stderr.explain(fmt.Errorf("%s: %w", d.command[0], cmp.Or(exit, err)))
	}
	if a.Status = status; status == Sat {
		a.Changes = d.blaster.model(nil, q.Current, func(variable int) bool { return isTrue[variable] })
	}
	return a, nil
}

func parseSolution(output string) (status Status, isTrue map[int]bool, err error) {
	isTrue, err = make(map[int]bool), errors.New(`no line begins with "s"`)
	for line := range strings.Lines(output) {
		switch kind, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case kind == "s" && rest == "SATISFIABLE":
			status, err = Sat, nil
		case kind == "s" && rest == "UNSATISFIABLE":
			status, err = Unsat, nil
		case kind == "s":
			status, err = Unknown, nil
		case kind == "v":
			for field := range strings.FieldsSeq(rest) {
				literal, err := strconv.Atoi(field)
				if err != nil {
					return Unknown, nil, err
				}
				isTrue[literal] = true
			}
		}
	}
	return status, isTrue, err
}
