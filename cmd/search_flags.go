package cmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/cpus"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/campaign/seeds"
	"github.com/colorgo/colorgo/internal/campaign/shard"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/solvers"
)

const (
	defaultTimeout = time.Minute
	defaultOut     = "colorgo-out"
	// mostJobs is far above any machine's cores, and below what a slip of the finger can ask for.
	mostJobs = 4096
)

// searchFlags are the flags that every searching command takes.
type searchFlags struct {
	seeds, dictionaries, libraries []string
	out, sync, shardText           string
	noMutation                     bool
	resume                         bool
	timeout                        time.Duration
	solver, dumpQueries, strategy  string
	options                        search.Options
	run                            executor.Config
	display                        displayFlags

	// given reports whether a flag is on the command line.
	given func(name string) bool
	// These are set by loadSubject. The shard is zero without --shard.
	shard   shard.Shard
	seedSet *seeds.Set
	// A command may set these for its campaign.
	findNear       func([]report.Crash) *report.Near
	concludeFolder func(*output.Folder, []search.Verdict) error
}

func (f *searchFlags) register(command *cobra.Command) {
	flags := command.Flags()
	f.given = flags.Changed
	flags.SortFlags = false
	flags.SetInterspersed(false)
	flags.StringArrayVar(&f.seeds, "seeds", nil, "start from this `file or folder` of inputs (default: an empty input)")
	flags.StringVar(&f.out, "out", defaultOut, "write results to this `folder`")
	flags.BoolVar(&f.resume, "resume", false, "go on from what the output folder holds")
	flags.DurationVar(&f.timeout, "timeout", defaultTimeout, "give up after this long; 0 for never")
	flags.IntVar(&f.options.Jobs, "jobs", runtime.NumCPU(), "number of parallel workers; a CPU quota lowers the default")
	flags.StringVar(&f.sync, "sync", "", "trade inputs with AFL++ or other shards through this `folder` (afl-fuzz's -o)")
	flags.StringVar(&f.shardText, "shard", "", "take only part `I/N` of the targets, from 0; auto, auto/N or auto/FIRST-LAST under Slurm or Kubernetes")
	flags.StringVar(&f.solver, "solver", "auto", "solver back end (see colorgo solve --help)")
	flags.StringArrayVar(&f.dictionaries, "dict", nil, "take tokens for mutation from this AFL++ dictionary `file` or folder")
	flags.StringArrayVar(&f.libraries, "library", nil, "also search this shared `library`, which the program loads with dlopen")
	flags.BoolVar(&f.noMutation, "no-mutation", false, "only solve")
	flags.StringSliceVar(&f.options.MovesOff, "no-move", nil, "switch off the move of this `name`, to see what it is worth")
	flags.StringVar(&f.strategy, "strategy", string(search.Hybrid), "hybrid, or the ColorGo paper's fdfs or dfs")
	flags.BoolVar(&f.options.NoEarlyStop, "no-early-stop", false, "let runs go on when they can no longer reach a target")
	flags.Uint64Var(&f.options.RandomSeed, "random-seed", 1, "seed of the search's random choices")
	flags.Int64Var(&f.options.MaxExecutions, "max-executions", 0, "give up after this many runs; with --jobs 1 this makes a search repeatable")
	flags.IntVar(&f.options.MaxLength, "max-length", search.DefaultMaxLength, "longest input, in `bytes`; a longer seed raises the default")
	flags.StringVar(&f.dumpQueries, "dump-queries", "", "write each query as SMT-LIB to this `folder`")
	registerPartFlags(command, &f.run.Parts)
	registerRunFlags(command, &f.run)
	f.display.register(command)
}

// check refuses flags that are out of range or that contradict each other.
func (f *searchFlags) check() (err error) {
	options := &f.options
	options.Strategy = search.Strategy(f.strategy)
	if f.noMutation {
		options.MovesOff = append(options.MovesOff, search.Mutations...)
	}
	if _, err := options.Moves(); err != nil {
		return fmt.Errorf("--no-move: %w", err)
	}
	if sharesInputFile(&f.run) && !f.given("jobs") {
		options.Jobs = 1
	} else if !f.given("jobs") {
		options.Jobs = cpus.Available()
	}
	switch {
	case options.Strategy != search.Hybrid && options.Strategy != search.FastDepthFirst && options.Strategy != search.DepthFirst:
		return fmt.Errorf("--strategy %s: choose hybrid, fdfs or dfs", f.strategy)
	case options.Jobs < 1 || options.Jobs > mostJobs:
		return fmt.Errorf("--jobs %d: there can be 1 to %d", options.Jobs, mostJobs)
	case options.Jobs > 1 && sharesInputFile(&f.run):
		return errors.New("jobs cannot share one --input-path; use --jobs 1, or a relative path with --scratch")
	case options.MaxLength < 1 || options.MaxLength > executor.MaxInputSize:
		return fmt.Errorf("--max-length %d: the limit is 1 to %d bytes", options.MaxLength, executor.MaxInputSize)
	case f.timeout < 0 || options.MaxExecutions < 0:
		return errors.New("--timeout and --max-executions cannot be negative")
	case f.out == "":
		return errors.New("--out needs the name of a folder")
	case f.sync != "" && filepath.Clean(f.sync) == filepath.Clean(f.out):
		return errors.New("--sync and --out need a folder each")
	}
	if f.given("shard") {
		if f.shard, err = shard.Parse(shard.AsBefore(f.shardText, os.Getenv, f.out, shardIn), os.Getenv); err != nil {
			return fmt.Errorf("--shard %s: %w", f.shardText, err)
		}
	}
	return checkRunFlags(&f.run)
}

func shardIn(dir string) shard.Shard {
	if share := output.ShareOf(dir); share != nil {
		return shard.Shard{Index: share.Index, Count: share.Count}
	}
	return shard.Shard{}
}

// searchOptions tries the solver, and reads the dictionaries.
func (f *searchFlags) searchOptions(command *cobra.Command) (search.Options, error) {
	options := f.options
	options.Run, options.NewSolver = f.run, f.newSolver
	solver, err := f.newSolver()
	if err != nil {
		return options, err
	}
	if err := solvers.Close(solver); err != nil {
		return options, err
	}
	options.Dictionary, err = f.readDictionaries(command)
	return options, err
}

func (f *searchFlags) newSolver() (solvers.Solver, error) {
	solver, err := solvers.New(f.solver)
	if err != nil || f.dumpQueries == "" {
		return solver, err
	}
	return solvers.Dump(solver, f.dumpQueries)
}
