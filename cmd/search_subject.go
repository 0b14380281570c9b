package cmd

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/campaign"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// subject is the program to search, as given after "--".
type subject struct {
	command []string
	path    string
	*target.Finder
}

// running returns a way to run programs, set to run this one.
func (s *subject) running(config executor.Config) executor.Config {
	config.Program, config.Args, config.Graph = s.path, s.command[1:], s.Program
	return config
}

// loadSubject checks the flags, and reads the seeds and the program.
func (f *searchFlags) loadSubject(command []string) (*subject, error) {
	if len(command) == 0 {
		return nil, errors.New(`name the program after "--", with @@ where its input file goes`)
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	if err := f.checkParts(command[1:]); err != nil {
		return nil, err
	}
	paceCollections()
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
	if err := f.readSeeds(); err != nil {
		return nil, err
	}
	if program.Lookup("dlopen") != nil || program.Lookup("dlmopen") != nil {
		if program, err = f.addOpenedLibraries(path, command[1:], program); err != nil {
			return nil, err
		}
	}
	return &subject{command: command, path: path, Finder: target.NewFinder(program)}, nil
}

// addOpenedLibraries reads the program again with the instrumented libraries that it opens when it runs the seeds.
func (f *searchFlags) addOpenedLibraries(path string, args []string, program *graph.Program) (*graph.Program, error) {
	config := f.run
	config.Program, config.Args, config.Graph = path, args, program
	opened, err := campaign.OpenedLibraries(config, f.seedSet.Inputs())
	if err != nil || len(opened) == 0 {
		return program, err
	}
	f.libraries = append(f.libraries, opened...)
	return graph.Read(path, f.libraries...)
}
