package executor

import (
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/colorgo/colorgo/rt"
)

// job is a request to run inputs first to end of those in shared memory.
type job struct {
	mode       Mode
	flags      uint32
	first, end int
	batch      bool
	timeLimit  time.Duration
	stepLimit  int
	// teardown is as in the request.
	teardown uint32
	// uninterruptible marks a confirming run.
	uninterruptible bool
	// atEnd, unless it is nil, is given the runner's process id while that has the memory that the run left.
	atEnd func(pid int)
}

// ending says how a request ended. Inputs before done have results in shared memory.
type ending struct {
	kind    endingKind
	done    int
	status  syscall.WaitStatus // of a runner that died
	elapsed time.Duration      // of the run that had no result
}

type endingKind uint8

const (
	served endingKind = iota
	runnerDied
	killedForTime
	killedForMemory
	// serverLost means that the program killed its server or wrote to our pipe.
	serverLost
	memoryDamaged
)

// runInputs runs a job to its end, or to a run that the caller must see at once.
func (e *Executor) runInputs(j job) ([]Result, error) {
	e.results, e.traceDecoded, e.killedLast = e.results[:0], false, false
	j.timeLimit = e.config.TimeLimit
	if j.mode == Traced {
		j.timeLimit, j.stepLimit = j.timeLimit*TracedSlowdown, e.stepLimit
		if e.watching {
			j.flags |= requestWatch
		}
	}
	if e.earlyStop {
		j.flags |= rt.RequestEarlyStop
	}
	var err error
	for err == nil && len(e.results) < j.end && !e.mustReturn() {
		err = e.advance(j)
	}
	e.stats.Runs += int64(len(e.results))
	if slices.ContainsFunc(e.results, func(r Result) bool { return r.Novel != None }) {
		e.savedSeen = append(e.savedSeen[:0], e.memory.seen...)
	}
	return e.results, err
}

func (e *Executor) mustReturn() bool {
	n := len(e.results)
	return n > 0 && (e.results[n-1].Hit || e.killedLast)
}

// advance makes one request, and adds the results that it gave.
func (e *Executor) advance(j job) error {
	if e.interrupted.Load() {
		return ErrInterrupted
	}
	if err := e.ensureServer(); err != nil {
		return err
	}
	j.first = len(e.results)
	isolation := e.policy.isolation(j)
	if isolation == rt.IsolateBySnapshot && !e.policy.checked && (j.batch || e.stats.Runs >= runsBeforeCheck) {
		return e.checkSnapshot(j)
	}
	if isolation == rt.IsolateBySnapshot && e.resumption.checkIsDue() {
		_, err := e.checkResuming(j)
		return err
	}
	if e.resumption.on {
		j.flags |= requestResume
	}
	startupHit := j.mode != Lean && e.watchesStartup()
	if isolation == rt.IsolateByFork || startupHit {
		j.end = j.first + 1
	}
	end, err := e.request(j, isolation)
	if err != nil {
		return err
	}
	if isolation == rt.IsolateByFork {
		e.policy.forked()
		e.results = append(e.results, e.resultOfProcess(j.first, end))
	} else {
		e.collect(j, end)
	}
	if j.mode != Lean && len(e.results) > j.first {
		e.addStartupProbes(startupHit)
	}
	return nil
}

// collect adds the results of a runner that does many runs.
func (e *Executor) collect(j job, end ending) {
	for i := j.first; i < end.done && !e.mustReturn(); i++ {
		e.results = append(e.results, e.memory.result(i))
	}
	switch end.kind {
	case served:
	case killedForTime, killedForMemory:
		if end.done < j.end && !e.mustReturn() {
			e.results = append(e.results, e.resultOfProcess(end.done, end))
		}
	default:
		if end.kind == runnerDied && end.done == int(e.memory.request.End) {
			return // it retired after its last run
		}
		// Earlier runs may be to blame, so only a fork can say what this input does.
		if e.policy.learn(e.memory.progress.Findings); e.server != nil {
			e.policy.gaveUp(e.server.runnerRuns)
		} else {
			e.policy.gaveUp(0)
		}
	}
}

