package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// program is a folder with a build script, arguments and seeds. It may have target lines, samples
// of real files, which no tool is given, and a file that marks it as untuned.
type program struct {
	name, recipe     string
	args, targets    []string
	harness, untuned bool
	listsTargets     bool
	samples          []string

	building sync.Mutex
	// wanted holds the lines that the samples execute and the seeds do not.
	wanted func() (lines, error)
}

func (p *program) seeds() string { return filepath.Join(p.recipe, "seeds") }

func filesIn(folder string) []string {
	files, _ := filepath.Glob(filepath.Join(folder, "[^.]*")) // the pattern is well formed
	return files
}

// readPrograms returns the tuned programs first.
func (s *settings) readPrograms(only []string) ([]*program, error) {
	folders := filesIn(s.recipes)
	if len(only) > 0 {
		folders = nil
		for _, name := range only {
			folders = append(folders, filepath.Join(s.recipes, name))
		}
	}
	var tuned, untuned []*program
	for _, folder := range folders {
		words := map[string][]string{}
		for name, optional := range map[string]bool{"args": false, "build": false, "targets": true, "untuned": true} {
			text, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil && (!optional || !errors.Is(err, fs.ErrNotExist)) {
				return nil, err
			}
			words[name] = strings.Fields(string(text))
		}
		p := &program{
			name: filepath.Base(folder), recipe: folder, args: words["args"], targets: words["targets"], untuned: len(words["untuned"]) > 0,
			harness: strings.Contains(strings.Join(words["build"], " "), "LIB_FUZZING_ENGINE"), samples: filesIn(filepath.Join(folder, "samples")),
		}
		p.listsTargets = len(p.targets) > 0
		p.wanted = sync.OnceValues(func() (lines, error) { return s.beyondSeeds(p) })
		if p.untuned {
			untuned = append(untuned, p)
		} else {
			tuned = append(tuned, p)
		}
	}
	return append(tuned, untuned...), nil
}

func withSamples(programs []*program) []*program {
	return slices.DeleteFunc(slices.Clone(programs), func(p *program) bool { return len(p.samples) == 0 })
}

func tunedOnly(programs []*program) []*program {
	return slices.DeleteFunc(slices.Clone(programs), func(p *program) bool { return p.untuned })
}

func (p *program) title() string {
	if p.untuned {
		return p.name + ", untuned"
	}
	return p.name
}

// toolchain is a pair of compilers.
type toolchain struct {
	name, cc, cxx string
	// flags are for compiling and linking, and engine gives a harness its main.
	flags, engine string
	env           []string
}

const optimised, fuzzerEngine = "-g -O2", "-fsanitize=fuzzer"

func (s *settings) ours() toolchain {
	return toolchain{"colorgo", s.colorgo + "-cc", s.colorgo + "-c++", optimised, fuzzerEngine, nil}
}

var (
	plain     = toolchain{"plain", "clang", "clang++", optimised, fuzzerEngine, nil}
	aflCmpLog = toolchain{"afl", "afl-clang-fast", "afl-clang-fast++", optimised, fuzzerEngine, []string{"AFL_LLVM_CMPLOG=1"}}
	libFuzzer = toolchain{"libfuzzer", "clang", "clang++", optimised + " -fsanitize=fuzzer-no-link", fuzzerEngine, nil}
)

// build returns a program's binary and how long it took to build, which the work folder remembers.
func (s *settings) build(p *program, tools toolchain) (binary string, took time.Duration, err error) {
	p.building.Lock()
	defer p.building.Unlock()
	dir := filepath.Join(s.work, tools.name, p.name)
	binary, note := filepath.Join(dir, "program"), filepath.Join(dir, "build-time")
	if text, err := os.ReadFile(note); err == nil {
		took, err = time.ParseDuration(string(text))
		return binary, took, err
	}
	command := exec.Command(filepath.Join(p.recipe, "build"), dir)
	command.Env = slices.Concat(os.Environ(), tools.env, []string{
		"CC=" + tools.cc, "CXX=" + tools.cxx, "CFLAGS=" + tools.flags, "CXXFLAGS=" + tools.flags, "LIB_FUZZING_ENGINE=" + tools.engine,
	})
	if output, err := command.CombinedOutput(); err != nil {
		return "", 0, fmt.Errorf("building %s with %s (it needs the packages in %s/packages): %w\n%s", p.name, tools.cc, p.recipe, err, output)
	}
	took = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return binary, took, os.WriteFile(note, []byte(took.String()), 0o666)
}

// buildAll gets the builds done before any timed run, which they would disturb.
func (s *settings) buildAll(programs []*program, tools toolchain) error {
	_, err := each(s.cores, len(programs), func(i int) (binary string, err error) {
		binary, _, err = s.build(programs[i], tools)
		if err == nil && len(programs[i].samples) > 0 {
			_, err = programs[i].wanted()
		}
		return binary, err
	})
	return err
}
