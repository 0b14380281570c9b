package cmd

import (
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
)

// ownBuild is the user's own build of the program, on which a crash must show too.
type ownBuild struct {
	program  string
	refusals atomic.Int64
}

func (o *ownBuild) register(command *cobra.Command) {
	command.Flags().StringVar(&o.program, "confirm-with", "", "count a crash only if this `program`, your own build, also crashes on the input")
}

func (o *ownBuild) check() (err error) {
	if o.program != "" {
		o.program, err = findProgram("--confirm-with", o.program)
	}
	return err
}

// crashes reports whether the build crashes on an input. Without a build it has no objection.
func (o *ownBuild) crashes(f *searchFlags, s *subject, input string) bool {
	if o.program == "" {
		return true
	}
	replayed, err := f.replay(s, o.program, input)
	crashed := err == nil && replayed.Outcome == executor.Crashed
	if !crashed {
		o.refusals.Add(1)
	}
	return crashed
}

// require adds the build to a fault's judges.
func (o *ownBuild) require(f *searchFlags, s *subject, fault *target.Fault) {
	matches := fault.Matches
	fault.Matches = func(death target.Death) bool { return matches(death) && o.crashes(f, s, death.Input) }
}

func (o *ownBuild) noteRefusals(display *displayFlags) {
	if count := o.refusals.Load(); count > 0 {
		display.note("%s crashed the instrumented program but not %s", report.Count(count, "input", "inputs"), o.program)
	}
}
