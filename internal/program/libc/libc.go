// Package libc says what the C and C++ libraries do with a program's functions: which of theirs call
// back, now or later, and which bring in other code.
package libc

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// leaves are the C library's functions that never call a function of the program's choosing.
// A name missing from the list costs only early stops, never a verdict.
var leaves = sync.OnceValue(func() map[string]bool {
	const names = `
		abort abs assert_fail atof atoi atol atoll bcmp bcopy bzero calloc ceil clearerr close cos ctype_b_loc
		ctype_get_mb_cur_max ctype_tolower_loc ctype_toupper_loc errno_location exit exp fclose feof ferror fflush
		fgetc fgets fileno floor fmod fopen fprintf fputc fputs fread free frexp fscanf fseek fseeko fstat ftell
		ftello fwrite getc getchar getdelim getenv getline gmtime isalnum isalpha isdigit islower isprint isspace
		isupper isxdigit labs ldexp localtime log log10 log2 longjmp lseek malloc memchr memcmp memcpy memmove
		mempcpy memrchr memset mmap munmap open overflow perror pow pread printf putc putchar puts read realloc
		rewind scanf setjmp setlocale siglongjmp sigsetjmp sin snprintf sprintf sqrt sscanf stack_chk_fail stat
		stpcpy strcasecmp strcat strchr strcmp strcpy strcspn strdup strerror strftime strlen strncasecmp strncat
		strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod strtof strtok strtol strtoll strtoul
		strtoull time tolower toupper uflow ungetc vfprintf vprintf vsnprintf vsprintf write
		Znwm Znam ZdlPv ZdaPv ZdlPvm ZdaPvm`
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
})

// plainName undoes glibc's renaming of a function.
func plainName(name string) string {
	name = strings.TrimLeft(name, "_")
	for _, prefix := range []string{"isoc99_", "isoc23_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	for _, suffix := range []string{"_chk", "_unlocked", "64"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// NeverCallsBack reports whether a call returns without running a function that the program has handed out.
func NeverCallsBack(name string) bool { return leaves()[plainName(name)] }

// ReturnsTwice reports whether a later jump may come back to a call of this function.
func ReturnsTwice(name string) bool {
	switch plainName(name) {
	case "setjmp", "sigsetjmp", "getcontext", "swapcontext", "vfork":
		return true
	}
	return false
}

// CallsLater reports whether a function keeps a callback to run at some other time.
func CallsLater(name string) bool {
	switch plainName(name) {
	case "atexit", "cxa_atexit", "cxa_thread_atexit", "at_quick_exit", "on_exit", "signal", "sysv_signal", "bsd_signal",
		"ssignal", "sigset", "pthread_key_create", "tss_create", "pthread_atfork", "makecontext",
		"register_printf_function", "register_printf_specifier",
		"sanitizer_set_death_callback", "sanitizer_install_malloc_and_free_hooks", "asan_set_error_report_callback",
		"ZSt13set_terminatePFvvE", "ZSt15set_new_handlerPFvvE":
		return true
	}
	return false
}

// CallsLaterThroughMemory is like CallsLater, for functions that find the callback in a struct or an object.
func CallsLaterThroughMemory(name string) bool {
	switch name = plainName(name); name {
	case "sigaction", "fopencookie", "timer_create", "mq_notify", "aio_read", "aio_write", "aio_fsync", "lio_listio", "getaddrinfo_a":
		return true
	}
	// A buffer that is given to a standard stream is flushed at exit.
	return strings.HasPrefix(name, "ZNSt9basic_ios") && strings.Contains(name, "5rdbufEP")
}

// Loaders lists the names by which a program gets at code in its own process without naming it to the linker.
func Loaders() []string {
	return []string{"dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "_DYNAMIC", "_r_debug"}
}

// Launchers lists the functions that can run another program.
func Launchers() []string {
	return []string{
		"execl", "execle", "execlp", "execv", "execve", "execveat", "execvp", "execvpe", "fexecve",
		"posix_spawn", "posix_spawnp", "pidfd_spawn", "pidfd_spawnp", "system", "popen", "_IO_popen", "wordexp", "syscall",
	}
}

// IsReserved reports whether a name is one that the toolchain calls unasked, whether or not any
// library has it: a file's start or end, a hook, a vector variant, or operator new or delete.
func IsReserved(name string) bool {
	if !strings.HasPrefix(name, "_") || name == "__clang_call_terminate" { // clang writes that one and its calls into the IR
		return false
	}
	if name == "_start" || name == "_init" || name == "_fini" {
		return true
	}
	return slices.ContainsFunc([]string{"__", "_ZGV", "_Znw", "_Zna", "_Zdl", "_Zda"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// IsLibraryName reports whether a file is named like a part of the C library, the C++ library or a compiler's runtime.
func IsLibraryName(file string) bool {
	if strings.HasSuffix(file, ".o") {
		return strings.HasSuffix(file, "crt1.o") || strings.HasPrefix(strings.TrimPrefix(file, "clang_rt."), "crt")
	}
	stem, _, _ := strings.Cut(file, ".")
	switch strings.TrimSuffix(stem, "-2") { // as in libm-2.36.a
	case "ld", "ld-linux-x86-64", "libc", "libc_nonshared", "libm", "libmvec", "libdl", "librt", "libpthread", "libresolv", "libutil",
		"libgcc", "libgcc_s", "libgcc_eh", "libatomic", "libunwind", "libclang_rt",
		"libstdc++", "libstdc++fs", "libsupc++", "libc++", "libc++abi":
		return true
	}
	return false
}

// IsLibrary reports whether a file is such a part. Its name alone is not enough: a project may have a libutil of its own.
// Beside the system's folders it may lie under one of the given ones.
func IsLibrary(path string, folders ...string) bool {
	if !IsLibraryName(filepath.Base(path)) {
		return false
	}
	path, err := filepath.EvalSymlinks(path)
	return err == nil && slices.ContainsFunc(slices.Concat(folders, []string{"/lib", "/lib64", "/usr/lib", "/usr/lib64"}), func(folder string) bool {
		return strings.HasPrefix(path, folder+"/")
	})
}

// IsHeader reports whether a source file is a header that those libraries were themselves built from.
func IsHeader(path string) bool {
	switch folder := filepath.Dir(path); {
	case strings.Contains(path, "/include/c++/"), strings.Contains(path, "/lib/clang/"), folder == "/usr/include":
		return true
	default:
		return strings.HasPrefix(path, "/usr/include/") && (strings.Contains(path, "/bits/") || filepath.Base(folder) == "sys")
	}
}
