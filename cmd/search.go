package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/internal/output"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/target"
)

// subject is the program to search, as given after "--".
type subject struct {
	command []string
	path    string
	*target.Finder
}

func (f *searchFlags) loadSubject(command []string) (*subject, error) {
	if len(command) == 0 {
		return nil, errors.New(`name the program after "--", with @@ where its input file goes`)
	}
	path := command[0]
	if !strings.Contains(path, "/") {
		if found, err := exec.LookPath(path); err == nil {
			path = found
		} else if _, err := os.Stat(path); err == nil {
			path = "./" + path
			command = slices.Concat([]string{path}, command[1:])
		}
	}
	program, err := graph.Read(path, f.libraries...)
	if err != nil {
		return nil, err
	}
	return &subject{command: command, path: path, Finder: target.NewFinder(program)}, nil
}

// search looks for targets and writes the output folder.
func (f *searchFlags) search(command *cobra.Command, s *subject, targets []target.Target) (*report.Report, error) {
	options, err := f.searchOptions()
	if err != nil {
		return nil, err
	}
	names := make([]string, len(targets))
	for i := range targets {
		names[i] = targets[i].Name
	}
	folder, err := output.Open(f.out, s.Program, s.command, names)
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	options.Targets, options.Store = targets, folder
	options.Run.Program, options.Run.Args, options.Run.Graph = s.path, s.command[1:], s.Program

	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if f.timeout > 0 {
		ctx, stop = context.WithTimeout(ctx, f.timeout)
		defer stop()
	}
	running := search.New(options)
	stopProgress := f.display.showProgress(ctx, s, running, len(targets))
	verdicts, searchErr := running.Run(ctx)
	stopProgress()
	outcome, err := folder.Finish(verdicts, report.NewTotals(s.Program, running.Stats(), running.Losses()))
	return outcome, errors.Join(searchErr, err)
}
