package solvers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/expr/smtlib"
)

// processSolver talks SMT-LIB to a process, which it starts on first use and again after any mishap.
type processSolver struct {
	command []string
	env     []string // added to our own
	starter starter

	process *exec.Cmd
	stdin   io.WriteCloser
	stdout  io.Closer
	replies *smtlib.Replies
	stderr  *tail
}

func newProcess(line string) (Solver, error) {
	command, err := findCommand(line, "smtlib:z3 -in")
	return &processSolver{command: command}, err
}

func (p *processSolver) start() error {
	process := exec.Command(p.command[0], p.command[1:]...)
	p.stderr = new(tail)
	process.Env, process.Stderr, process.WaitDelay = append(process.Environ(), p.env...), p.stderr, startAllowance
	stdin, err := process.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	p.process, p.stdin, p.stdout, p.replies = process, stdin, stdout, smtlib.NewReplies(stdout)
	_, _ = io.WriteString(stdin, "(set-option :print-success false)\n(set-option :produce-models true)\n(set-logic QF_BV)\n(push 1)\n")
	return nil
}

// send ignores errors: a process that has gone shows as the end of its replies.
func (p *processSolver) send(text []byte) {
	const fitsAnyPipe = 4096
	if len(text) <= fitsAnyPipe {
		_, _ = p.stdin.Write(text)
		return
	}
	// A process that complains of each line stops reading until we read.
	go func(stdin io.Writer) { _, _ = stdin.Write(text) }(p.stdin)
}

func (p *processSolver) Close() error {
	p.stop()
	return nil
}

func (p *processSolver) stop() {
	if p.process != nil {
		kill(p.process.Process)
		_ = p.process.Wait() // it only tells of the kill
		p.process = nil
	}
}

func (p *processSolver) Solve(ctx context.Context, q Query) (Answer, error) {
	start := time.Now()
	ctx, cancel := p.starter.withBudget(ctx, q.Budget, p.process != nil)
	defer cancel()
	if p.process == nil {
		if err := p.start(); err != nil {
			return Answer{}, err
		}
	}
	stdin, stdout := p.stdin, p.stdout
	spare := context.AfterFunc(ctx, func() { _, _ = stdin.Close(), stdout.Close() })
	a, err := p.ask(ctx, q)
	inTime := spare()
	switch {
	case err != nil && inTime:
		p.starter.heard = true
		err = p.fail(err)
	case !inTime:
		p.starter.timedOut()
		a, err = Answer{Reason: TimeOut}, nil
		p.stop()
	case a.Reason != "": // a solver that meets a limit of its own exits
		p.stop()
	default:
		p.starter.heard = true
	}
	a.Work = workSince(start)
	return a, err
}

// fail ends the process, and returns err with what is known of why.
func (p *processSolver) fail(err error) error {
	process := p.process
	if errors.Is(err, io.EOF) {
		defer time.AfterFunc(startAllowance, func() { kill(process.Process) }).Stop()
		_ = process.Wait() // for its own status
		err = fmt.Errorf("it ended without an answer, with %v", process.ProcessState)
	}
	p.stop()
	return p.stderr.explain(err)
}

func (p *processSolver) ask(ctx context.Context, q Query) (Answer, error) {
	printer := smtlib.NewPrinter(q.Pool)
	script := []byte("(pop 1)\n(push 1)\n")
	for _, condition := range q.Conditions() {
		var err error
		if script, err = printer.AssertContext(ctx, script, condition); errors.Is(err, smtlib.ErrTooLarge) {
			return Answer{Reason: MemOut}, nil
		} else if err != nil {
			return Answer{Reason: TimeOut}, nil
		}
	}
	p.send(append(script, "(check-sat)\n"...))
	switch verdict, err := p.replies.Verdict(); verdict {
	case "sat":
		changes, err := p.model(q.Pool, printer.Vars())
		return Answer{Status: Sat, Changes: changes}, err
	case "unsat":
		return Answer{Status: Unsat}, nil
	case string(TimeOut), string(MemOut):
		return Answer{Reason: Reason(verdict)}, nil
	default:
		return Answer{}, err
	}
}

func (p *processSolver) model(pool *expr.Pool, vars []expr.Node) ([]Change, error) {
	if len(vars) == 0 {
		return nil, nil
	}
	names := make([]string, len(vars))
	for i, v := range vars {
		names[i] = smtlib.VarName(pool.VarID(v))
	}
	p.send(fmt.Appendf(nil, "(get-value (%s))\n", strings.Join(names, " ")))
	values, err := p.replies.Values(len(vars))
	changes := make([]Change, len(values))
	for i, value := range values {
		changes[i] = expr.BigChange(pool.VarID(vars[i]), value)
	}
	return changes, err
}
