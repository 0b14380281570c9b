package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
	"github.com/colorgo/colorgo/internal/target/hunt"
	"github.com/colorgo/colorgo/internal/target/patch"
)

func init() { commands = append(commands, newHuntCommand, newHeaderCommand) }

const exitFaultFound = exitError(1)

type huntFlags struct {
	searchFlags
	mostTargets        int
	allocationMebibyte uint32
	recent             string
	own                ownBuild
}

func newHuntCommand() *cobra.Command {
	var f huntFlags
	command := &cobra.Command{
		Use:   "hunt [flags] -- PROGRAM [ARGUMENTS]",
		Short: "Look for faults, with no target given",
		Long: `Look for faults, with no target given: at the program's assertions, sanitizer
checks, allocations and risky memory operations. Those in loops and in recently
changed code come first. Build with -fsanitize=address,undefined to see the most.

The exit code is 0 if no fault was found, 1 if one was, and 2 on an error.`,
		Example: "  colorgo hunt --seeds tests/data --timeout 5m -- ./parser @@",
		RunE:    f.hunt,
	}
	flags := command.Flags()
	flags.Uint32Var(&f.allocationMebibyte, "max-allocation", 1024, "report an allocation that the input can push to this many `MiB`; 0 for none")
	flags.StringVar(&f.recent, "recent", "", "put the code that git diff `RANGE` changes first (default: the last 10 commits, if in a repository)")
	flags.IntVar(&f.mostTargets, "max-targets", 1000, "steer toward this many places; the rest are tried when a run passes them")
	f.own.register(command)
	f.register(command)
	return command
}

func (f *huntFlags) hunt(command *cobra.Command, args []string) error {
	if f.mostTargets < 1 {
		return fmt.Errorf("--max-targets %d: at least one is needed", f.mostTargets)
	}
	s, err := f.loadSubject(args)
	if err = errors.Join(err, f.own.check()); err != nil {
		return err
	}
	targets, places, err := f.chooseTargets(s)
	if err != nil {
		return err
	}
	if err := output.CheckFree(f.out, output.HuntName, output.SummaryName); err != nil {
		return err
	}
	if built, err := crash.BuiltWith(s.path, "address"); err == nil && !built {
		f.display.note("without -fsanitize=address, an access just outside its object goes unnoticed")
	} else if built && !strings.Contains(f.sanitizerOptions(asanOptions), detectUseAfterReturn) {
		f.addSanitizerOption(asanOptions, detectUseAfterReturn+"=1")
	}
	f.haltOnMemoryErrors(s)
	f.haltOnUndefined()
	f.options.NoEarlyStop = true // a crash anywhere is a finding
	outcome, err := f.search(command, s, targets)
	if err != nil {
		return err
	}
	examiner := f.examiner(s, func(input string) bool { return f.own.crashes(&f.searchFlags, s, input) })
	result := &hunt.Result{Version: hunt.Version, Places: places, Targets: len(targets)}
	if result.Findings, err = examiner.Findings(outcome); err != nil {
		return err
	}
	f.own.noteRefusals(&f.display)
	if err := f.publish(command, "hunt.json", result, outcome, result.Text(f.out, outcome), result.Markdown()); err != nil {
		return err
	}
	if len(result.Findings) > 0 {
		return exitFaultFound
	}
	return nil
}

func (f *searchFlags) examiner(s *subject, accepts func(input string) bool) *hunt.Examiner {
	return &hunt.Examiner{
		Finder: s.Finder, Dir: f.out, Accepts: accepts,
		Replay: func(input string) (executor.Replayed, error) { return f.replay(s, s.path, input) },
	}
}

func (f *huntFlags) chooseTargets(s *subject) (targets []target.Target, places int, err error) {
	options := hunt.Options{MostTargets: f.mostTargets, AllocationLimit: uint64(f.allocationMebibyte) << 20}
	options.Matches = func(death target.Death) bool {
		return !death.StackUnknown && f.own.crashes(&f.searchFlags, s, death.Input)
	}
	if options.Changed, err = patch.RecentProbes(f.recent, s.Finder); err != nil && f.recent != "" {
		return nil, 0, fmt.Errorf("--recent %s: %w", f.recent, err)
	}
	return hunt.Targets(s.Finder, options)
}

func newHeaderCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "header",
		Short: "Print colorgo.h, with which source code can guide a search",
		Long: `Print colorgo.h. Its macros mark a target, name a state variable whose values
count as progress, or give a value to maximise. They compile to nothing in a
build that is not colorgo's.`,
		Example: "  colorgo header > include/colorgo.h",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(command.OutOrStdout(), target.Header)
			return err
		},
	}
}
