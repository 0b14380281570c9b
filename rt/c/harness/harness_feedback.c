/* The calls by which code tells libFuzzer of its comparisons and its progress, where no sanitizer runtime
   has them. They change nothing that the program can see, and a search learns the same from its traces. */

#define IGNORED(name) \
    __attribute__((weak)) void name(void) {}

IGNORED(__libfuzzer_is_present)
IGNORED(__sanitizer_cov_trace_pc)
IGNORED(__sanitizer_weak_hook_memcmp)
IGNORED(__sanitizer_weak_hook_memmem)
IGNORED(__sanitizer_weak_hook_strcasecmp)
IGNORED(__sanitizer_weak_hook_strcasestr)
IGNORED(__sanitizer_weak_hook_strcmp)
IGNORED(__sanitizer_weak_hook_strncasecmp)
IGNORED(__sanitizer_weak_hook_strncmp)
IGNORED(__sanitizer_weak_hook_strstr)
