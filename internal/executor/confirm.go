package executor

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/colorgo/colorgo/rt"
)

// A fresh run also starts up and may write a report, so it gets this much beyond the time limit,
// and some multiple of what the server's start took.
const (
	freshAllowance = 3 * time.Second
	startsAllowed  = 4
	// briefAllowance stands in for both the limit and the allowance, in a brief run.
	briefAllowance = 100 * time.Millisecond
)

// Frame is an instruction on a crashed run's stack, by its address in an ELF file.
type Frame struct {
	File    string
	Address uint64
}

// Alone tells of a run of the program as a shell would make it.
type Alone struct {
	Result
	Stderr []byte
	// Marked lists the blocks that lean bodies have marked ([graph.Marks]).
	Marked []int32
	// Stack, innermost first, is empty if the program took the crash's signal over.
	Stack []Frame
}

// RunAlone runs the replay command on a saved file: lean bodies, the program's own main, the path as it is given,
// random addresses, and no file of any other run. Only with backtrace does the runtime catch crashes.
func (e *Executor) RunAlone(path string, backtrace bool) (Alone, error) {
	flags := uint32(requestAlone)
	if backtrace {
		flags |= requestBacktrace
	}
	result, stderr, err := e.runFresh(path, Lean, flags)
	alone := Alone{Result: result, Stderr: stderr, Marked: setProbes(e.memory.marks())}
	if backtrace {
		alone.Stack = e.backtrace()
	}
	e.memory.clearTrace()
	e.trace.Decode(e.memory.trace, nil, 0)
	e.traceDecoded = true
	return alone, err
}

// SetBrief has RunAlone and Confirm end a slow run soon. What it has marked by then, it has run.
func (e *Executor) SetBrief(brief bool) { e.brief = brief }

// backtrace reads the lines that rt/c/server/alone.c writes.
func (e *Executor) backtrace() []Frame {
	text, _, _ := bytes.Cut(e.memory.trace[:backtraceSize], []byte{0})
	var stack []Frame
	for line := range strings.Lines(string(text)) {
		digits, file, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		address, err := strconv.ParseUint(digits, 16, 64)
		if err != nil {
			break
		} else if file == "" {
			file = e.path
		}
		stack = append(stack, Frame{File: file, Address: address})
	}
	return stack
}

// Confirm is [Executor.RunAlone] with every function guided, and without early stop. It returns the head and
// tail of stderr. ProbeHit and Trace().Path then tell exactly what this run did.
func (e *Executor) Confirm(path string) (result Result, stderr []byte, err error) {
	aimed := slices.Clone(e.memory.guided)
	defer copy(e.memory.guided, aimed)
	for i := range aimed {
		e.memory.guided[i] = 1
	}
	return e.runFresh(path, Guided, rt.RequestInputReady)
}

// runFresh executes the program anew on a saved file. If the program changes the file, it is put back.
func (e *Executor) runFresh(path string, mode Mode, flags uint32) (Result, []byte, error) {
	if e.server != nil && !e.server.ready && e.ensureServer() != nil { // its start-up writes probes
		e.dropServer()
	}
	j := job{
		mode: mode, end: 1, flags: flags | rt.RequestForkFirst | rt.RequestAllProbes | rt.RequestNoNovelty,
		timeLimit: e.config.TimeLimit + freshAllowance + startsAllowed*e.startTime, uninterruptible: true,
	}
	if e.brief {
		j.timeLimit = briefAllowance + startsAllowed*e.startTime
	}
	for {
		alone, release := takeTurn(true)
		result, stderr, err := e.runFreshOnce(path, j)
		release()
		if alone || err != nil || !disk.shared.Load() { // otherwise it may have seen another job's first file
			return result, stderr, err
		}
	}
}

func (e *Executor) runFreshOnce(path string, j job) (result Result, stderr []byte, err error) {
	saved, err := e.workspace.present(&e.config, path)
	if err != nil {
		return result, nil, err
	}
	defer func() { err = errors.Join(err, saved.putBack()) }()
	e.inputTouched = e.inputTouched || saved.copied
	if err := e.memory.setInputs(saved.flat, uint32(len(saved.flat))); err != nil {
		return result, nil, err
	}
	l := saved.launch(&e.config, e.path, rt.ControlVariable+"=1")
	if j.mode == Guided && e.config.InputAsArgument {
		l.argv = e.config.commandLine(inputMark) // the runtime fills it in
	}
	// With much randomness a sanitizer may fail to start, and its reports do not depend on addresses.
	l.keepStderr, l.randomAddresses = true, j.mode == Lean && e.memory.progress.Findings&foundSanitizer == 0
	e.memory.clearTrace()
	clear(e.memory.probes)
	clear(e.memory.marks())
	e.memory.request.Flags, e.traceDecoded = j.flags, false
	e.stats.Servers++
	s, err := e.startServer(l)
	if errors.Is(err, syscall.E2BIG) {
		const cannotExecute = 126 // as a shell says it
		return Result{Status: cannotExecute}, nil, nil
	} else if err != nil {
		return result, nil, err
	}
	if err := e.awaitReady(s, false); err != nil {
		s.stop()
		return result, nil, e.explain(err)
	}
	end, err := e.exchange(s, j, rt.IsolateByFork)
	s.stop()
	return e.resultOfProcess(0, end), s.stderr.bytes(), err
}
