package rt

import "strings"

const modelPrefix = "__colorgo_model_"

// Model names the runtime's stand-in for a function of libc or libstdc++. The stand-in has the
// function's own type, calls it, and keeps track of labels. Full bodies call it instead, unless
// the program defines the function, or one of [ModelNeeds], itself.
func Model(name string) (replacement string, ok bool) {
	name = canonicalName(name)
	if !hasModel(name) {
		return "", false
	}
	return modelPrefix + name, true
}

// ModelNeeds lists the other functions that the model of a function calls.
func ModelNeeds(name string) []string {
	var needs []string
	if canonical := canonicalName(name); canonical != name {
		name, needs = canonical, append(needs, canonical)
	}
	switch name {
	case "atoi", "atol":
		return append(needs, "strtol")
	case "atoll":
		return append(needs, "strtol", "strtoll")
	case "atof":
		return append(needs, "strtod")
	case "setenv":
		return append(needs, "getenv")
	case "fmemopen":
		return append(needs, "ftell")
	case "getchar":
		return append(needs, "getc")
	case "getc_unlocked", "getchar_unlocked":
		return append(needs, "__uflow")
	case "getline":
		return append(needs, "getdelim", "__getdelim")
	case "qsort", "qsort_r":
		return append(needs, "qsort_r", "malloc", "free")
	case "sprintf", "vsprintf", "snprintf", "vsnprintf", "asprintf", "vasprintf":
		return append(needs, "v"+strings.TrimPrefix(name, "v"), "vsnprintf")
	}
	if strings.HasSuffix(name, "printf_chk") {
		return append(needs, "vsnprintf")
	}
	if start, isScanf := strings.CutSuffix(name, "scanf"); isScanf {
		prefix := start[:strings.LastIndexByte(start, '_')+1]
		if strings.HasSuffix(start, "s") {
			return append(needs, prefix+"vsscanf")
		}
		return append(needs, prefix+"vfscanf")
	}
	return needs
}

// canonicalName resolves the names that glibc on x86-64 gives to one and the same function.
func canonicalName(name string) string {
	switch name {
	case "pread64", "pwrite64", "preadv64", "lseek64", "mmap64", "fstat64", "stat64", "lstat64", "fstatat64", "fsetpos64":
		return name[:len(name)-len("64")]
	case "__pread64_chk":
		return "__pread_chk"
	case "fseeko", "fseeko64":
		return "fseek"
	case "ftello", "ftello64":
		return "ftell"
	case "fgetc", "_IO_getc":
		return "getc"
	case "putc", "_IO_putc":
		return "fputc"
	case "fgetc_unlocked":
		return "getc_unlocked"
	case "__getdelim", "__strdup", "__strndup", "__strtok_r", "__mempcpy", "__stpcpy", "__rawmemchr":
		return name[len("__"):]
	}
	return name
}

