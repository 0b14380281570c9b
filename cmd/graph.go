package cmd

import (
	"errors"
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report/drawing"
	"github.com/colorgo/colorgo/internal/target"
)

func init() { commands = append(commands, newGraphCommand) }

type graphFlags struct {
	libraries    []string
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
	case len(args) == 0:
		return errors.New(`name the program after "--"`)
	}
	program, err := graph.Read(onPath(args[0]), f.libraries...)
	if err != nil {
		return err
	}
	goal, err := target.NewFinder(program).Line(f.line)
	if err != nil {
		return err
	}
	picture := drawing.New(program, &goal, f.functions)
	if f.format == "dot" {
		return picture.WriteDOT(command.OutOrStdout())
	}
	return picture.WriteText(command.OutOrStdout())
}

// onPath looks for a bare name on PATH. If it is not there, it stands for a file in the working directory.
func onPath(name string) string {
	if found, err := exec.LookPath(name); err == nil {
		return found
	}
	return name
}
