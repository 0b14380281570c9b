package cmd

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/doctor"
	"github.com/colorgo/colorgo/internal/report"
)

func init() { commands = append(commands, newDoctorCommand) }

func newDoctorCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check clang, the sanitizer runtimes and Z3 by using them",
		Long: `Check clang, the sanitizer runtimes and Z3 by using them, and say what to install.

The exit code is 0 if a C program can be built and searched, even if an optional part is missing, and 1 if not.`,
		Example: "  colorgo doctor\n  COLORGO_CLANG=clang-19 colorgo doctor",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return examine(command, asJSON) },
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return command
}

func examine(command *cobra.Command, asJSON bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	out := command.OutOrStdout()
	var findings []doctor.Finding
	err = doctor.Examine(command.Context(), self, func(finding doctor.Finding) {
		findings = append(findings, finding)
		if asJSON {
			return
		}
		fmt.Fprintf(out, "%-8s %-17s %s\n", finding.Health, finding.Name, report.Plain(finding.Detail))
		if finding.Remedy != "" {
			fmt.Fprintf(out, "%26s %s\n", "try:", report.Plain(finding.Remedy))
		}
	})
	if err == nil && asJSON {
		err = printJSON(out, findings)
	}
	if err == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Health == doctor.Broken }) {
		return exitError(1)
	}
	return err
}
