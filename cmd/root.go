// Package cmd holds colorgo's commands. It is importable so that a program can
// register a solver back end of its own and then call [Main].
package cmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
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
	fmt.Fprintln(os.Stderr, "colorgo:", err)
	return exitFailure
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "colorgo",
		Short:         "Find an input that takes a C or C++ program to a chosen place",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, construct := range commands {
		root.AddCommand(construct())
	}
	return root
}
