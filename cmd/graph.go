package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/drawing"
)

func init() { commands = append(commands, newGraphCommand) }

type graphFlags struct {
	searchFlags
	line, format string
	functions    int
}

func newGraphCommand() *cobra.Command {
	var f graphFlags
	command := &cobra.Command{
		Use:   "graph --target FILE:LINE [flags] -- PROGRAM",
		Short: "Show what leads to a line, without searching",
		Long: `Show the program's graph as it is coloured for a line. The program is not run.

The text lists the functions that lead to the line, and in each the branches and calls that
matter: about how many branches remain from there, and which way to go. DOT is for Graphviz.`,
		Example: `  colorgo graph --target parser.c:120 -- ./parser
  colorgo graph --target parser.c:120 --format dot -- ./parser | dot -Tsvg > graph.svg`,
		RunE: f.draw,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.SetInterspersed(false)
	flags.StringVar(&f.line, "target", "", "the `FILE:LINE` to colour for")
	flags.StringVar(&f.format, "format", "text", "text or dot")
	flags.IntVar(&f.functions, "functions", 12, "show the shortest way, and the nearest other functions up to this `number` in all")
	flags.StringArrayVar(&f.libraries, "library", nil, "include this shared `library`, which the program loads with dlopen")
	return command
}

func (f *graphFlags) draw(command *cobra.Command, args []string) error {
	switch {
	case f.line == "":
		return errors.New("name a line, as --target FILE:LINE")
	case f.format != "text" && f.format != "dot":
		return fmt.Errorf("--format %s: choose text or dot", f.format)
	case f.functions < 0:
		return errors.New("--functions cannot be negative")
	}
	s, err := f.loadSubject(args)
	if err != nil {
		return err
	}
	goal, err := s.Line(f.line)
	if err != nil {
		return err
	}
	picture := drawing.New(s.Program, &goal, f.functions)
	if f.format == "dot" {
		return picture.WriteDOT(command.OutOrStdout())
	}
	return picture.WriteText(command.OutOrStdout())
}
