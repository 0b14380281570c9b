package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// program is a folder with a build script, seeds, arguments and target lines.
type program struct {
	name, recipe  string
	args, targets []string
	harness       bool
}

func (p *program) seeds() string { return filepath.Join(p.recipe, "seeds") }

func (s *settings) readPrograms(only []string) ([]*program, error) {
	folders, err := os.ReadDir(s.recipes)
	if err != nil {
		return nil, err
	}
	var programs []*program
	for _, folder := range folders {
		if len(only) > 0 && !slices.Contains(only, folder.Name()) {
			continue
		}
		p := &program{name: folder.Name(), recipe: filepath.Join(s.recipes, folder.Name())}
		words := map[string][]string{}
		for _, name := range []string{"args", "targets", "build"} {
			text, err := os.ReadFile(filepath.Join(p.recipe, name))
			if err != nil {
				return nil, err
			}
			words[name] = strings.Fields(string(text))
		}
		p.args, p.targets = words["args"], words["targets"]
		p.harness = strings.Contains(strings.Join(words["build"], " "), "LIB_FUZZING_ENGINE")
		programs = append(programs, p)
	}
	return programs, nil
}

// toolchain is a pair of compilers.
type toolchain struct {
	name, cc, cxx string
	env           []string
}

func (s *settings) ours() toolchain {
	return toolchain{name: "colorgo", cc: s.colorgo + "-cc", cxx: s.colorgo + "-c++"}
}

var (
	plain     = toolchain{name: "plain", cc: "clang", cxx: "clang++"}
	aflCmpLog = toolchain{name: "afl", cc: "afl-clang-fast", cxx: "afl-clang-fast++", env: []string{"AFL_LLVM_CMPLOG=1"}}
)

// build returns a program's binary and how long it took to build, which the work folder remembers.
func (s *settings) build(p *program, tools toolchain) (binary string, took time.Duration, err error) {
	dir := filepath.Join(s.work, tools.name, p.name)
	binary, note := filepath.Join(dir, "program"), filepath.Join(dir, "build-time")
	if text, err := os.ReadFile(note); err == nil {
		took, err = time.ParseDuration(string(text))
		return binary, took, err
	}
	command := exec.Command(filepath.Join(p.recipe, "build"), dir)
	command.Env = slices.Concat(os.Environ(), tools.env, []string{
		"CC=" + tools.cc, "CXX=" + tools.cxx, "CFLAGS=-g -O2", "CXXFLAGS=-g -O2", "LIB_FUZZING_ENGINE=-fsanitize=fuzzer",
	})
	if output, err := command.CombinedOutput(); err != nil {
		return "", 0, fmt.Errorf("building %s with %s (it needs the packages in %s/packages): %w\n%s", p.name, tools.cc, p.recipe, err, output)
	}
	took = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return binary, took, os.WriteFile(note, []byte(took.String()), 0o666)
}
