// Package cmd holds colorgo's commands. It is importable so that a program can
// register a solver back end of its own and then call [Main].
package cmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/report"
)

// exitError ends the process with a status and no message: the command has already said why.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

const exitFailure = 2

// commands holds the constructor of each subcommand.
var commands []func() *cobra.Command

// Main runs the command named by os.Args and exits. Called through a link
// named colorgo-cc or colorgo-c++, it acts as that compiler.
func Main() {
	args := os.Args[1:]
	name := filepath.Base(os.Args[0])
	for _, compiler := range []string{"cc", "c++"} {
		if strings.HasSuffix(name, "-"+compiler) {
			args = append([]string{compiler}, args...)
		}
	}
	os.Exit(run(args))
}

func run(args []string) int {
	root := newRootCommand()
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitError](err); ok {
		return int(status)
	}
	prefix := "colorgo: "
	for line := range strings.Lines(strings.TrimSpace(err.Error())) { // it may quote the program's names or output
		fmt.Fprintln(os.Stderr, prefix+report.Plain(strings.TrimSuffix(line, "\n")))
		prefix = ""
	}
	return exitFailure
}

func newRootCommand() *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "colorgo",
		Short: "Find an input that takes a C or C++ program to a chosen place",
		Long: `Find an input that takes a C or C++ program to a chosen place.

Build the program once with colorgo cc, then name a line, a crash report or a patch.
Results go to stdout and progress to stderr. NO_COLOR turns colours off.`,
		Example: `  colorgo cc -O2 -g parser.c -o parser
  colorgo reach --target parser.c:120 -- ./parser @@
  colorgo report colorgo-out`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, _ []string) error {
			if showVersion {
				return printVersion(command.OutOrStdout())
			}
			return command.Help()
		},
	}
	root.Flags().BoolVar(&showVersion, "version", false, "print the version")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, command.CommandPath())
	})
	for _, construct := range commands {
		root.AddCommand(construct())
	}
	groupCommands(root)
	return root
}

// groupCommands sorts the help's list under headings. A command that is not named here comes last.
func groupCommands(root *cobra.Command) {
	groups := []struct {
		title string
		names []string
	}{
		{"Build:", []string{"cc", "c++", "doctor"}},
		{"Search:", []string{"reach", "cover", "repro", "patch", "hunt"}},
		{"Understand:", []string{"report", "graph", "replay", "test", "converse", "merge"}},
		{"Solve:", []string{"solve", "bench"}},
	}
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range root.Commands() {
			if slices.Contains(group.names, command.Name()) {
				command.GroupID = group.title
			}
		}
	}
}