func hasModel(name string) bool {
	switch name {
	// libc_file.c
	case "read", "__read_chk", "pread", "__pread_chk", "readv", "preadv", "lseek", "fstat", "stat", "lstat",
		"fstatat", "mmap", "munmap", "syscall", "recv", "__recv_chk", "recvfrom", "__recvfrom_chk", "recvmsg", "recvmmsg":
	// libc_detour.c
	case "write", "pwrite", "writev", "send", "sendto", "sendmsg", "fwrite", "fwrite_unlocked", "fputs", "fputc",
		"socketpair", "fmemopen", "open_memstream", "fflush", "fclose", "setenv":
	// libc_stdio.c
	case "getc", "getc_unlocked", "getchar", "getchar_unlocked", "__uflow", "ungetc", "fread", "__fread_chk",
		"fread_unlocked", "__fread_unlocked_chk", "fgets", "__fgets_chk", "fgets_unlocked",
		"__fgets_unlocked_chk", "getdelim", "getline", "fseek", "rewind", "fsetpos", "ftell", "feof",
		"feof_unlocked":
	// libc_scanf.c
	case "vfscanf", "vscanf", "vsscanf", "fscanf", "scanf", "sscanf", "__isoc99_vfscanf", "__isoc99_vscanf",
		"__isoc99_vsscanf", "__isoc99_fscanf", "__isoc99_scanf", "__isoc99_sscanf", "__isoc23_vfscanf",
		"__isoc23_vscanf", "__isoc23_vsscanf", "__isoc23_fscanf", "__isoc23_scanf", "__isoc23_sscanf":
	// libc_printf.c
	case "vsprintf", "sprintf", "vsnprintf", "snprintf", "vasprintf", "asprintf", "__vsprintf_chk", "__sprintf_chk",
		"__vsnprintf_chk", "__snprintf_chk", "__vasprintf_chk", "__asprintf_chk":
	// libc_memory.c
	case "malloc", "calloc", "aligned_alloc", "memalign", "posix_memalign", "realloc", "reallocarray", "free",
		"memcpy", "__memcpy_chk", "memmove", "__memmove_chk", "mempcpy", "__mempcpy_chk", "bcopy", "memccpy",
		"memset", "__memset_chk", "bzero", "explicit_bzero", "__explicit_bzero_chk", "qsort", "qsort_r":
	// libc_search.c
	case "strlen", "strnlen", "strchr", "strchrnul", "memchr", "rawmemchr", "strrchr", "memrchr", "strcspn",
		"strspn", "strpbrk", "strstr", "strcasestr", "memmem", "strcmp", "strcoll", "strcasecmp", "memcmp",
		"bcmp", "strncmp", "strncasecmp":
	// libc_string.c
	case "strcpy", "__strcpy_chk", "stpcpy", "__stpcpy_chk", "strcat", "__strcat_chk", "strncpy", "__strncpy_chk",
		"stpncpy", "__stpncpy_chk", "strncat", "__strncat_chk", "strdup", "strndup", "strtok", "strtok_r",
		"strsep":
	// libc_number.c
	case "strtol", "strtoll", "strtoimax", "strtoul", "strtoull", "strtoumax", "atoi", "atol", "atoll", "strtod",
		"strtof", "atof", "isalnum", "isalpha", "isblank", "iscntrl", "isdigit", "isgraph", "islower", "isprint",
		"ispunct", "isspace", "isupper", "isxdigit", "tolower", "toupper", "htons", "htonl", "ntohs", "ntohl",
		"abs", "labs", "llabs", "sqrt", "sqrtf", "__isoc23_strtol", "__isoc23_strtoll", "__isoc23_strtoimax",
		"__isoc23_strtoul", "__isoc23_strtoull", "__isoc23_strtoumax", "strtoll_l", "strtoull_l", "strtod_l", "strtof_l":
	// libc_wide.c
	case "wcscmp", "wcsncmp", "wmemcmp", "wcscpy", "wcsncpy", "wmemcpy", "wmemmove", "mbstowcs":
	// libc_pattern.c
	case "regcomp", "regexec", "fnmatch":
	// libc_options.c
	case "getenv", "secure_getenv", "getopt", "__posix_getopt", "getopt_long", "getopt_long_only":
	// libstdcxx_new.c
	case "_Znwm", "_Znam", "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t", "_ZnwmSt11align_val_t",
		"_ZnamSt11align_val_t", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZdlPvSt11align_val_t",
		"_ZdaPvSt11align_val_t", "_ZdlPvmSt11align_val_t", "_ZdaPvmSt11align_val_t":
	// libstdcxx_buffer.c
	case "_ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetcEv",
		"_ZNSt15basic_streambufIcSt11char_traitsIcEE6sbumpcEv",
		"_ZNSt15basic_streambufIcSt11char_traitsIcEE6snextcEv",
		"_ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetnEPcl",
		"_ZNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEC1ERKNS_12basic_stringIcS2_S3_EESt13_Ios_Openmode",
		"_ZNSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEEC1ERKNS_12basic_stringIcS2_S3_EESt13_Ios_Openmode",
		"_ZNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEE3strERKNS_12basic_stringIcS2_S3_EE",
		"_ZNSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE3strERKNS_12basic_stringIcS2_S3_EE",
		"_ZNKSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEE3strEv",
		"_ZNKSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE3strEv",
		"_ZNKSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE3strEv",
		"_ZNSolsEPSt15basic_streambufIcSt11char_traitsIcEE", "_ZNSo5writeEPKcl",
		"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
		"_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE":
	// libstdcxx_istream.c
	case "_ZNSi3getERc", "_ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_RS3_", "_ZNSi3getEv",
		"_ZNSi4peekEv", "_ZNSi4readEPcl", "_ZNSi8readsomeEPcl",
		"_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EES4_",
		"_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE",
		"_ZNSi7getlineEPclc", "_ZNSi7getlineEPcl",
		"_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE",
		"_ZSt17__istream_extractRSiPcl", "_ZNSirsERs", "_ZNSirsERt", "_ZNSirsERi", "_ZNSirsERj", "_ZNSirsERl",
		"_ZNSirsERm", "_ZNSirsERx", "_ZNSirsERy", "_ZNSirsERf", "_ZNSirsERd", "_ZNSi5seekgElSt12_Ios_Seekdir",
		"_ZNSi5seekgESt4fposI11__mbstate_tE", "_ZNSi5tellgEv", "_ZNKSt9basic_iosIcSt11char_traitsIcEEcvbEv",
		"_ZNKSt9basic_iosIcSt11char_traitsIcEEntEv", "_ZNKSt9basic_iosIcSt11char_traitsIcEE4failEv",
		"_ZNKSt9basic_iosIcSt11char_traitsIcEE3eofEv", "_ZNKSt9basic_iosIcSt11char_traitsIcEE4goodEv",
		"_ZNKSi6gcountEv":
	default:
		return false
	}
	return true
}
