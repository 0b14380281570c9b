package executor

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/rt"
)

// Replayed tells of a plain run. Its Result has no coverage, and long output keeps only its head and tail.
type Replayed struct {
	Result
	Stdout, Stderr []byte
}

// Replay runs any program once on the file at path, which is "@@" in args or else stdin.
func Replay(program string, args []string, path string, limit time.Duration) (Replayed, error) {
	return ReplayWith(Config{Program: program, Args: args, TimeLimit: limit}, path)
}

// ReplayWith is [Replay] with every option of a Config. It needs no Graph.
func ReplayWith(config Config, path string) (Replayed, error) {
	config = config.withDefaults()
	config.Graph = nil // so the file keeps its name, which the output may show
	program, err := locate(config.Program)
	if err != nil {
		return Replayed{}, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return Replayed{}, err
	}
	input, err := os.ReadFile(path)
	if err != nil {
		return Replayed{}, err
	}
	w, err := newWorkspace(&config)
	if err != nil {
		return Replayed{}, err
	}
	defer w.close()
	l, err := replayLaunch(&config, w, path, input)
	if err != nil {
		return Replayed{}, err
	}
	replayed, err := runPlain(program, l, w.dir, watch{timeLimit: config.TimeLimit, memoryLimit: config.MemoryLimit})
	return replayed, errors.Join(err, restoreFile(path, input))
}

func replayLaunch(c *Config, w *workspace, path string, input []byte) (launch, error) {
	if w.named {
		path = w.inputPath
		if err := os.WriteFile(path, input, 0o600); err != nil {
			return launch{}, err
		}
	}
	l := launch{env: c.environment(c.reportSanitizerOptions()), stdin: os.DevNull}
	switch c.delivery() {
	case rt.InputOnStdin:
		l.stdin = path
	case rt.InputInArgument:
		text, _, _ := bytes.Cut(input, []byte{0})
		path = string(text)
	}
	l.argv = c.commandLine(path)
	return l, nil
}

func runPlain(program string, l launch, dir string, w watch) (Replayed, error) {
	var ours, theirs descriptors
	defer ours.close()
	var streams [2]output
	fds := []int{theirs.open(l.stdin, unix.O_RDONLY), -1, -1}
	streams[0].fd, fds[1] = ours.pipe(&theirs)
	streams[1].fd, fds[2] = ours.pipe(&theirs)
	lifelineRead, lifelineWrite := ours.pipe(&ours)
	pid, err := 0, errors.Join(ours.err, theirs.err)
	if err == nil {
		pid, err = spawn(program, l.argv, l.env, dir, fds...)
	}
	theirs.close()
	if err != nil {
		return Replayed{}, err
	}
	killGroupOnClose(pid, lifelineRead, lifelineWrite)

	w.restart()
	verdict := awaitExit(pid, &streams, &w)
	r := Replayed{Result: Result{Duration: time.Since(w.since)}}
	if status := killGroup(pid); verdict == withinLimits {
		r.setStatus(status)
	} else {
		r.Outcome, r.OutOfMemory = TimedOut, verdict == overMemory
	}
	streams[0].drain()
	streams[1].drain()
	r.Stdout, r.Stderr = streams[0].bytes(), streams[1].bytes()
	return r, nil
}

// killGroupOnClose has the kernel kill a process group when either end of a pipe closes, as one does when we die.
func killGroupOnClose(group int, ends ...int) {
	for _, fd := range ends {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETOWN, -group)
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGKILL))
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_ASYNC)
	}
}

// awaitExit collects output until the process has exited or passed a limit. It leaves the process unreaped.
func awaitExit(pid int, streams *[2]output, w *watch) verdict {
	exit, err := unix.PidfdOpen(pid, 0) // without one, the exit is seen at the next tick
	if err == nil {
		defer unix.Close(exit)
	}
	for checked := time.Now(); !hasExited(pid); {
		fds := []unix.PollFd{{Fd: int32(streams[0].fd)}, {Fd: int32(streams[1].fd)}, {Fd: int32(exit)}}
		for i := range fds {
			fds[i].Events = unix.POLLIN
		}
		_, _ = unix.Poll(fds, int(tick.Milliseconds()))
		for i := range streams {
			if fds[i].Revents != 0 {
				streams[i].readSome()
			}
		}
		if time.Since(checked) >= tick && !hasExited(pid) {
			if verdict := w.check(pid); verdict != withinLimits {
				return verdict
			}
			checked = time.Now()
		}
	}
	return withinLimits
}

func hasExited(pid int) bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return info.Signo != 0 || errors.Is(err, unix.ECHILD)
}
