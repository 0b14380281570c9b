package cmd

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
	"github.com/colorgo/colorgo/internal/target/repro"
)

func init() { commands = append(commands, newReproCommand) }

type reproFlags struct {
	searchFlags
	trace string
	own   ownBuild
}

func newReproCommand() *cobra.Command {
	var f reproFlags
	command := &cobra.Command{
		Use:   "repro --trace FILE [flags] -- PROGRAM [ARGUMENTS]",
		Short: "Turn a crash report into an input that crashes the same way",
		Long: `Turn a crash report into an input that crashes the same way: with the same
kind of fault, and the same frames of the program.

The report may come from a sanitizer, libFuzzer, gdb, lldb, Valgrind or
OSS-Fuzz, or be the message of a failed assertion, or prose that names a fault
and a function. Build the program with colorgo cc, and with the sanitizer that
the report needs. A crash that differs only in part is shown as a near match.

The exit code is 0 if the crash was reproduced, 1 if it was not, and 2 on an error.`,
		Example: "  colorgo repro --trace report.txt --seeds sample.bin -- ./parser @@",
		RunE:    f.repro,
	}
	command.Flags().StringVar(&f.trace, "trace", "", "the crash report, as a `file` or - for stdin")
	f.own.register(command)
	f.register(command)
	return command
}

func (f *reproFlags) repro(command *cobra.Command, args []string) error {
	if f.trace == "" {
		return errors.New("name the crash report, as --trace FILE")
	}
	reported, err := parseFile(command, f.trace, crash.Parse)
	if err != nil {
		return err
	}
	s, err := f.loadSubject(args)
	if err != nil {
		return err
	}
	if err := errors.Join(requireSanitizer(s, reported), f.own.check()); err != nil {
		return err
	}
	plan, err := repro.NewPlan(reported, s.Finder)
	if err != nil {
		return fmt.Errorf("%s: %w", f.trace, err)
	}
	for _, note := range plan.Notes {
		f.display.note("%s", note)
	}
	f.prepare(s, reported, plan)
	f.findNear = func(crashes []report.Crash) *report.Near {
		return plan.Nearest(crashes, func(input string) (target.Death, bool) {
			run, err := f.replay(s, s.path, filepath.Join(f.out, input))
			return target.Death{Stderr: run.Stderr, Signal: run.Status}, err == nil && run.Outcome == executor.Crashed
		})
	}
	outcome, err := f.search(command, s, []target.Target{plan.Target})
	if err != nil {
		return err
	}
	if len(outcome.Targets) > 0 && !outcome.Targets[0].Found() {
		for _, difference := range plan.Differences() {
			f.display.note("%s", difference)
		}
		f.own.noteRefusals(&f.display)
	}
	return f.conclude(command, outcome)
}

// prepare sets the search up for the report's fault.
func (f *reproFlags) prepare(s *subject, reported *crash.Report, plan *repro.Plan) {
	fault := plan.Target.Fault
	if fault == nil {
		return
	}
	f.haltOnMemoryErrors(s)
	if reported.Kind == crash.Undefined {
		f.haltOnUndefined()
	}
	if reported.Kind == crash.LargeAllocation {
		variable := asanOptions
		if reported.Sanitizer() == "memory" {
			variable = msanOptions
		}
		f.addSanitizerOption(variable, fmt.Sprintf("max_allocation_size_mb=%d", max((fault.Size-1)>>20, 1)))
		f.overrideSanitizerOption(variable, "allocator_may_return_null=0")
	}
	if reported.Name == crash.UseAfterReturn {
		f.addSanitizerOption(asanOptions, detectUseAfterReturn+"=1")
	}
	if plan.ComparesHeapStacks() && reported.Sanitizer() == "address" { // optimised code has no frame pointers
		f.addSanitizerOption(asanOptions, "fast_unwind_on_malloc=0")
	}
	f.options.NoEarlyStop = f.options.NoEarlyStop || fault.Beneath
	f.own.require(&f.searchFlags, s, fault)
}

func requireSanitizer(s *subject, reported *crash.Report) error {
	needed := reported.Sanitizer()
	if needed != "address" && needed != "memory" {
		return nil // the graph shows UBSan's checks
	}
	built, err := crash.BuiltWith(s.path, needed)
	if err == nil && !built {
		return fmt.Errorf("%s cannot show a %s: compile and link it with -fsanitize=%s", s.command[0], reported.Title(), needed)
	}
	return err
}

// reportTime is what a fresh run gets for start-up and a sanitizer's report.
const reportTime = 10 * time.Second

// runConfig says how to run a build of the subject outside the search.
func (f *searchFlags) runConfig(s *subject, program string) executor.Config {
	config := s.running(f.run)
	config.Program = program
	config.TimeLimit += reportTime
	return config
}

func (f *searchFlags) replay(s *subject, program, input string) (executor.Replayed, error) {
	return executor.ReplayWith(f.runConfig(s, program), input)
}
