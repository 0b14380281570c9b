package cmd

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/input"
)

func init() { commands = append(commands, newConverseCommand) }

func newConverseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "converse INPUT -- PROGRAM [ARGUMENTS]",
		Short: "Run a program whose sockets get a saved input's messages",
		Long: `Run a program whose sockets get the messages in the folder INPUT, as in a search with --socket.

Any dynamically linked build will do. No port is opened, and no packet leaves the process.
The exit code is the program's, or 0 if it waits again when the messages are used up.`,
		Example: "  colorgo converse colorgo-out/reached/server.c_80 -- ./server",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) < 2 || command.ArgsLenAtDash() != 1 {
				return errors.New("name a saved input, and after -- the program (see colorgo converse --help)")
			}
			if _, err := os.ReadDir(args[0]); err != nil {
				return err
			}
			if _, err := (input.Format{Layout: input.Messages()}).Read(os.DirFS(args[0]), true); err != nil {
				return fmt.Errorf("read %s: %w", args[0], err)
			}
			return executor.Converse(args[0], args[1:])
		},
	}
}
