package cmd

import (
	"os"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/target/crash"
)

// The options in this file change what a run does, so they go where the printed replay has them too.
const (
	asanOptions  = "ASAN_OPTIONS"
	msanOptions  = "MSAN_OPTIONS"
	ubsanOptions = "UBSAN_OPTIONS"

	detectUseAfterReturn = "detect_stack_use_after_return"
)

// haltOnUndefined makes a failed check of UBSan a crash.
func (f *searchFlags) haltOnUndefined() { f.addSanitizerOption(ubsanOptions, "halt_on_error=1") }

// haltOnMemoryErrors does the same for a build with -fsanitize-recover, where AddressSanitizer halts unless told not to.
func (f *searchFlags) haltOnMemoryErrors(s *subject) {
	f.overrideSanitizerOption(asanOptions, "halt_on_error=1")
	if built, _ := crash.BuiltWith(s.path, "memory"); built {
		f.addSanitizerOption(msanOptions, "halt_on_error=1")
	}
}

// overrideSanitizerOption restores an option's default, if the user has set it.
func (f *searchFlags) overrideSanitizerOption(variable, option string) {
	if name, _, _ := strings.Cut(option, "="); strings.Contains(f.sanitizerOptions(variable), name) {
		f.addSanitizerOption(variable, option)
	}
}

func (f *searchFlags) addSanitizerOption(variable, option string) {
	value := strings.TrimPrefix(f.sanitizerOptions(variable)+":"+option, ":")
	others := slices.DeleteFunc(slices.Clone(f.run.Env), func(entry string) bool { return strings.HasPrefix(entry, variable+"=") })
	f.run.Env = append(others, variable+"="+value)
}

func (f *searchFlags) sanitizerOptions(variable string) string {
	value := os.Getenv(variable)
	for _, entry := range f.run.Env {
		if given, ok := strings.CutPrefix(entry, variable+"="); ok {
			value = given
		}
	}
	return value
}
