package solvers

import (
	"context"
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

	process *exec.Cmd
	stdin   io.Writer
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
	process.Stderr, process.WaitDelay = p.stderr, startAllowance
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
	p.send([]byte("(set-option :print-success false)\n(set-option :produce-models true)\n(set-logic QF_BV)\n(push 1)\n"))
	return nil
}

// send ignores errors: a process that has gone shows as the end of its replies.
func (p *processSolver) send(text []byte) { _, _ = p.stdin.Write(text) }

func (p *processSolver) Close() error {
	if p.process != nil {
		_ = p.process.Process.Kill()
		_ = p.process.Wait() // it only tells of the kill
		p.process = nil
	}
	return nil
}

func (p *processSolver) Solve(ctx context.Context, q Query) (Answer, error) {
	start := time.Now()
	if p.process == nil {
		if err := p.start(); err != nil {
			return Answer{}, err
		}
	}
	ctx, cancel := withBudget(ctx, q.Budget)
	defer cancel()
	process, stdout := p.process.Process, p.stdout
	spare := context.AfterFunc(ctx, func() {
		_ = process.Kill()
		_ = stdout.Close() // a child of the process may hold the pipe open
	})
	a, err := p.ask(ctx, q)
	a.Work = workSince(start)
	if killed := !spare(); killed || ctx.Err() != nil {
		return Answer{Work: a.Work}, p.Close()
	}
	if err != nil {
		_ = p.Close()
		return a, p.stderr.explain(fmt.Errorf("%s: %w", p.command[0], err))
	}
	return a, nil
}

func (p *processSolver) ask(ctx context.Context, q Query) (Answer, error) {
	printer := smtlib.NewPrinter(q.Pool)
	script := []byte("(pop 1)\n(push 1)\n")
	for _, condition := range q.Conditions() {
		if script = printer.Assert(script, condition); ctx.Err() != nil {
			return Answer{}, nil
		}
	}
	p.send(append(script, "(check-sat)\n"...))
	switch verdict, err := p.replies.Verdict(); verdict {
	case "sat":
		changes, err := p.model(q.Pool, printer.Vars())
		return Answer{Status: Sat, Changes: changes}, err
	case "unsat":
		return Answer{Status: Unsat}, nil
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
