package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/bench/solverbench"
	"github.com/colorgo/colorgo/solvers"
)

func init() { commands = append(commands, newBenchCommand) }

type benchOptions struct {
	solverbench.Config
	distinct     bool
	format, plot string
}

func newBenchCommand() *cobra.Command {
	var options benchOptions
	command := &cobra.Command{
		Use:   "bench DIR",
		Short: "Compare solvers on a folder of queries",
		Long: "Replay the .smt2 files below DIR, such as those from --dump-queries, on each solver.\n" +
			"The exit status is 1 if solvers disagree or one fails.\n\n" + describeBackends(),
		Example: "  colorgo bench queries --solver auto,z3 --count 3 --plot cactus.svg",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return options.run(args[0], command.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&options.Specs, "solver", []string{"auto"}, "the back ends, with commas between")
	flags.IntVar(&options.Count, "count", 1, "repetitions; a query's time is its median")
	flags.DurationVar(&options.Timeout, "timeout", 10*time.Second, "time for each query")
	flags.Int64Var((*int64)(&options.Budget), "budget", 0,
		fmt.Sprintf("work for each query; %d is about 2 ms (default none)", solvers.DefaultBudget))
	flags.BoolVar(&options.CPUTime, "cpu-time", false, "use the thread's CPU time: for a busy machine, and only for solvers in this process")
	flags.BoolVar(&options.distinct, "distinct", false, "leave out queries that repeat an earlier one")
	flags.StringVar(&options.format, "format", "table", "table, json or benchstat")
	flags.StringVar(&options.plot, "plot", "", "write a cactus plot in SVG to this `file`")
	return command
}

// check finds mistakes in the flags before a long measurement does.
func (o *benchOptions) check() error {
	if o.Count < 1 || o.Timeout < 0 || o.Budget < 0 || len(o.Specs) == 0 {
		return errors.New("--solver needs a name, --count at least 1, and --timeout and --budget must not be negative")
	}
	for _, spec := range o.Specs {
		solver, err := solvers.New(spec)
		if err != nil {
			return err
		}
		if err := solvers.Close(solver); err != nil {
			return err
		}
	}
	return nil
}

func (o *benchOptions) run(dir string, out io.Writer) error {
	write, ok := map[string]func(*solverbench.Report, io.Writer) error{
		"table":     (*solverbench.Report).WriteTable,
		"json":      (*solverbench.Report).WriteJSON,
		"benchstat": (*solverbench.Report).WriteBenchstat,
	}[o.format]
	if !ok {
		return fmt.Errorf("unknown format %q: choose table, json or benchstat", o.format)
	}
	if err := o.check(); err != nil {
		return err
	}
	corpus, err := solverbench.Load(dir, o.distinct)
	if err != nil {
		return err
	}
	report, err := solverbench.Measure(corpus, o.Config)
	if err != nil {
		return err
	}
	if err := errors.Join(write(report, out), o.writePlot(report)); err != nil {
		return err
	}
	if !report.Clean() {
		return exitError(1)
	}
	return nil
}

func (o *benchOptions) writePlot(report *solverbench.Report) error {
	if o.plot == "" {
		return nil
	}
	var svg bytes.Buffer
	if err := report.WriteCactus(&svg); err != nil {
		return err
	}
	return os.WriteFile(o.plot, svg.Bytes(), 0o666)
}
