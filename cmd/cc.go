package cmd

import (
	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/compiler"
)

func init() { commands = append(commands, newCCCommand, newCXXCommand) }

func newCCCommand() *cobra.Command {
	return newCompilerCommand("cc", "parser.c", "Compile and link C as clang does, ready for a search", compiler.C)
}

func newCXXCommand() *cobra.Command {
	return newCompilerCommand("c++", "parser.cpp", "Compile and link C++ as clang++ does, ready for a search", compiler.CXX)
}

func newCompilerCommand(name, source, short string, language compiler.Language) *cobra.Command {
	return &cobra.Command{
		Use:   name + " CLANG_ARGUMENTS",
		Short: short,
		Long: short + `.

Every argument is clang's. colorgo-` + name + ` is the same command under a name that fits in CC or CXX.

Environment:
  COLORGO_CLANG     the clang to use; otherwise clang, or the newest clang-N
  COLORGO_UNTRACED  a file of src:GLOB and fun:GLOB lines, naming code to leave untraced`,
		Example:               "  colorgo " + name + " -O2 -g " + source + " -o parser\n  make CC=colorgo-cc CXX=colorgo-c++",
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, args []string) error {
			status, err := compiler.Run(language, args)
			if err == nil && status != 0 {
				return exitError(status)
			}
			return err
		},
	}
}
