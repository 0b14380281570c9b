package cmd

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/executor"
)

// registerRunFlags adds the flags that say how to run the program.
func registerRunFlags(command *cobra.Command, run *executor.Config) {
	flags := command.Flags()
	flags.DurationVar(&run.TimeLimit, "run-timeout", 0, "end a run after this long (default: calibrated from the seeds)")
	flags.Var((*byteSize)(&run.MemoryLimit), "memory-limit", "end a run that uses more than this `size`, such as 512M (default 2G)")
	flags.StringVar(&run.InputPath, "input-path", "", "put each input at this fixed `path`")
	flags.StringVar(&run.Extension, "extension", "", "end the input file's name with this `suffix`, such as .png")
	flags.BoolVar(&run.InputAsArgument, "input-as-argument", false, "put the input itself in the place of @@, not a file name")
	flags.BoolVar(&run.Scratch, "scratch", false, "run the program in a temporary working directory")
	flags.BoolVar(&run.ForkEachRun, "fork-each-run", false, "give each run a process of its own (slower)")
}

// checkRunFlags refuses flags that contradict each other, and gives the extension its dot.
func checkRunFlags(run *executor.Config) error {
	const longestExtension = 64
	switch {
	case run.TimeLimit < 0:
		return errors.New("--run-timeout cannot be negative")
	case run.InputAsArgument && (run.InputPath != "" || run.Extension != ""):
		return errors.New("--input-as-argument makes no file, so it cannot go with --input-path or --extension")
	case run.InputPath != "" && run.Extension != "":
		return errors.New("--input-path gives the file's whole name, so it cannot go with --extension")
	case strings.Contains(run.Extension, "/") || len(run.Extension) > longestExtension:
		return fmt.Errorf("--extension %s: give only the end of a file name, such as .png", run.Extension)
	case run.Extension != "":
		run.Extension = "." + strings.TrimLeft(run.Extension, "*.")
	}
	return nil
}

// sharesInputFile reports whether several jobs would write their inputs to one file.
func sharesInputFile(run *executor.Config) bool {
	return run.InputPath != "" && (!run.Scratch || !filepath.IsLocal(run.InputPath))
}

// byteSize is a flag for an amount of memory. It needs a unit, since other tools read a bare number in different ways.
type byteSize int64

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string { return strconv.FormatInt(int64(*b), 10) }

func (b *byteSize) Set(text string) error {
	text = strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
	for power, unit := range []string{"K", "M", "G", "T"} {
		digits, found := strings.CutSuffix(text, unit)
		number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if size := math.Ldexp(number, 10*(power+1)); found && err == nil && size >= 1 && size < 1<<62 {
			*b = byteSize(size)
			return nil
		}
	}
	return errors.New("write a size with its unit, such as 512M or 4G")
}
