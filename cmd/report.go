package cmd

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/report/webpage"
)

func init() { commands = append(commands, newReportCommand) }

type reportFlags struct{ text, noSource bool }

func newReportCommand() *cobra.Command {
	var f reportFlags
	command := &cobra.Command{
		Use:   "report DIR",
		Short: "Write a search's results as one HTML page",
		Long: `Write DIR/report.html, one file that needs no network. With several targets it opens on the
faults, the blockers and the files. For each target it shows the verdict,
the call chain, the source with the path taken, the input against its seed with the branch
that forced each byte, and the distance over time.

It needs only the folder, also of a search that is still running. The page holds the source
of the functions on the way to each target, read from where they were compiled.`,
		Example: "  colorgo report colorgo-out\n  colorgo report --text colorgo-out",
		Args:    oneFolder,
		RunE:    f.report,
	}
	command.Flags().BoolVar(&f.noSource, "no-source", false, "leave the source text out of the page")
	command.Flags().BoolVar(&f.text, "text", false, "instead, print the verdicts again as the search did")
	command.MarkFlagsMutuallyExclusive("no-source", "text")
	return command
}

func (f *reportFlags) report(command *cobra.Command, args []string) error {
	dir, out := args[0], command.OutOrStdout()
	saved, err := output.Read(dir)
	if err != nil {
		return err
	}
	if f.text {
		return saved.Report.WriteText(out, dir, report.TextStyle{Colour: wantsColour(out)})
	}
	var page bytes.Buffer
	results := webpage.Results{Report: saved.Report, Dir: dir, Detail: saved.Detail, Input: saved.Input, NoSource: f.noSource}
	results.Lcov = saved.Result(output.CoverageName)
	if results.Faults = saved.Result(output.HuntName); results.Faults == nil {
		results.Faults = saved.Result(output.PatchName)
	}
	if err := webpage.Write(&page, results); err != nil {
		return err
	}
	if err := output.WriteResult(dir, output.PageName, page.Bytes()); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, report.Plain(filepath.Join(dir, output.PageName)))
	return err
}
