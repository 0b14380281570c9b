package executor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// locate returns a program's absolute path, searching PATH for a bare name that is not in the current folder.
func locate(program string) (string, error) {
	if _, err := os.Stat(program); err != nil && !strings.Contains(program, "/") {
		if program, err = exec.LookPath(program); err != nil {
			return "", err
		}
	}
	return filepath.Abs(program)
}

// process says how to start a program.
type process struct {
	path, dir string
	launch
	fds []int
}

// spawn starts the program in a session of its own, out of reach of the terminal's signals.
// The caller has locked its thread, since a personality belongs to a thread.
func (p *process) spawn() (int, error) {
	const query, noRandomAddresses = 0xffffffff, 0x0040000
	if old, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, query, 0, 0); errno == 0 && !p.randomAddresses {
		_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, old|noRandomAddresses, 0, 0)
		defer func() { _, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, old, 0, 0) }()
	}
	files := make([]uintptr, len(p.fds))
	for i, fd := range p.fds {
		files[i] = uintptr(fd)
	}
	pid, err := syscall.ForkExec(p.path, p.argv, &syscall.ProcAttr{
		Dir: p.dir, Env: p.env, Files: files,
		Sys: &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		return 0, fmt.Errorf("run %s: %w", p.argv[0], err)
	}
	return pid, nil
}

// killGroup kills a child of ours and its process group, and returns how the child ended.
func killGroup(pid int) syscall.WaitStatus {
	_ = unix.Kill(-pid, unix.SIGKILL)
	var status syscall.WaitStatus
	for {
		if _, err := syscall.Wait4(pid, &status, 0, nil); !errors.Is(err, unix.EINTR) {
			return status
		}
	}
}

// descriptors opens and closes descriptors as a set. After a failure it opens no more, and err is set.
type descriptors struct {
	fds []int
	err error
}

func (d *descriptors) open(path string, flags int) int {
	if d.err != nil {
		return -1
	}
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0)
	if err != nil {
		d.err = &os.PathError{Op: "open", Path: path, Err: err}
		return -1
	}
	d.fds = append(d.fds, fd)
	return fd
}

// pipe opens a pipe whose reading end belongs to d and whose writing end to writer.
func (d *descriptors) pipe(writer *descriptors) (read, write int) {
	var ends [2]int
	if d.err == nil {
		d.err = os.NewSyscallError("pipe", unix.Pipe2(ends[:], unix.O_CLOEXEC))
	}
	if d.err != nil {
		return -1, -1
	}
	d.fds, writer.fds = append(d.fds, ends[0]), append(writer.fds, ends[1])
	return ends[0], ends[1]
}

func (d *descriptors) close() {
	for _, fd := range d.fds {
		unix.Close(fd)
	}
	d.fds = nil
}

// pollFor waits for up to a tick until one of some descriptors can be read. Negative ones are passed over.
func pollFor(fds ...int) (polled [4]unix.PollFd) {
	for i, fd := range fds {
		polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	}
	_, _ = unix.Poll(polled[:len(fds)], int(tick.Milliseconds())) // after a signal, none is ready
	return polled
}
