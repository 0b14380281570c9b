package cmd

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// .ci/promises adds this file to package cmd, under a name that puts it after those that list the commands.
func init() {
	if os.Getenv("COLORGO_DESCRIBE") != "" {
		root := newRootCommand()
		root.InitDefaultHelpCmd()
		root.InitDefaultCompletionCmd()
		describe(root)
		os.Exit(0)
	}
}

// describe prints one line for each fact that a script may rely on.
func describe(command *cobra.Command) {
	path := command.CommandPath()
	fmt.Println(path, "exists")
	for _, alias := range command.Aliases {
		fmt.Println(path, "has the alias", alias)
	}
	for count := range 4 {
		if command.ValidateArgs(strings.Fields(strings.Repeat("x ", count))) == nil {
			fmt.Println(path, "takes", count, "arguments")
		}
	}
	command.InitDefaultHelpFlag()
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		say := func(fact ...any) { fmt.Println(append([]any{path, "--" + flag.Name}, fact...)...) }
		argument, _ := pflag.UnquoteUsage(flag)
		say("has the type", flag.Value.Type()) // which tells whether it may be repeated, and whether commas split it
		say(fmt.Sprintf("has the argument %q, or %q if none is given", argument, flag.NoOptDefVal))
		if flag.Name != "jobs" { // that one depends on the machine
			say(fmt.Sprintf("has the default %q", flag.DefValue))
		}
		if flag.Shorthand != "" {
			say("is also", "-"+flag.Shorthand)
		}
		if flag.Annotations[cobra.BashCompOneRequiredFlag] == nil {
			say("is optional")
		}
	})
	for _, child := range command.Commands() {
		describe(child)
	}
}
