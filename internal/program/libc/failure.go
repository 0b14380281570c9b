package libc

import (
	"slices"
	"strings"
)

// Failure returns the results by which an allocation or a system call tells that it has failed, and that it has not.
func Failure(name string) (failure, success int64, canFail bool) {
	const (
		byNull = "malloc calloc realloc reallocarray aligned_alloc strdup strndup fopen fdopen freopen opendir tmpfile popen getcwd realpath " +
			"_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t"
		byMinusOne = "open openat creat close read pread write pwrite lseek fstat stat lstat mmap munmap ftruncate fsync unlink rename mkdir " +
			"chmod chdir dup dup2 pipe fork fcntl ioctl socket setsockopt getsockname bind listen accept connect send recv " +
			"fseek fseeko ftell ftello fclose fflush mkstemp asprintf vasprintf"
		byNumber = "posix_memalign ferror pthread_create pthread_mutex_init pthread_mutex_lock"
	)
	switch name = plainName(name); {
	case slices.Contains(strings.Fields(byNull), name):
		return 0, 1, true
	case slices.Contains(strings.Fields(byMinusOne), name):
		return -1, 0, true
	}
	return 1, 0, slices.Contains(strings.Fields(byNumber), name)
}

// AwaitsNetwork reports whether a function may wait for a socket.
func AwaitsNetwork(name string) bool {
	return slices.Contains(strings.Fields("accept accept4 connect recv recvfrom recvmsg poll ppoll select pselect epoll_wait epoll_pwait"), plainName(name))
}

// OnlyComputes reports whether a function's result follows from what it is given, and not from the world outside.
func OnlyComputes(name string) bool {
	return strings.HasPrefix(name, "str") || strings.HasPrefix(name, "mem") || strings.HasPrefix(name, "wcs") || name == "bcmp" ||
		strings.HasSuffix(plainName(name), "printf")
}
