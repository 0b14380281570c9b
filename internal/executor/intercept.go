package executor

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A fileCall is a system call that may change the file system. Its paths are absolute, or "" if they cannot be read.
type fileCall struct {
	effect effect
	path   string
	// source is the file that path is to be another name of.
	source string
	// exclusive means that the call fails if path exists, which is how programs take locks.
	exclusive bool
}

type effect uint8

const (
	// creates makes path if it is missing, and writes may change it if it is not.
	creates effect = iota
	writes
	links
	renames
	removes
	// other leaves something that has no path.
	other
)

// pathArgument says which arguments hold a path and the folder that it counts from.
type pathArgument struct{ folder, path int }

const workingFolder = -1

// fileCalls lists the calls to intercept, but for the opens, which depend on their flags.
var fileCalls = map[int32]struct {
	effect       effect
	exclusive    bool
	path, source pathArgument
}{
	unix.SYS_CREAT:     {effect: creates, path: pathArgument{workingFolder, 0}},
	unix.SYS_MKDIR:     {effect: creates, exclusive: true, path: pathArgument{workingFolder, 0}},
	unix.SYS_MKDIRAT:   {effect: creates, exclusive: true, path: pathArgument{0, 1}},
	unix.SYS_MKNOD:     {effect: creates, exclusive: true, path: pathArgument{workingFolder, 0}},
	unix.SYS_MKNODAT:   {effect: creates, exclusive: true, path: pathArgument{0, 1}},
	unix.SYS_SYMLINK:   {effect: creates, exclusive: true, path: pathArgument{workingFolder, 1}},
	unix.SYS_SYMLINKAT: {effect: creates, exclusive: true, path: pathArgument{1, 2}},
	unix.SYS_LINK:      {effect: links, exclusive: true, path: pathArgument{workingFolder, 1}, source: pathArgument{workingFolder, 0}},
	unix.SYS_LINKAT:    {effect: links, exclusive: true, path: pathArgument{2, 3}, source: pathArgument{0, 1}},
	unix.SYS_RENAME:    {effect: renames, path: pathArgument{workingFolder, 1}, source: pathArgument{workingFolder, 0}},
	unix.SYS_RENAMEAT:  {effect: renames, path: pathArgument{2, 3}, source: pathArgument{0, 1}},
	unix.SYS_RENAMEAT2: {effect: renames, path: pathArgument{2, 3}, source: pathArgument{0, 1}},
	unix.SYS_UNLINK:    {effect: removes, path: pathArgument{workingFolder, 0}},
	unix.SYS_UNLINKAT:  {effect: removes, path: pathArgument{0, 1}},
	unix.SYS_RMDIR:     {effect: removes, path: pathArgument{workingFolder, 0}},
	unix.SYS_TRUNCATE:  {effect: writes, path: pathArgument{workingFolder, 0}},
	unix.SYS_CHMOD:     {effect: writes, path: pathArgument{workingFolder, 0}},
	unix.SYS_FCHMODAT:  {effect: writes, path: pathArgument{0, 1}},
	unix.SYS_SHMGET:    {effect: other},
	unix.SYS_SEMGET:    {effect: other},
	unix.SYS_MSGGET:    {effect: other},
	unix.SYS_MQ_OPEN:   {effect: other},
}

const changingFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// An interceptor starts processes whose file calls wait until we have seen them. It uses seccomp's
// notifications, which reach through threads, forks and execs, and need nothing of the program.
type interceptor struct {
	// listener is -1 where the kernel has no notifications to give.
	listener int
	// tasks run on the one thread that has the filter, which its children inherit.
	tasks chan func()
}

func newInterceptor() *interceptor {
	i := &interceptor{tasks: make(chan func())}
	go func() {
		runtime.LockOSThread() // for good: the thread ends with the goroutine
		for task := range i.tasks {
			task()
		}
	}()
	i.onThread(func() { i.listener = installFilter() })
	return i
}

func (i *interceptor) onThread(task func()) {
	done := make(chan struct{})
	i.tasks <- func() {
		defer close(done)
		task()
	}
	<-done
}

func (i *interceptor) spawn(p process) (pid int, err error) {
	i.onThread(func() { pid, err = p.spawn() })
	return pid, err
}

func (i *interceptor) close() {
	close(i.tasks)
	if i.listener >= 0 {
		unix.Close(i.listener)
	}
}

