package cmd

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

const version = "0.1.0"

func init() { commands = append(commands, newVersionCommand) }

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and whether Z3 is built in",
		Example: "  colorgo version",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return printVersion(command.OutOrStdout()) },
	}
}

func printVersion(out io.Writer) error {
	facts := []string{runtime.Version(), "without Z3"}
	if builtWithZ3() {
		facts[1] = "with Z3"
	}
	if commit := buildSetting("vcs.revision"); commit != "" {
		facts = append(facts, fmt.Sprintf("commit %.12s", commit))
	}
	_, err := fmt.Fprintf(out, "colorgo %s (%s)\n", version, strings.Join(facts, ", "))
	return err
}

func builtWithZ3() bool {
	return buildSetting("CGO_ENABLED") == "1" && strings.Contains(","+buildSetting("-tags")+",", ",z3,")
}

func buildSetting(key string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == key {
				return setting.Value
			}
		}
	}
	return ""
}
