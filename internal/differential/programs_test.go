package differential

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/toolchain"
)

var (
	colorgo        = flag.String("colorgo", "", "the absolute path of the colorgo to test; see make differential")
	csmithPrograms = flag.Int("csmith", 0, "how many random programs to compare")
	programs       = flag.String("programs", "", "a folder of real programs: each has a script `build`, `args`, and inputs in seeds or samples")
)

func installedClangs(t *testing.T) []string {
	if *colorgo == "" {
		t.Skip("run make differential")
	}
	const oldest, beyondNewest = 14, 40
	var clangs []string
	for version := oldest; version < beyondNewest && os.Getenv("COLORGO_CLANG") == ""; version++ {
		if path, err := exec.LookPath("clang-" + strconv.Itoa(version)); err == nil {
			clangs = append(clangs, path)
		}
	}
	if clangs != nil {
		return clangs
	}
	clang, err := toolchain.FindClang()
	must(t, err)
	return []string{clang}
}

// A folder is where a test runs commands, with more variables in their environment.
type folder struct {
	*testing.T
	path string
	env  []string
}

func (f folder) run(limit time.Duration, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(f.Context(), limit)
	defer cancel()
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Env = f.path, append(os.Environ(), f.env...)
	output, err := command.CombinedOutput()
	return string(output), err
}

// build fails also if any code falls back to a plain compile.
func (f folder) build(args ...string) {
	f.Helper()
	if output, err := f.run(20*time.Minute, args...); err != nil || strings.Contains(output, "colorgo: note:") {
		f.Fatalf("%v: %v\n%s", args, err, output)
	}
}

// TestCsmith takes turns among the installed clangs and two levels.
func TestCsmith(t *testing.T) {
	clangs := installedClangs(t)
	for i := range *csmithPrograms {
		clang, level := clangs[i%len(clangs)], []string{"-O2", "-O0"}[i/len(clangs)%2]
		t.Run(fmt.Sprint(i, filepath.Base(clang), level), func(t *testing.T) {
			t.Parallel()
			f := folder{t, t.TempDir(), []string{"COLORGO_CLANG=" + clang}}
			flags := []string{level, "-w", "-I/usr/include/csmith", "random.c", "-o"}
			// Some programs never end; the next seed of this test's own series replaces them.
			for seed := i + 1; ; seed += *csmithPrograms {
				f.build("csmith", "--seed", strconv.Itoa(seed), "--max-funcs", "4", "--max-block-depth", "3", "--output", "random.c")
				f.build(append(append([]string{clang}, flags...), "plain")...)
				if _, err := f.run(time.Second, "./plain"); err == nil {
					t.Log("seed", seed)
					break
				}
			}
			f.build(append(append([]string{*colorgo, "cc"}, flags...), "instrumented")...)
			input := filepath.Join(f.path, "input")
			must(t, os.WriteFile(input, nil, 0o600))
			newPair(t, filepath.Join(f.path, "plain"), filepath.Join(f.path, "instrumented")).compare(input)
		})
	}
}

func TestRealPrograms(t *testing.T) {
	clang := installedClangs(t)[0]
	scripts, _ := filepath.Glob(filepath.Join(*programs, "*", "build"))
	if len(scripts) == 0 {
		t.Fatalf("no programs in %q", *programs)
	}
	fileMain, err := filepath.Abs("../../cmd/testdata/file_main.c")
	must(t, err)
	for _, script := range scripts {
		source := filepath.Dir(script)
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			f := folder{T: t, path: t.TempDir()}
			f.build(clang, "-c", fileMain, "-o", "main.o")
			f.env = []string{
				"CC=" + clang, "CXX=" + strings.Replace(clang, "clang-", "clang++-", 1), "CFLAGS=-O1", "CXXFLAGS=-O1",
				"LIB_FUZZING_ENGINE=" + filepath.Join(f.path, "main.o"),
			}
			f.build(script, "plain")
			f.env = []string{
				"CC=" + *colorgo + "-cc", "CXX=" + *colorgo + "-c++", "CFLAGS=-O2", "CXXFLAGS=-O2",
				"LIB_FUZZING_ENGINE=-fsanitize=fuzzer", "COLORGO_CLANG=" + clang,
			}
			f.build(script, "instrumented")
			args, err := os.ReadFile(filepath.Join(source, "args"))
			must(t, err)
			p := newPair(t, filepath.Join(f.path, "plain/program"), filepath.Join(f.path, "instrumented/program"), strings.Fields(string(args))...)
			inputs, _ := filepath.Glob(filepath.Join(source, "seeds", "*"))
			samples, _ := filepath.Glob(filepath.Join(source, "samples", "*"))
			inputs = append(inputs, samples...)
			if len(inputs) == 0 {
				t.Fatal("no inputs")
			}
			for _, input := range inputs {
				p.compare(input)
			}
		})
	}
}
