package cmd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

func init() { commands = append(commands, newManCommand) }

// The pages are written here since cobra/doc would add its Markdown parser's start-up to every compile.
func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man DIR",
		Short:   "Write the manual pages to a folder",
		Example: "  colorgo man ~/.local/share/man/man1",
		Args:    oneFolder,
		RunE:    func(command *cobra.Command, args []string) error { return writeManual(command.Root(), args[0]) },
	}
}

// oneFolder checks the arguments of a command that takes only DIR.
func oneFolder(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one folder, as in: %s", strings.TrimSpace(strings.SplitN(command.Example, "\n", 2)[0]))
	}
	return nil
}

func writeManual(root *cobra.Command, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, command := range append(documented(root), root) {
		if err := os.WriteFile(filepath.Join(dir, pageName(command)+".1"), []byte(manualPage(command)), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func documented(parent *cobra.Command) []*cobra.Command {
	var listed []*cobra.Command
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			listed = append(listed, command)
		}
	}
	return listed
}

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

func manualPage(command *cobra.Command) string {
	var page strings.Builder
	name := pageName(command)
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"colorgo %s\" \"colorgo manual\"\n", roff(strings.ToUpper(name)), version)
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n", roff(name), roff(command.Short))
	fmt.Fprintf(&page, ".SH SYNOPSIS\n%s\n", roff(command.UseLine()))
	page.WriteString(".SH DESCRIPTION\n")
	for paragraph := range strings.SplitSeq(cmp.Or(command.Long, command.Short), "\n\n") {
		if strings.Contains("\n"+paragraph, "\n ") { // a table
			fmt.Fprintf(&page, ".PP\n.nf\n%s\n.fi\n", roff(paragraph))
		} else {
			fmt.Fprintf(&page, ".PP\n%s\n", roff(paragraph))
		}
	}
	writeOptions(&page, command)
	if command.HasSubCommands() {
		page.WriteString(".SH COMMANDS\n")
	}
	for _, sub := range documented(command) {
		fmt.Fprintf(&page, ".TP\n.B %s\n%s\n", roff(sub.CommandPath()), roff(sub.Short))
	}
	if command.Example != "" {
		fmt.Fprintf(&page, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roff(command.Example))
	}
	if command.HasParent() {
		page.WriteString(".SH SEE ALSO\n.BR colorgo (1)\n")
	}
	return page.String()
}

func writeOptions(page *strings.Builder, command *cobra.Command) {
	if command.HasAvailableLocalFlags() {
		page.WriteString(".SH OPTIONS\n")
	}
	for line := range strings.Lines(command.LocalFlags().FlagUsages()) {
		line = strings.TrimSpace(line)
		if flag, usage, ok := strings.Cut(line, "  "); ok && strings.HasPrefix(flag, "-") {
			fmt.Fprintf(page, ".TP\n.B %s\n%s\n", roff(flag), roff(strings.TrimSpace(usage)))
		} else {
			fmt.Fprintln(page, roff(line))
		}
	}
}

// roff keeps text from being read as requests.
func roff(text string) string {
	escaped := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n.", "\n\\&.").Replace("\n" + text)
	return escaped[1:]
}
