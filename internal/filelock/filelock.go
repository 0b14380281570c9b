// Package filelock lets one process at a time use a folder. A lock ends with its process,
// however that dies, so there is never a stale one to remove.
package filelock

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// ErrHeld means that another process has the lock.
var ErrHeld = errors.New("another colorgo is using it")

// Take creates the file at path if need be, and locks it until it is closed.
// On a file system that has no locks it succeeds and protects nothing.
func Take(path string) (*os.File, error) {
	fd, err := syscall.Open(path, syscall.O_RDWR|syscall.O_CREAT|syscall.O_CLOEXEC, 0o666)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	if err := syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		syscall.Close(fd)
		return nil, ErrHeld
	}
	return os.NewFile(uintptr(fd), path), nil
}
