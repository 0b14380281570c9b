package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Every tool's inputs are judged alike: by gcov, on a build by gcc.

// lines is a set of FILE:LINE.
type lines map[string]bool

const fileMain = "cmd/testdata/file_main.c"

// executed returns the lines that inputs execute, outside the C++ library. A run that crashes or hangs adds none.
func (s *settings) executed(p *program, inputs []string) (lines, error) {
	engine, err := filepath.Abs(fileMain)
	if err != nil {
		return nil, err
	}
	binary, _, err := s.build(p, toolchain{"gcov", "gcc", "g++", "-g -O0 --coverage", engine, nil})
	if err != nil {
		return nil, err
	}
	counters, err := os.MkdirTemp(s.work, "counters")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(counters)
	for _, input := range inputs {
		if err := replay(binary, p.args, input, "GCOV_PREFIX="+counters); err != nil {
			return nil, err
		}
	}
	return readCounters(counters)
}

// replay gives a program its input both as @@ and on stdin. How it ends does not matter.
func replay(binary string, args []string, input, variable string) error {
	const limit = 2 * time.Second
	file, err := os.Open(input)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	command := exec.CommandContext(ctx, binary)
	for _, arg := range args {
		command.Args = append(command.Args, strings.ReplaceAll(arg, "@@", input))
	}
	command.Stdin, command.Env = file, append(os.Environ(), variable)
	if err := command.Run(); command.ProcessState == nil {
		return err
	}
	return nil
}

// readCounters reads the .gcda files that GCOV_PREFIX has sent below a folder.
func readCounters(prefix string) (lines, error) {
	var files []string
	err := filepath.WalkDir(prefix, func(path string, _ fs.DirEntry, err error) error {
		if stem, ok := strings.CutSuffix(path, ".gcda"); ok && err == nil {
			files = append(files, path)
			err = os.Symlink(strings.TrimPrefix(stem, prefix)+".gcno", stem+".gcno")
		}
		return err
	})
	if err != nil || len(files) == 0 {
		return lines{}, err
	}
	text, err := exec.Command("gcov", append([]string{"--json-format", "--stdout"}, files...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("gcov: %w", err)
	}
	found := lines{}
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var object struct {
			Files []struct {
				File  string
				Lines []struct {
					Number int `json:"line_number"`
					Count  float64
				}
			}
		}
		if err := decoder.Decode(&object); err != nil {
			return nil, fmt.Errorf("gcov: %w", err)
		}
		for _, file := range object.Files {
			for _, line := range file.Lines {
				if line.Count > 0 && !strings.Contains(file.File, "/c++/") {
					found[fmt.Sprintf("%s:%d", filepath.Base(file.File), line.Number)] = true
				}
			}
		}
	}
	return found, nil
}

func (s *settings) beyondSeeds(p *program) (lines, error) {
	wanted, samplesErr := s.executed(p, p.samples)
	given, seedsErr := s.executed(p, filesIn(p.seeds()))
	maps.DeleteFunc(wanted, func(line string, _ bool) bool { return given[line] })
	return wanted, errors.Join(samplesErr, seedsErr)
}

// share returns how many of the wanted lines a folder of inputs executes, in percent.
func (s *settings) share(p *program, folder string) (float64, error) {
	wanted, wantedErr := p.wanted()
	found, foundErr := s.executed(p, filesIn(folder))
	maps.DeleteFunc(found, func(line string, _ bool) bool { return !wanted[line] })
	return 100 * float64(len(found)) / float64(len(wanted)), errors.Join(wantedErr, foundErr)
}
