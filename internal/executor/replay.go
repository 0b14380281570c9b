package executor

import (
	"cmp"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/internal/input"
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
	w, err := newWorkspace(&config)
	if err != nil {
		return Replayed{}, err
	}
	defer w.close()
	saved, err := w.present(&config, path)
	if err != nil {
		return Replayed{}, err
	}
	p := process{path: program, dir: w.dir, launch: saved.launch(&config, program)}
	if config.Parts.Has(input.Message) {
		if p.env, err = withNetwork(p.env, program); err != nil {
			return Replayed{}, err
		}
	}
	replayed, err := runPlain(p, w.watchFiles(p.inputs), watch{timeLimit: config.TimeLimit, memoryLimit: config.MemoryLimit})
	return replayed, errors.Join(err, saved.putBack())
}

func runPlain(p process, files *fileWatch, w watch) (Replayed, error) {
	_, release := takeTurn(true)
	defer release()
	defer func() { files.take().undo() }()
	var ours, theirs descriptors
	defer ours.close()
	var streams [2]output
	p.fds = []int{theirs.open(cmp.Or(p.stdin, os.DevNull), unix.O_RDONLY), -1, -1}
	streams[0].fd, p.fds[1] = ours.pipe(&theirs)
	streams[1].fd, p.fds[2] = ours.pipe(&theirs)
	lifelineRead, lifelineWrite := ours.pipe(&ours)
	pid, err := 0, errors.Join(ours.err, theirs.err)
	if err == nil {
		pid, err = files.spawn(p)
	}
	theirs.close()
	if err != nil {
		return Replayed{}, err
	}
	killGroupOnClose(pid, lifelineRead, lifelineWrite)

	w.restart()
	verdict := awaitExit(pid, &streams, files, &w)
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
func awaitExit(pid int, streams *[2]output, files *fileWatch, w *watch) verdict {
	exit, err := unix.PidfdOpen(pid, 0) // without one, the exit is seen at the next tick
	if err == nil {
		defer unix.Close(exit)
	}
	for checked := time.Now(); !hasExited(pid); {
		fds := pollFor(streams[0].fd, streams[1].fd, files.listener, exit)
		if fds[2].Revents&unix.POLLIN != 0 {
			files.serve(nil)
		}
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
