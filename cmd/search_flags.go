package cmd

import (
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/mutate"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/seeds"
	"github.com/colorgo/colorgo/solvers"
)

const defaultTimeout = time.Minute

// searchFlags are the flags that every searching command takes.
type searchFlags struct {
	seeds, dictionaries, libraries []string
	out                            string
	timeout                        time.Duration
	solver, dumpQueries, strategy  string
	options                        search.Options
	run                            executor.Config
	display                        displayFlags
}

func (f *searchFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.SetInterspersed(false)
	flags.StringArrayVar(&f.seeds, "seeds", nil, "start from this `file or folder` of inputs (default: an empty input)")
	flags.StringVar(&f.out, "out", "colorgo-out", "write results to this `folder`")
	flags.DurationVar(&f.timeout, "timeout", defaultTimeout, "give up after this long; 0 for never")
	flags.IntVar(&f.options.Jobs, "jobs", runtime.NumCPU(), "number of parallel workers")
	flags.StringVar(&f.solver, "solver", "auto", "solver back end (see colorgo solve --help)")
	flags.StringArrayVar(&f.dictionaries, "dict", nil, "take tokens for mutation from this AFL++ dictionary `file`")
	flags.StringArrayVar(&f.libraries, "library", nil, "also search this shared `library`, which the program loads with dlopen")
	flags.BoolVar(&f.options.NoMutation, "no-mutation", false, "only solve")
	flags.StringVar(&f.strategy, "strategy", string(search.Hybrid), "hybrid, or the ColorGo paper's fdfs or dfs")
	flags.BoolVar(&f.options.NoEarlyStop, "no-early-stop", false, "let runs go on when they can no longer reach a target")
	flags.Uint64Var(&f.options.RandomSeed, "random-seed", 1, "seed of the search's random choices")
	flags.Int64Var(&f.options.MaxExecutions, "max-executions", 0, "give up after this many runs; with --jobs 1 this makes a search repeatable")
	flags.IntVar(&f.options.MaxLength, "max-length", search.DefaultMaxLength, "longest input, in `bytes`")
	flags.StringVar(&f.dumpQueries, "dump-queries", "", "write each query as SMT-LIB to this `folder`")
	f.display.register(command)
}

// searchOptions checks the flags and reads the files that they name.
func (f *searchFlags) searchOptions() (search.Options, error) {
	options := f.options
	options.Run, options.Strategy, options.NewSolver = f.run, search.Strategy(f.strategy), f.newSolver
	switch {
	case options.Strategy != search.Hybrid && options.Strategy != search.FastDepthFirst && options.Strategy != search.DepthFirst:
		return options, fmt.Errorf("--strategy %s: choose hybrid, fdfs or dfs", f.strategy)
	case options.Jobs < 1:
		return options, fmt.Errorf("--jobs %d: at least one is needed", options.Jobs)
	case options.MaxLength < 1 || options.MaxLength > executor.MaxInputSize:
		return options, fmt.Errorf("--max-length %d: the limit is 1 to %d bytes", options.MaxLength, executor.MaxInputSize)
	case f.timeout < 0 || options.MaxExecutions < 0:
		return options, fmt.Errorf("--timeout and --max-executions cannot be negative")
	}
	solver, err := f.newSolver()
	if err != nil {
		return options, err
	}
	if err := solvers.Close(solver); err != nil {
		return options, err
	}
	if options.Seeds, err = seeds.Load(f.seeds); err != nil {
		return options, err
	}
	options.Dictionary, err = readDictionaries(f.dictionaries)
	return options, err
}

func (f *searchFlags) newSolver() (solvers.Solver, error) {
	solver, err := solvers.New(f.solver)
	if err != nil || f.dumpQueries == "" {
		return solver, err
	}
	return solvers.Dump(solver, f.dumpQueries)
}

func readDictionaries(paths []string) ([][]byte, error) {
	var tokens [][]byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		more, err := mutate.ParseDictionary(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		tokens = append(tokens, more...)
	}
	return tokens, nil
}
