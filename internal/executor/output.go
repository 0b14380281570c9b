package executor

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// keptOutput is how much of each end of a stream is kept.
const keptOutput = 128 << 10

// output collects the head and the tail of what a program writes to a pipe.
type output struct {
	fd         int // -1 at the end of the stream
	head, tail []byte
	total      int
	buffer     []byte
}

// readSome is called when the pipe is ready.
func (o *output) readSome() {
	if o.buffer == nil {
		o.buffer = make([]byte, 16<<10)
	}
	n, err := unix.Read(o.fd, o.buffer)
	if n > 0 {
		o.add(o.buffer[:n])
	} else if !errors.Is(err, unix.EINTR) {
		o.fd = -1
	}
}

// drain takes what is left in the pipe, but no more than a pipe can hold: a writer may have escaped us.
func (o *output) drain() {
	const largestPipe = 1 << 20
	for limit := o.total + largestPipe; o.fd >= 0 && o.total < limit; {
		fds := []unix.PollFd{{Fd: int32(o.fd), Events: unix.POLLIN}}
		if n, err := unix.Poll(fds, 0); n == 0 && err == nil || fds[0].Revents == unix.POLLHUP {
			return
		} else if err == nil {
			o.readSome()
		}
	}
}

func (o *output) add(data []byte) {
	o.total += len(data)
	n := min(len(data), keptOutput-len(o.head))
	o.head = append(o.head, data[:n]...)
	if len(o.tail) > 2*keptOutput {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-keptOutput:]...)
	}
	o.tail = append(o.tail, data[n:]...)
}

func (o *output) bytes() []byte {
	content, tail := o.head, o.tail[max(0, len(o.tail)-keptOutput):]
	if missing := o.total - len(content) - len(tail); missing > 0 {
		content = fmt.Appendf(content, "\n[%d bytes left out]\n", missing)
	}
	return append(content, tail...)
}