// resultOfProcess returns the result of a run that ended with its process.
func (e *Executor) resultOfProcess(i int, end ending) Result {
	var r Result
	if end.done > i {
		r = e.memory.result(i)
	} else {
		r = Result{Hit: Mode(e.memory.request.Mode) != Lean && e.memory.watchedProbeIsSet(), Duration: end.elapsed}
		e.memory.progress.NumCovered = 0
	}
	switch {
	case end.kind == killedForTime || end.kind == killedForMemory:
		r.Outcome, r.Status, r.OutOfMemory = TimedOut, 0, end.kind == killedForMemory
		e.killedLast = true
	case end.kind == memoryDamaged:
		r.Outcome, r.Status = Crashed, int(syscall.SIGSEGV)
	case end.kind != runnerDied:
		r.Outcome, r.Status = Crashed, int(syscall.SIGKILL)
	case r.Outcome == Exited || end.status.Signaled():
		r.setStatus(end.status)
	}
	return r
}

func (e *Executor) watchesStartup() bool {
	watched := e.memory.watched[:e.memory.request.NumWatched]
	return len(e.startupProbes) > 0 && slices.ContainsFunc(watched, func(probe int32) bool {
		_, found := slices.BinarySearch(e.startupProbes, probe)
		return found
	})
}

func (e *Executor) addStartupProbes(hit bool) {
	for _, probe := range e.startupProbes {
		e.memory.probes[probe] = 1
	}
	last := &e.results[len(e.results)-1]
	last.Hit = last.Hit || hit
}

// checkSnapshot gives snapshots up if a run after a restore differs from forked runs that agree with each other.
func (e *Executor) checkSnapshot(j job) error {
	e.policy.checked = true
	j.mode, j.end, j.flags = Lean, j.first+1, rt.RequestNoNovelty
	j.atEnd, j.teardown = nil, 0
	j.timeLimit += killAllowance + e.resumption.allowance
	var results []Result
	for _, isolation := range []uint32{rt.IsolateBySnapshot, rt.IsolateBySnapshot, rt.IsolateByFork, rt.IsolateByFork} {
		end, err := e.request(j, isolation)
		if err != nil || end.done != j.end || e.server == nil {
			return err
		}
		r := e.memory.result(j.first)
		if r.Outcome == TimedOut {
			return nil
		}
		r.Duration = 0
		if results = append(results, r); len(results) == 3 && results[1] == results[2] {
			return nil
		}
	}
	e.policy.alwaysFork = results[2] == results[3]
	return nil
}

// request has the executor's own server do a job, and drops the server if it is of no more use.
func (e *Executor) request(j job, isolation uint32) (ending, error) {
	s := e.server
	worn := isolation == rt.IsolateByLoop && s.runnerRuns >= loopRuns
	if s.hasRunner && (s.isolation != isolation || worn) && !s.killRunner() {
		e.dropServer()
		if err := e.ensureServer(); err != nil {
			return ending{}, err
		}
	}
	_, release := takeTurn(false)
	end, err := e.exchange(e.server, j, isolation)
	release()
	if err != nil || end.kind == serverLost || end.kind == memoryDamaged {
		e.dropServer()
	}
	return end, err
}

