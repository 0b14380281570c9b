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
	"github.com/colorgo/colorgo/internal/report"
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
	flags.DurationVar(&options.timeout, "timeout", 0, "time for each check-sat with the commands before it, after which it is unknown (default none)")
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
	c := checker{solver: solver, stderr: command.ErrOrStderr()}
	if o.dimacs {
		err = o.writeDimacs(in, command.OutOrStdout())
	} else {
		err = smtlib.RunTimed(in, command.OutOrStdout(), o.timeout, c.check)
	}
	c.tell(solvers.Close(solver))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if c.failed {
		return exitError(exitFailure)
	}
	return nil
}

// checker puts a session's checks to a solver. A broken back end costs one check, not the session.
type checker struct {
	solver solvers.Solver
	stderr io.Writer
	failed bool // a failure has cost a check its answer
}

// tell does not wait for the end of the session, which a client may never let us see.
func (c *checker) tell(failure error) {
	if failure == nil {
		return
	}
	for line := range strings.SplitSeq(failure.Error(), "\n") {
		fmt.Fprintln(c.stderr, "colorgo:", report.Plain(line))
	}
}

func (c *checker) check(ctx context.Context, pool *expr.Pool, assertions []expr.Node) (smtlib.Result, error) {
	query := solvers.Query{Pool: pool}
	if last := len(assertions) - 1; last >= 0 {
		query.Path, query.Goal = assertions[:last], assertions[last]
	}
	answer, err := c.solver.Solve(ctx, query)
	c.tell(errors.Join(append(answer.Failures, err)...))
	switch {
	case err != nil:
		c.failed = true
		return smtlib.Result{Reason: err.Error()}, nil
	case answer.Status == solvers.Sat:
		model := new(expr.Assignment)
		model.Apply(answer.Changes...)
		return smtlib.Result{Model: model}, nil
	}
	return smtlib.Result{Unsat: answer.Status == solvers.Unsat, Reason: string(answer.Reason)}, nil
}

func (o *solveOptions) writeDimacs(in io.Reader, out io.Writer) error {
	query, err := smtlib.ReadQueryTimed(in, expr.NewPool(), o.timeout)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(o.timeout)
	inTime := func(int) bool { return o.timeout == 0 || time.Now().Before(deadline) }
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
