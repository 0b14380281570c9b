package executor

import (
	"bytes"
	"errors"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/rt"
)

var errNoServer = errors.New("it ended before colorgo's runtime answered")

func (e *Executor) launchServer() (err error) {
	l := launch{env: e.config.environment(searchSanitizerOptions, rt.ControlVariable+"=1"), inputs: e.workspace.paths}
	if l.argv = e.config.commandLine(l.inputs...); e.config.InputAsArgument {
		l.argv = e.config.commandLine(inputMark) // the runtime fills it in
	}
	if e.memory.request.Delivery == rt.InputOnStdin {
		l.stdin = fmt.Sprintf("/proc/self/fd/%d", e.workspace.inputFD)
		// The server can tell that start-up read its standard input only if there is something to read.
		if _, err := unix.Pwrite(e.workspace.inputFD, []byte{'\n'}, 0); err != nil {
			return fmt.Errorf("write the input file: %w", err)
		}
	}
	if !e.lazyBinding {
		l.env = setVariable(l.env, "LD_BIND_NOW=1") // or each run would bind them again
	}
	e.memory.request.Flags = 0
	if e.policy.forkFirst {
		e.memory.request.Flags = rt.RequestForkFirst
	} else if e.config.Graph.Lookup("setlocale") != nil {
		e.memory.request.Flags = rt.RequestLoadLocale
	}
	if e.stats.Servers++; e.stats.Servers > 1 {
		clear(e.memory.probes)
	}
	e.server, err = e.startServer(l)
	return err
}

// Restart gives the next run a new process.
func (e *Executor) Restart() { e.dropServer() }

func (e *Executor) dropServer() {
	if e.server != nil {
		e.server.stop()
		e.server = nil
	}
}

// ensureServer returns with a server that is ready, started in the way that suits the program.
func (e *Executor) ensureServer() error {
	for e.server == nil || !e.server.ready {
		if e.server == nil {
			if err := e.launchServer(); err != nil {
				return err
			}
		}
		began := time.Now()
		err := e.awaitReady(e.server, true)
		findings := e.memory.progress.Findings
		switch {
		case err == nil && findings&rt.FoundUncleanStart != 0 && !e.policy.forkFirst:
			e.policy.forkFirst = true
		case err == nil:
			e.policy.learn(findings)
			e.startupProbes, e.startTime = setProbes(e.memory.probes), time.Since(began)
			return nil
		case errors.Is(err, errNoServer) && !e.lazyBinding:
			e.lazyBinding = true
		default:
			e.dropServer()
			return e.explain(err)
		}
		e.dropServer()
	}
	return nil
}

func (e *Executor) awaitReady(s *server, interruptible bool) error {
	for start := time.Now(); time.Since(start) < e.config.StartLimit; {
		switch message := s.receive(); {
		case message.Kind == rt.MessageReady && message.Value != rt.ControlVersion:
			return graph.ErrIncompatible
		case message.Kind == rt.MessageReady:
			s.ready, s.startUp = true, s.files.take()
			return e.refusal()
		case message.Kind == rt.MessageFailed:
			return fmt.Errorf("its runtime could not start: %w", nameMemoryLimit(syscall.Errno(message.Value)))
		case message.Kind != noMessage:
			return errNoServer
		case interruptible && e.interrupted.Load():
			return ErrInterrupted
		case residentMemory(s.pid) > e.config.MemoryLimit:
			return fmt.Errorf("it took over %d MiB of memory to start", e.config.MemoryLimit>>20)
		}
	}
	return fmt.Errorf("it did not start within %v", e.config.StartLimit)
}

// refusal returns the error, if any, for the modules that the program has registered.
func (e *Executor) refusal() error {
	switch findings := e.memory.progress.Findings; {
	case findings&rt.FoundOtherABI != 0:
		return graph.ErrIncompatible
	case findings&rt.FoundOtherProgram != 0:
		return errors.New("it has changed since colorgo read it")
	}
	return nil
}

// explain names the program in an error of its start, and adds its last words if it died.
func (e *Executor) explain(err error) error {
	if errors.Is(err, ErrInterrupted) {
		return err
	}
	if errors.Is(err, errNoServer) {
		replay, _ := ReplayWith(e.config.withoutInputFile(), "/dev/null")
		if words := bytes.TrimSpace(replay.Stderr); len(words) > 0 {
			err = fmt.Errorf("%w: %.300s", err, words[bytes.LastIndexByte(words, '\n')+1:])
		}
	}
	return fmt.Errorf("run %s: %w", e.config.Program, err)
}

func setProbes(probes []uint8) []int32 {
	var set []int32
	for start := 0; ; {
		i := bytes.IndexByte(probes[start:], 1)
		if i < 0 {
			return set
		}
		set = append(set, int32(start+i))
		start += i + 1
	}
}