// exchange sends a job to a server's runner, forking one if need be, and waits for the end of it.
func (e *Executor) exchange(s *server, j job, isolation uint32) (ending, error) {
	m := e.memory
	m.request.Sequence++
	m.request.Mode, m.request.Flags = uint32(j.mode), j.flags
	if e.inputTouched && s == e.server {
		m.request.Flags, e.inputTouched = j.flags|rt.RequestInputTouched, false
	}
	m.request.First, m.request.End = uint32(j.first), uint32(j.end)
	m.request.TimeLimit, m.request.Horizon = uint64(j.timeLimit), uint64(j.stepLimit)
	m.request.Teardown, m.progress.Done = j.teardown, uint32(j.first)
	if j.atEnd != nil {
		m.request.Flags |= requestPause
	}
	if s.files.listener < 0 { // we would not learn what a stopped run has left
		m.request.Flags |= requestMustFinish
	}
	s.onChange = func() { m.heed(&s.files.changes) }
	began := time.Now()
	if s.hasRunner {
		send(s.requests, rt.MessageRun, m.request.Sequence)
	} else {
		s.hasRunner, s.isolation, s.runnerRuns = true, isolation, 0
		m.progress.Runner = 0
		e.stats.Runners++
		send(s.commands, rt.MessageSpawn, isolation)
	}
	end, err := e.supervise(s, j)
	end.done = int(m.progress.Done)
	e.countTime(j, end, time.Since(began))
	if err != nil || end.kind == serverLost {
		s.killRunner() // or it could create more
	}
	if s.files.take().undo() && isolation == rt.IsolateByLoop {
		s.killRunner() // it may count on its files
	}
	if m.damaged() || end.done < j.first || end.done > j.end || end.kind == served && end.done == j.first {
		s.killRunner()
		m.repair()
		copy(m.seen, e.savedSeen)
		return ending{kind: memoryDamaged, done: j.first}, err
	}
	s.runnerRuns += end.done - j.first
	if refusal := e.refusal(); refusal != nil {
		return end, e.explain(refusal)
	}
	return end, err
}

// countTime adds the time that the program had of a request which took so long in all.
func (e *Executor) countTime(j job, end ending, took time.Duration) {
	if e.config.ProgramTime == nil {
		return
	}
	own := end.elapsed + time.Duration(atomic.SwapUint32(&e.memory.progress.PreludeMicroseconds, 0))*time.Microsecond
	for i := j.first; i < min(end.done, j.end); i++ {
		own += e.memory.result(i).Duration
	}
	e.config.ProgramTime.Add(int64(min(own, took)))
}

// supervise waits for the reply to a request, and holds each of its runs to the limits.
func (e *Executor) supervise(s *server, j job) (ending, error) {
	w := watch{timeLimit: j.timeLimit + killAllowance + e.resumption.allowance, memoryLimit: e.config.MemoryLimit}
	if s.isolation == rt.IsolateBySnapshot {
		w.timeLimit += j.timeLimit // the runner times itself out, unless it sleeps
	}
	w.restart()
	running := uint32(j.first)
	for {
		switch message := s.receive(); message.Kind {
		case noMessage:
		case rt.MessageDone:
			return ending{kind: served}, nil
		case rt.MessageDied:
			s.hasRunner = false
			return ending{kind: runnerDied, status: syscall.WaitStatus(message.Value), elapsed: time.Since(w.since)}, nil
		case rt.MessageFailed:
			s.hasRunner = false
			return ending{kind: serverLost}, fmt.Errorf("run %s: %w", e.config.Program, nameMemoryLimit(syscall.Errno(message.Value)))
		default:
			return ending{kind: serverLost}, nil
		}
		if e.interrupted.Load() && !j.uninterruptible {
			return ending{kind: serverLost}, ErrInterrupted
		}
		if j.atEnd != nil && atomic.AndUint32(&e.memory.progress.Findings, ^uint32(foundPaused))&foundPaused != 0 {
			j.atEnd(int(atomic.LoadUint32(&e.memory.progress.Runner)))
			atomic.AndUint32(&e.memory.request.Flags, ^uint32(requestPause))
			w.restart()
		} else if done := atomic.LoadUint32(&e.memory.progress.Done); done > running && done < uint32(j.end) {
			running = done
			w.restart()
		} else if verdict := w.check(int(atomic.LoadUint32(&e.memory.progress.Runner))); verdict != withinLimits {
			if end, ok := e.killRun(s, verdict, running, &w); ok || s.isolation == rt.IsolateByFork {
				return end, nil
			}
			return ending{kind: runnerDied}, nil
		}
	}
}

// killRun reports false if the run that was over its limit had just ended, and the next was killed.
func (e *Executor) killRun(s *server, v verdict, running uint32, w *watch) (ending, bool) {
	end := ending{kind: killedForTime, elapsed: time.Since(w.since)}
	if v == overMemory {
		end.kind = killedForMemory
	}
	if !s.killRunner() {
		end.kind = serverLost
	}
	return end, e.memory.progress.Done == running
}
