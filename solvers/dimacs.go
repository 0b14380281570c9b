package solvers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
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
	starter starter
	blaster blaster
}

func newDimacs(line string) (Solver, error) {
	command, err := findCommand(line, "dimacs:cadical")
	return &dimacsSolver{command: command, blaster: blaster{isOutside: true}}, err
}

func (d *dimacsSolver) Solve(ctx context.Context, q Query) (a Answer, err error) {
	defer func(start time.Time) { a.Work = workSince(start) }(time.Now())
	ctx, cancel := d.starter.withBudget(ctx, q.Budget, false)
	defer cancel()
	var meter work.Meter
	var cnf bitblast.CNF
	meter.Start(ctx, 0)
	d.blaster.begin(q.Pool, &cnf)
	for _, condition := range q.Conditions() {
		if d.blaster.assert(condition, &meter) {
			continue
		}
		if d.blaster.tooLarge {
			return Answer{Reason: MemOut}, nil
		}
		return Answer{Reason: TimeOut}, nil
	}
	var stdout bytes.Buffer
	var words tail
	exit := d.run(ctx, &cnf, &stdout, &words) // by convention the status is not zero even on success
	if ctx.Err() != nil {
		d.starter.timedOut()
		return Answer{Reason: TimeOut}, nil
	}
	d.starter.heard = true
	status, isTrue, err := parseSolution(stdout.String())
	if err != nil {
		if exit != nil {
			err = fmt.Errorf("%w, and it ended with %w", err, exit)
		}
		if len(words.text) == 0 {
			_, _ = stdout.WriteTo(&words)
		}
		return Answer{}, words.explain(err)
	}
	if a.Status = status; status == Sat {
		a.Changes = d.blaster.model(nil, q.Current, func(variable int) bool { return isTrue[variable] })
	}
	return a, nil
}

// run writes the clauses while the process runs, so that ending it ends that too.
func (d *dimacsSolver) run(ctx context.Context, cnf *bitblast.CNF, stdout, stderr io.Writer) error {
	process := exec.CommandContext(ctx, d.command[0], d.command[1:]...)
	process.Stdout, process.Stderr, process.WaitDelay = stdout, stderr, startAllowance
	process.Cancel = func() error {
		kill(process.Process)
		return nil
	}
	stdin, err := process.StdinPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	go func() {
		_, _ = cnf.WriteTo(stdin) // a process that does not read it all has its own words for why
		_ = stdin.Close()
	}()
	return process.Wait()
}

func parseSolution(output string) (status Status, isTrue map[int]bool, err error) {
	isTrue, err = make(map[int]bool), errors.New(`no line begins with "s"`)
	for line := range strings.Lines(output) {
		switch kind, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case kind == "s" && rest == "SATISFIABLE":
			status, err = Sat, nil
		case kind == "s" && rest == "UNSATISFIABLE":
			status, err = Unsat, nil
		case kind == "s" && (rest == "UNKNOWN" || rest == "INDETERMINATE"):
			status, err = Unknown, nil
		case kind == "s":
			return Unknown, nil, fmt.Errorf("unexpected status %.100q", rest)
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
