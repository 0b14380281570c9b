package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/target"
)

func init() { commands = append(commands, newReachCommand) }

type reachFlags struct {
	searchFlags
	lines []string
}

func newReachCommand() *cobra.Command {
	var f reachFlags
	command := &cobra.Command{
		Use:   "reach --target FILE:LINE [flags] -- PROGRAM [ARGUMENTS]",
		Short: "Find an input that executes a line",
		Long: `Find an input that executes a line of a program built with colorgo cc.

@@ in the arguments stands for the input file; without it the input is stdin.
The exit code is 0 if every target was reached, 1 if one was not, and 2 on an error.`,
		Example: "  colorgo reach --target parser.c:120 --seeds sample.bin -- ./parser @@",
		RunE:    f.reach,
	}
	command.Flags().StringArrayVar(&f.lines, "target", nil, "a `FILE:LINE` to reach; FILE is any unambiguous tail of its path")
	f.register(command)
	return command
}

func (f *reachFlags) reach(command *cobra.Command, args []string) error {
	if len(f.lines) == 0 {
		return errors.New("name a place to reach, as --target FILE:LINE")
	}
	s, err := f.loadSubject(args)
	if err != nil {
		return err
	}
	var targets []target.Target
	for _, place := range f.lines {
		line, err := s.Line(place)
		if err != nil {
			return err
		}
		targets = append(targets, line)
	}
	outcome, err := f.search(command, s, targets)
	if err != nil {
		return err
	}
	return f.conclude(command, outcome)
}
