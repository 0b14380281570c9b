package compiler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/colorgo/colorgo/internal/toolchain"
)

// Language says which of clang's two drivers to act as.
type Language int

// The drivers.
const (
	C Language = iota
	CXX
)

// A driver carries out one command line.
type driver struct {
	request
	ctx     context.Context // ends when we are told to stop
	clang   string
	scratch string // a private folder, removed at the end
}

// Run acts as clang on args, with the process's standard streams, and returns
// clang's exit status. An error is a failure of ours that has not been reported.
// If there is nothing to instrument or link, clang replaces the process.
func Run(language Language, args []string) (int, error) {
	clang, err := toolchain.FindClang()
	if err != nil {
		return 0, err
	}
	if len(args) > 0 && (args[0] == "-cc1" || args[0] == "-cc1as") {
		return 0, become(clang, args)
	}
	own := []string{"--start-no-unused-arguments", "-D__COLORGO__=1", "--end-no-unused-arguments"}
	if language == CXX {
		own = append(own, "--driver-mode=g++")
	}
	args = append(own, args...)

	d := &driver{request: readRequest(args), clang: clang}
	if !d.makesNoCode {
		if status, handled, err := d.planAndRun(); handled || err != nil {
			return status, err
		}
	}
	return 0, become(clang, args)
}

func become(clang string, args []string) error {
	err := syscall.Exec(clang, append([]string{clang}, args...), os.Environ())
	return fmt.Errorf("run %s: %w", clang, err)
}

// planAndRun reports false if the command is better left to clang: it needs nothing of us, or is wrong.
func (d *driver) planAndRun() (status int, handled bool, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	d.ctx = ctx
	if d.scratch, err = makeScratch(); err != nil {
		return 0, false, err
	}
	defer os.RemoveAll(d.scratch)

	p, err := d.plan()
	if err != nil || p.failed || !slices.ContainsFunc(p.jobs, func(j job) bool { return j.compiles() || j.precompiles() || j.links() }) {
		return 0, false, err
	}
	if d.verbose {
		fmt.Fprint(os.Stderr, p.banner)
	}
	fmt.Fprint(os.Stderr, p.warnings)
	status, err = d.runJobs(p.jobs)
	return status, true, err
}

// stopSignals leaves out those that we were started ignoring, as under nohup.
func stopSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)
}

func makeScratch() (string, error) {
	folder, err := os.MkdirTemp("", "colorgo-cc-")
	if err != nil {
		return "", fmt.Errorf("make a temporary folder (set TMPDIR): %w", err)
	}
	return filepath.Abs(folder)
}

func (d *driver) plan() (plan, error) {
	args := d.args
	if d.usedArgsFiles { // they may be too long for a command line
		path := filepath.Join(d.scratch, "clang.rsp")
		if err := writeResponseFile(path, args); err != nil {
			return plan{}, err
		}
		args = []string{"@" + path}
	}
	var text bytes.Buffer
	command := exec.CommandContext(d.ctx, d.clang, append([]string{"-###"}, args...)...)
	command.Env = append(os.Environ(), "TMPDIR="+d.scratch) // where the plan puts intermediate files
	command.Stderr = &text
	status, err := d.wait(command)
	p := parsePlan(text.String())
	p.failed = p.failed || status != 0
	return p, err
}

// runJobs goes on after a failure, as clang does, with the jobs that do not depend on it.
func (d *driver) runJobs(jobs []job) (int, error) {
	var missing []string
	result := 0
	for _, j := range jobs {
		if slices.ContainsFunc(missing, j.has) {
			missing = append(missing, j.value("-o"))
			continue
		}
		if d.verbose {
			fmt.Fprintln(os.Stderr, j)
		}
		status, err := d.runJob(j)
		if status != 0 || err != nil {
			removeOutput(j.value("-o"))
			missing = append(missing, j.value("-o"))
			result = status
		}
		if err != nil {
			return 0, err
		}
	}
	return result, nil
}

func (d *driver) runJob(j job) (int, error) {
	switch {
	case j.compiles():
		return d.compile(j)
	case j.precompiles():
		return d.runFrontEnd(j)
	case j.links():
		return d.link(j)
	default:
		return d.run(j)
	}
}

// removeOutput keeps make from taking a stale or partial file for a fresh one.
func removeOutput(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && path != "-" {
		os.Remove(path)
	}
}

func (d *driver) run(j job) (int, error) { return d.runWith(j, os.Stdin, os.Stderr) }

func (d *driver) runWith(j job, stdin io.Reader, stderr io.Writer) (int, error) {
	const longestCommand = 100_000 // bytes; far below any system's limit
	args := j[1:]
	if length(args) > longestCommand {
		path := filepath.Join(d.scratch, "job.rsp")
		if err := writeResponseFile(path, args); err != nil {
			return 0, err
		}
		args = []string{"@" + path}
	}
	command := exec.CommandContext(d.ctx, j[0], args...)
	command.Stdin, command.Stdout, command.Stderr = stdin, os.Stdout, stderr
	if j.has("-cc1") {
		command.Env = append([]string{mallocTuning}, os.Environ()...) // the user's own setting comes later, and wins
	}
	return d.wait(command)
}

// mallocTuning saves clang a tenth of its time, since it sets up a new parser for each statement of assembly.
const mallocTuning = "GLIBC_TUNABLES=glibc.malloc.tcache_count=1000:glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"

func length(args []string) int {
	total := 0
	for _, arg := range args {
		total += len(arg) + 1
	}
	return total
}

// wait runs a command, and returns its status as a shell would.
func (d *driver) wait(command *exec.Cmd) (int, error) {
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	err := command.Run()
	if d.ctx.Err() != nil {
		return 0, errors.New("interrupted")
	}
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}

func notice(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "colorgo: note: "+format+"\n", args...)
}
