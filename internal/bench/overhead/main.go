// Command overhead measures what instrumentation costs, against clang -O2 in the same run:
//
//	make && go run ./internal/bench/overhead -colorgo bin/colorgo
//
// All times are CPU times. Each is the least of several, taken in turn with its peer's.
package main

import (
	"bytes"
	"embed"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/toolchain"
)

//go:embed programs
var sources embed.FS

const repeats, compileRepeats = 9, 2

var errCut = errors.New("the trace is cut short, which would flatter the figures")

type bench struct {
	clang, colorgo string
	folder         string
}

func main() {
	var b bench
	flag.StringVar(&b.colorgo, "colorgo", "bin/colorgo", "the colorgo to measure")
	flag.StringVar(&b.folder, "keep", "", "a folder to work in and leave behind")
	only := flag.String("only", "", "comma-separated parts: a program, checksum or generated (default: all)")
	flag.Parse()
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "overhead:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string) (err error) {
	if b.clang, err = toolchain.FindClang(); err != nil {
		return err
	}
	if b.folder == "" {
		if b.folder, err = os.MkdirTemp("", "colorgo-overhead-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.folder)
	}
	if err := errors.Join(os.RemoveAll(b.path("programs")), os.CopyFS(b.folder, sources)); err != nil {
		return err
	}
	wanted := func(name string) bool { return only == "" || slices.Contains(strings.Split(only, ","), name) }
	if wanted("generated") { // while this process is small, since a child's peak memory is at least its parent's
		if err := b.measureGenerated(); err != nil {
			return err
		}
	}
	// This comes early, so that no timed compile includes that of the runtime.
	if err := b.measureMemory(); err != nil {
		return err
	}
	fmt.Printf("\nratios to %s -O2\n%-20s %8s %8s %8s %8s\n", filepath.Base(b.clang), "", "compile", "untraced", "guided", "traced")
	for _, p := range programs() {
		if wanted(p.name) {
			if err := b.measure(p); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	if wanted("checksum") {
		return b.measureChecksums()
	}
	return nil
}

func (b *bench) path(name string) string { return filepath.Join(b.folder, name) }

func compile(command ...string) (time.Duration, error) {
	spent, err := cost(append(slices.Clip(command), "-O2", "-w"))
	return spent.time, err
}

// usage is the CPU time of a command with its children, and the memory of the largest.
type usage struct {
	time    time.Duration
	peakKiB int64
}

func cost(command []string) (usage, error) {
	cmd := exec.Command(command[0], command[1:]...)
	if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
		return usage{}, errors.Join(fmt.Errorf("%s: %s", strings.Join(command, " "), output), err)
	}
	state := cmd.ProcessState
	return usage{state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}, nil
}

func (b *bench) measure(p program) error {
	arguments, err := p.arguments(b.folder)
	if err != nil {
		return err
	}
	plain, instrumented := b.path(p.name+".plain"), b.path(p.name+".instrumented")
	plainCompile, ourCompile := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for range compileRepeats {
		theirs, theirErr := compile(append([]string{b.clang, "-o", plain}, arguments...)...)
		ours, ourErr := compile(append([]string{b.colorgo, "cc", "-o", instrumented}, arguments...)...)
		if err := errors.Join(theirErr, ourErr); err != nil {
			return err
		}
		plainCompile, ourCompile = min(plainCompile, theirs), min(ourCompile, ours)
	}
	for _, w := range p.workloads {
		times, err := b.timeWorkload(w, plain, instrumented)
		if err != nil {
			return err
		}
		fmt.Printf("%-20s %8.2f %8.2f %8.2f %8.2f\n", p.name+" "+w.name, ourCompile.Seconds()/plainCompile.Seconds(),
			times[1]/times[0], times[2]/times[0], times[3]/times[0])
	}
	return nil
}

// start runs a program under an executor that guides every function.
func start(program string, args ...string) (*executor.Executor, error) {
	g, err := graph.Read(program)
	if err != nil {
		return nil, err
	}
	e, err := executor.Start(executor.Config{Program: program, Args: args, Graph: g, TimeLimit: time.Minute})
	if err == nil {
		e.Aim(make([]uint8, len(g.Blocks)), slices.Repeat([]bool{true}, len(g.Funcs)), nil)
	}
	return e, err
}

// runWhole makes a run that must end well.
func runWhole(e *executor.Executor, input []byte, mode executor.Mode) error {
	result, err := e.Run(input, mode)
	switch {
	case err != nil:
		return err
	case result.Outcome != executor.Exited || result.Status != 0:
		return fmt.Errorf("the run is %v with status %d", result.Outcome, result.Status)
	}
	return nil
}

// timeWorkload returns the times of a plain, an untraced, a guided and a traced run.
func (b *bench) timeWorkload(w workload, plain, instrumented string) ([]float64, error) {
	data, err := w.data()
	if err != nil {
		return nil, err
	}
	args := []string{b.path(w.name + ".data"), b.path(w.name + ".times")}
	if err := errors.Join(os.WriteFile(args[0], data, 0o644), os.WriteFile(args[1], nil, 0o644)); err != nil {
		return nil, err
	}
	e, err := start(instrumented, args...)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	input := bytes.Repeat([]byte("x"), 64)
	alone := func(program string) error {
		cmd := exec.Command(program, args...)
		cmd.Stdin = bytes.NewReader(input)
		return cmd.Run()
	}
	for range repeats {
		err := errors.Join(alone(plain), alone(instrumented), runWhole(e, input, executor.Guided), runWhole(e, input, executor.Traced))
		if err != nil {
			return nil, err
		}
		if e.Trace().Cut {
			return nil, errCut
		}
	}
	return leastTimes(args[1], 4)
}

// leastTimes reads the lines that runs of several kinds wrote in turn.
func leastTimes(path string, kinds int) ([]float64, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if len(lines) != kinds*repeats {
		return nil, fmt.Errorf("%d runs reported their time, of %d", len(lines), kinds*repeats)
	}
	least := make([]float64, kinds)
	for i, line := range lines {
		var nanoseconds float64
		var checksum string
		if _, err := fmt.Sscan(line, &nanoseconds, &checksum); err != nil {
			return nil, err
		}
		if !strings.HasSuffix(lines[0], " "+checksum) {
			return nil, errors.New("the builds disagree on the result")
		}
		if i < kinds || nanoseconds < least[i%kinds] {
			least[i%kinds] = nanoseconds
		}
	}
	return least, nil
}
