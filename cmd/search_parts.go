package cmd

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/input"
)

// partFlag adds a part of one kind each time that it is given, so that the parts keep the order of the command line.
type partFlag struct {
	kind   input.Kind
	layout *input.Layout
}

func (f partFlag) Type() string   { return "stringArray" }
func (f partFlag) String() string { return "" }

func (f partFlag) Set(name string) error {
	*f.layout = append(*f.layout, input.Part{Kind: f.kind, Name: name})
	return nil
}

// registerPartFlags adds the flags that give the input more parts.
func registerPartFlags(command *cobra.Command, layout *input.Layout) {
	add := func(kind input.Kind, usage string) { command.Flags().Var(partFlag{kind, layout}, string(kind), usage) }
	add(input.Option, "also choose whether to put this `text` before the other arguments; @@ in it is any text")
	add(input.Variable, "also choose whether the variable of this `name` is set, and its value")
	add(input.Argument, "also choose the text that @`NAME`@ stands for in the arguments")
	add(input.File, "also choose the content of the file that @`NAME`@ stands for in the arguments")
	command.Flags().BoolFunc("socket", "also choose the messages that the program's sockets receive; no packet leaves it", func(value string) error {
		on, err := strconv.ParseBool(value)
		if on && !layout.Has(input.Message) {
			*layout = append(*layout, input.Messages()...)
		}
		return err
	})
}

// checkParts holds the parts against the program's arguments.
func (f *searchFlags) checkParts(args []string) error {
	layout := f.run.Parts
	if err := layout.Check(); err != nil {
		return err
	}
	switch err := layout.CheckCommand(args); {
	case len(layout) > 0 && f.run.InputAsArgument:
		return errors.New("--input-as-argument cannot go with other parts; use --argument NAME, and @NAME@ in the place of @@")
	case len(layout) > 0 && err != nil:
		return err
	case err != nil: // without parts it has always been plain text
		f.display.note("%v, unless it is meant as plain text", err)
	}
	if least := len(layout.Of(nil)); f.options.MaxLength < least {
		return fmt.Errorf("--max-length %d: with these parts an input takes at least %d bytes", f.options.MaxLength, least)
	}
	if layout.Command(args).Uses(layout.Main()) > 1 && !f.run.InputAsArgument {
		f.display.note("each @@ names the same file; for a second one, add --file NAME and write @NAME@")
	}
	return nil
}
