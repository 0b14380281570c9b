package executor

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/colorgo/colorgo/rt"
)

// confirmAllowance is added to the time limit of a confirming run, which also starts up and may write a report.
const confirmAllowance = 10 * time.Second

// Confirm executes the program anew on a saved file: Guided, with no early stop and nothing shared with
// earlier runs. It returns the head and tail of stderr. ProbeHit and Trace().Path then tell of this run.
// If the program changes the file, Confirm puts it back.
func (e *Executor) Confirm(path string) (result Result, stderr []byte, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return Result{}, nil, err
	}
	input, err := os.ReadFile(path)
	if err != nil {
		return Result{}, nil, err
	}
	if e.server != nil && !e.server.ready && e.ensureServer() != nil { // its start-up writes probes
		e.dropServer()
	}
	if err := e.memory.setInputs(input, uint32(len(input))); err != nil {
		return Result{}, nil, err
	}
	if result, stderr, err = e.runFresh(path); err != nil {
		return Result{}, nil, err
	}
	return result, stderr, restoreFile(path, input)
}

func (e *Executor) runFresh(path string) (Result, []byte, error) {
	j := job{
		mode: Guided, end: 1, flags: rt.RequestForkFirst | rt.RequestAllProbes | rt.RequestNoNovelty,
		timeLimit: e.config.TimeLimit + confirmAllowance, uninterruptible: true,
	}
	if e.workspace.named {
		path = e.workspace.inputPath
		defer func() { e.inputTouched = true }()
	} else {
		j.flags |= rt.RequestInputReady
	}
	l := e.launchFor(path, e.config.reportSanitizerOptions())
	l.keepStderr = true
	e.memory.clearTrace()
	clear(e.memory.probes)
	e.memory.request.Flags, e.traceDecoded = j.flags, false
	e.stats.Servers++
	s, err := e.startServer(l)
	if err != nil {
		return Result{}, nil, err
	}
	if err := e.awaitReady(s, false); err != nil {
		s.stop()
		return Result{}, nil, e.explain(err)
	}
	end, err := e.exchange(s, j, rt.IsolateByFork)
	s.stop()
	return e.resultOfProcess(0, end), s.stderr.bytes(), err
}

func restoreFile(path string, content []byte) error {
	if now, err := os.ReadFile(path); err == nil && bytes.Equal(now, content) {
		return nil
	}
	os.Remove(path)
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return fmt.Errorf("the program changed its input, which could not be put back: %w", err)
	}
	return nil
}
