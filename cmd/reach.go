package cmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/target"
)

func init() { commands = append(commands, newReachCommand) }

type reachFlags struct {
	searchFlags
	lines, functions, lists, sequences []string
	marked                             bool
	sarif, via                         string
}

func newReachCommand() *cobra.Command {
	var f reachFlags
	command := &cobra.Command{
		Use:   "reach --target FILE:LINE [flags] -- PROGRAM [ARGUMENTS]",
		Short: "Find an input that executes a line",
		Long: `Find an input that executes a line of a program built with colorgo cc.

The flags that name targets may be combined, and all but --sarif may be repeated.
@@ in the arguments stands for the input file; without it the input is stdin.
The exit code is 0 if every target was reached, 1 if one was not, and 2 on an error.`,
		Example: `  colorgo reach --target parser.c:120 --seeds sample.bin -- ./parser @@
  colorgo reach --function 'json::Parser::array' -- ./parser
  colorgo reach --sarif findings.sarif -- ./parser @@`,
		RunE: f.reach,
	}
	flags := command.Flags()
	flags.StringArrayVar(&f.lines, "target", nil, "a `FILE:LINE` or FILE:FIRST-LAST to reach; FILE is any unambiguous tail of its path")
	flags.StringArrayVar(&f.functions, "function", nil, "a function to enter, by its `NAME` in the source")
	flags.StringArrayVar(&f.lists, "targets", nil, "a `file` with a FILE:LINE and an optional weight on each line, as AFLGo's BBtargets.txt")
	flags.StringArrayVar(&f.sequences, "sequence", nil, "lines to execute in order, as `a.c:1,b.c:2`")
	flags.StringVar(&f.sarif, "sarif", "", "reach the findings of this SARIF `file`, and write it back with verdicts")
	flags.BoolVar(&f.marked, "marked", false, "reach each COLORGO_TARGET() in the source (see colorgo header)")
	flags.StringVar(&f.via, "via", "", "steer along a call chain, outermost function first, as `f,g,h`")
	f.register(command)
	return command
}

func (f *reachFlags) reach(command *cobra.Command, args []string) error {
	if len(f.lines)+len(f.functions)+len(f.lists)+len(f.sequences) == 0 && f.sarif == "" && !f.marked {
		return errors.New("name a place to reach, as --target FILE:LINE, or with --function, --targets, --sequence, --sarif or --marked")
	}
	s, err := f.loadSubject(args)
	if err != nil {
		return err
	}
	targets, err := f.namedTargets(command, s)
	if err != nil {
		return err
	}
	analysis, err := f.readFindings(command, s)
	if err != nil {
		return err
	}
	targets = distinct(slices.Concat(targets, analysis.targets))
	chain, err := s.Via(target.SplitNames(f.via))
	if err != nil {
		return fmt.Errorf("--via: %w", err)
	}
	for i := range targets {
		targets[i].Place().Calls = chain
	}
	outcome, err := f.search(command, s, targets)
	if err != nil {
		return err
	}
	if err := f.writeFindings(analysis, outcome); err != nil {
		return err
	}
	return f.conclude(command, outcome)
}

func (f *reachFlags) namedTargets(command *cobra.Command, s *subject) ([]target.Target, error) {
	var targets []target.Target
	for _, place := range f.lines {
		lines, err := s.Range(place)
		if err != nil {
			return nil, err
		}
		targets = append(targets, lines...)
	}
	for _, source := range []struct {
		names []string
		find  func(string) (target.Target, error)
	}{{f.functions, s.Function}, {f.sequences, s.Sequence}} {
		for _, name := range source.names {
			found, err := source.find(name)
			if err != nil {
				return nil, err
			}
			targets = append(targets, found)
		}
	}
	for _, path := range f.lists {
		listed, err := f.listedTargets(command, s, path)
		if err != nil {
			return nil, err
		}
		targets = append(targets, listed...)
	}
	if f.marked {
		marks := s.Marks()
		if len(marks) == 0 {
			return nil, errors.New("--marked: the program has no COLORGO_TARGET()")
		}
		targets = append(targets, marks...)
	}
	return targets, nil
}

// listedTargets passes over the lines that the program lacks, since tools make these lists from whole projects.
func (f *reachFlags) listedTargets(command *cobra.Command, s *subject, path string) ([]target.Target, error) {
	list, err := parseFile(command, path, target.ParseList)
	if err != nil {
		return nil, err
	}
	var targets []target.Target
	var skipped []error
	for _, entry := range list {
		line, err := s.Line(entry.Place)
		switch {
		case err == nil:
			line.Weight = entry.Weight
			targets = append(targets, line)
		case errors.Is(err, target.ErrNoCode) || errors.Is(err, target.ErrNoFile):
			skipped = append(skipped, err)
		default:
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return targets, f.noteSkipped(path, skipped, len(targets))
}

// noteSkipped tells of a file's entries that give no target. It is an error if none is left.
func (f *reachFlags) noteSkipped(path string, skipped []error, left int) error {
	const mostShown = 10
	if left == 0 && len(skipped) > 0 {
		return fmt.Errorf("%s: none of its places is in the program: %w", path, skipped[0])
	}
	for _, reason := range skipped[:min(len(skipped), mostShown)] {
		f.display.note("%s: skipped: %v", path, reason)
	}
	if len(skipped) > mostShown {
		f.display.note("%s: skipped %d more", path, len(skipped)-mostShown)
	}
	return nil
}

// distinct merges the targets that have one name.
func distinct(targets []target.Target) []target.Target {
	var merged []target.Target
	indexOf := map[string]int{}
	for _, t := range targets {
		if i, known := indexOf[t.Name]; known {
			merged[i].Weight, merged[i].Hints = max(merged[i].Weight, t.Weight), append(merged[i].Hints, t.Hints...)
		} else {
			indexOf[t.Name], merged = len(merged), append(merged, t)
		}
	}
	return merged
}
