package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/bitblast"
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/expr/smtlib"
	"github.com/colorgo/colorgo/solvers"
)

func init() { commands = append(commands, newSolveCommand) }

type solveOptions struct {
	spec    string
	timeout time.Duration
	dimacs  bool
}

func newSolveCommand() *cobra.Command {
	var options solveOptions
	command := &cobra.Command{
		Use:   "solve [FILE]",
		Short: "Run an SMT-LIB script in QF_BV or QF_ABV",
		Long: "Run an SMT-LIB 2 script in QF_BV or QF_ABV. Without FILE, or with -, commands are\n" +
			"read from stdin and answered one by one, as by z3 -in.\n\n" + describeBackends(),
		Example: "  colorgo solve query.smt2\n  colorgo solve --solver check:auto+cvc5 query.smt2\n" +
			"  colorgo solve --dimacs query.smt2 | cadical",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "-" {
				return options.run("stdin", command.InOrStdin(), command)
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			return options.run(args[0], file, command)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.spec, "solver", "auto", "the back end")
	flags.DurationVar(&options.timeout, "timeout", 0, "time for each check-sat, after which it is unknown (default none)")
	flags.BoolVar(&options.dimacs, "dimacs", false, "print the CNF of the first check-sat and do not solve")
	return command
}

func describeBackends() string {
	var text strings.Builder
	text.WriteString("Solvers:")
	for _, b := range solvers.Backends() {
		fmt.Fprintf(&text, "\n  %-8s %s", b.Name, b.Summary)
	}
	return text.String()
}

func (o *solveOptions) run(name string, in io.Reader, command *cobra.Command) error {
	if o.timeout < 0 {
		return errors.New("--timeout must not be negative")
	}
	solver, err := solvers.New(o.spec)
	if err != nil {
		return err
	}
	defer solvers.Close(solver)
	var failure error
	if o.dimacs {
		err = o.writeDimacs(in, command.OutOrStdout())
	} else {
		err = smtlib.Run(in, command.OutOrStdout(), func(pool *expr.Pool, assertions []expr.Node) (smtlib.Result, error) {
			result, err := o.check(solver, pool, assertions)
			failure = errors.Join(failure, err) // a broken back end costs one check, not the session
			return result, nil
		})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return failure
}

func (o *solveOptions) context() (context.Context, context.CancelFunc) {
	if o.timeout == 0 {
		return context.Background(), func() {}
	}
	return context.WithTimeout(context.Background(), o.timeout)
}

func (o *solveOptions) check(solver solvers.Solver, pool *expr.Pool, assertions []expr.Node) (smtlib.Result, error) {
	ctx, cancel := o.context()
	defer cancel()
	query := solvers.Query{Pool: pool}
	if last := len(assertions) - 1; last >= 0 {
		query.Path, query.Goal = assertions[:last], assertions[last]
	}
	answer, err := solver.Solve(ctx, query)
	switch {
	case err != nil:
		return smtlib.Result{Reason: err.Error()}, err
	case answer.Status == solvers.Sat:
		model := new(expr.Assignment)
		model.Apply(answer.Changes...)
		return smtlib.Result{Model: model}, nil
	case answer.Status == solvers.Unsat:
		return smtlib.Result{Unsat: true}, nil
	case ctx.Err() != nil:
		return smtlib.Result{Reason: "timeout"}, nil
	}
	return smtlib.Result{Reason: "incomplete"}, nil
}

func (o *solveOptions) writeDimacs(in io.Reader, out io.Writer) error {
	query, err := smtlib.ReadQuery(in, expr.NewPool())
	if err != nil {
		return err
	}
	ctx, cancel := o.context()
	defer cancel()
	inTime := func(int) bool { return ctx.Err() == nil }
	var cnf bitblast.CNF
	circuit := bitblast.NewCircuit(query.Pool)
	encoder := bitblast.NewEncoder(circuit, &cnf)
	for _, assertion := range query.Assertions {
		bits, err := circuit.Blast(assertion, inTime)
		if err == nil {
			err = encoder.Assert(bits[0], inTime)
		}
		if err != nil {
			return fmt.Errorf("%w: out of time, or too many gates", err)
		}
	}
	_, err = cnf.WriteTo(out)
	return err
}
