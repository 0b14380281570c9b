package colour

import (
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

func neverCallsBack(name string) bool { return leaves()[plainName(name)] }

// returnsTwice reports whether a later jump may come back to a call of this function.
func returnsTwice(name string) bool {
	switch plainName(name) {
	case "setjmp", "sigsetjmp", "getcontext", "swapcontext", "vfork":
		return true
	}
	return false
}

// callsLater reports whether a function keeps a callback to run at some other time.
func callsLater(name string) bool {
	switch plainName(name) {
	case "atexit", "cxa_atexit", "cxa_thread_atexit", "at_quick_exit", "on_exit", "signal", "sysv_signal",
		"pthread_key_create", "pthread_atfork", "makecontext", "ZSt13set_terminatePFvvE", "ZSt15set_new_handlerPFvvE":
		return true
	}
	return false
}

// callsLaterThroughMemory is like callsLater, for functions that find the callback in a struct.
func callsLaterThroughMemory(name string) bool {
	switch plainName(name) {
	case "sigaction", "fopencookie", "timer_create":
		return true
	}
	return false
}

// calledImplicitly reports whether the compiler or the linker may add a call that the graph does not show.
func calledImplicitly(name string) bool {
	return neverCallsBack(name) || strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "_Z")
}
