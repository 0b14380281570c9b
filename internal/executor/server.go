package executor

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/rt"
)

// replyLimit bounds the wait for a server that only has to kill or to exit.
const replyLimit = 2 * time.Second

// These stand for a message where none came.
const (
	noMessage  = 0
	serverGone = 1 << 31
)

// server is a started program, as seen through its pipes.
type server struct {
	pid                         int
	commands, requests, replies int
	ours                        descriptors
	stderr                      output
	ready                       bool

	files *fileWatch
	// startUp is what the program did to files before it was ready. Every run needs that.
	startUp changes
	// onChange is called while a run waits in a call that changes a file.
	onChange func()

	// The runner that is alive, if any.
	hasRunner  bool
	isolation  uint32
	runnerRuns int
}

// launch says how to start a program.
type launch struct {
	argv, env []string
	stdin     string
	// inputs has the absolute paths of the input's files.
	inputs     []string
	keepStderr bool
	// Without randomAddresses, addresses are the same each time if the kernel allows.
	randomAddresses bool
}

func (e *Executor) startServer(l launch) (*server, error) {
	s := &server{stderr: output{fd: -1}, files: e.workspace.watchFiles(l.inputs)}
	var theirs descriptors
	defer theirs.close()
	null := theirs.open(os.DevNull, unix.O_RDWR)
	fds := []int{null, null, null, rt.FDMemory: e.memory.fd, rt.FDInput: e.workspace.inputFD}
	if l.stdin != "" {
		fds[0] = theirs.open(l.stdin, unix.O_RDONLY)
	}
	if e.config.Stdout != "" {
		fds[1] = theirs.open(e.config.Stdout, unix.O_WRONLY|unix.O_APPEND)
	}
	if l.keepStderr {
		s.stderr.fd, fds[2] = s.ours.pipe(&theirs)
	}
	fds[rt.FDCommands], s.commands = theirs.pipe(&s.ours)
	fds[rt.FDRequests], s.requests = theirs.pipe(&s.ours)
	s.replies, fds[rt.FDReplies] = s.ours.pipe(&theirs)
	err := errors.Join(theirs.err, s.ours.err)
	if err == nil {
		s.pid, err = s.files.spawn(process{path: e.path, dir: e.workspace.dir, launch: l, fds: fds})
	}
	if err != nil {
		s.ours.close()
		return nil, err
	}
	return s, nil
}

func messageBytes(m *rt.Message) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(m)), unsafe.Sizeof(*m))
}

// send ignores failure: a server that is gone shows at the next receive.
func send(fd int, kind, value uint32) {
	message := rt.Message{Kind: kind, Value: value}
	_, _ = unix.Write(fd, messageBytes(&message))
}

// receive waits for up to a tick. It blocks in the kernel, since Go's poller would add a wake-up.
func (s *server) receive() rt.Message {
	fds := pollFor(s.replies, s.stderr.fd, s.files.listener)
	if fds[0].Revents == 0 {
		if fds[1].Revents != 0 {
			s.stderr.readSome()
		}
		if fds[2].Revents&unix.POLLIN != 0 {
			s.files.serve(s.onChange)
		}
		return rt.Message{}
	}
	var message rt.Message
	buffer := messageBytes(&message)
	if n, _ := unix.Read(s.replies, buffer); n != len(buffer) || message.Kind == noMessage {
		return rt.Message{Kind: serverGone}
	}
	return message
}

// await skips messages until one of this kind, and reports whether it came.
func (s *server) await(kind uint32) bool {
	for start := time.Now(); time.Since(start) < replyLimit; {
		if got := s.receive().Kind; got == kind || got == serverGone {
			return got == kind
		}
	}
	return false
}

// killRunner reports whether the server is still of use.
func (s *server) killRunner() bool {
	if !s.hasRunner {
		return true
	}
	s.hasRunner = false
	send(s.commands, rt.MessageKill, 0)
	_ = unix.Kill(s.pid, unix.SIGCONT) // the program may have stopped its parent
	return s.await(rt.MessageDied)
}

// stop ends the server and all that it started.
func (s *server) stop() {
	s.killRunner()
	killGroup(s.pid)
	s.stderr.drain()
	s.ours.close()
	s.files.take().undo()
	s.startUp.undo()
}