func filterSteps() []unix.SockFilter {
	const number, architecture, arguments = 0, 4, 16 // offsets in struct seccomp_data
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	test := func(how uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | how | unix.BPF_K, K: value, Jt: ifSo, Jf: ifNot}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	notify := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}

	steps := []unix.SockFilter{load(architecture), test(unix.BPF_JEQ, unix.AUDIT_ARCH_X86_64, 1, 0), allow, load(number)}
	for call, flags := range map[uint32]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2} {
		steps = append(steps, test(unix.BPF_JEQ, call, 0, 4), load(arguments+8*flags), test(unix.BPF_JSET, changingFlags, 0, 1), notify, allow)
	}
	calls := []uint32{unix.SYS_OPENAT2, unix.SYS_BIND}
	for call := range fileCalls {
		calls = append(calls, uint32(call))
	}
	for n, call := range calls {
		steps = append(steps, test(unix.BPF_JEQ, call, uint8(len(calls)-n), 0))
	}
	return append(steps, allow, notify)
}

// installFilter gives the calling thread the filter, and returns its listener or -1.
func installFilter() int {
	// TSYNC_ESRCH does nothing here, but a kernel too old to let a call go on refuses it.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	if unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != nil {
		return -1
	}
	steps := filterSteps()
	program := unix.SockFprog{Len: uint16(len(steps)), Filter: &steps[0]}
	for _, flags := range []uintptr{flags | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, flags} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		if errno == 0 {
			return int(fd)
		}
	}
	return -1
}

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id     uint64
	pid    uint32
	_      uint32
	number int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

// serve shows note the call that is waiting, then lets it go on. The listener must be ready.
func (i *interceptor) serve(note func(fileCall)) {
	var n notification
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(i.listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
		return // a signal has taken the caller out of its call
	}
	if call, changes := n.decode(); changes {
		note(call)
	}
	r := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(i.listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r)))
}

func (n *notification) decode() (call fileCall, changes bool) {
	switch n.number {
	case unix.SYS_OPEN:
		return n.open(pathArgument{workingFolder, 0}, n.args[1])
	case unix.SYS_OPENAT:
		return n.open(pathArgument{0, 1}, n.args[2])
	case unix.SYS_OPENAT2:
		var flags [8]byte
		n.read(n.args[2], flags[:])
		return n.open(pathArgument{0, 1}, binary.LittleEndian.Uint64(flags[:]))
	case unix.SYS_BIND:
		var address [unix.SizeofSockaddrUnix]byte
		n.read(n.args[1], address[:min(n.args[2], uint64(len(address)))])
		name, _, _ := bytes.Cut(address[2:], []byte{0})
		if binary.LittleEndian.Uint16(address[:]) != unix.AF_UNIX || len(name) == 0 {
			return call, false
		}
		return fileCall{effect: creates, exclusive: true, path: n.resolve(unix.AT_FDCWD, string(name))}, true
	}
	known := fileCalls[n.number]
	call = fileCall{effect: known.effect, exclusive: known.exclusive}
	if call.effect != other {
		call.path = n.path(known.path)
	}
	if call.effect == links || call.effect == renames {
		call.source = n.path(known.source)
	}
	return call, true
}

func (n *notification) open(at pathArgument, flags uint64) (call fileCall, changes bool) {
	if flags&changingFlags == 0 || flags&unix.O_TMPFILE == unix.O_TMPFILE {
		return call, false
	}
	if flags&unix.O_CREAT == 0 {
		return fileCall{effect: writes, path: n.path(at)}, true
	}
	return fileCall{effect: creates, exclusive: flags&unix.O_EXCL != 0, path: n.path(at)}, true
}

// read fills buffer from the caller's memory, as far as that is mapped.
func (n *notification) read(address uint64, buffer []byte) {
	if len(buffer) == 0 {
		return
	}
	inPage := min(len(buffer), int(pageSize-address%pageSize))
	pieces := []unix.RemoteIovec{{Base: uintptr(address), Len: inPage}, {Base: uintptr(address) + uintptr(inPage), Len: len(buffer) - inPage}}
	_, _ = unix.ProcessVMReadv(int(n.pid), []unix.Iovec{{Base: &buffer[0], Len: uint64(len(buffer))}}, pieces, 0)
}

func (n *notification) path(at pathArgument) string {
	var buffer [unix.PathMax]byte
	n.read(n.args[at.path], buffer[:])
	name, _, _ := bytes.Cut(buffer[:], []byte{0})
	if at.folder == workingFolder {
		return n.resolve(unix.AT_FDCWD, string(name))
	}
	return n.resolve(int32(n.args[at.folder]), string(name))
}

func (n *notification) resolve(folder int32, name string) string {
	if name == "" {
		return ""
	} else if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	link := fmt.Sprintf("/proc/%d/fd/%d", n.pid, folder)
	if folder == unix.AT_FDCWD {
		link = fmt.Sprintf("/proc/%d/cwd", n.pid)
	}
	start, err := os.Readlink(link)
	if err != nil || !filepath.IsAbs(start) {
		return ""
	}
	return filepath.Join(start, name)
}
