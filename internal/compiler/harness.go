package compiler

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// linkHarness links a job, if need be with the sanitizers' interface, such as __sanitizer_print_stack_trace.
// clang gives every harness UBSan's runtime for that. We add it only to one that does not link without it,
// since it takes over the program's signals, and need not be installed.
func (d *driver) linkHarness(j job, link func(j job, stderr io.Writer) (int, error)) (int, error) {
	if !d.wantsHarness || isPartialLink(j) || isSharedLink(j) || slices.ContainsFunc(j, isSanitizerRuntime) {
		return link(j, os.Stderr)
	}
	var complaints bytes.Buffer
	status, err := link(j, &complaints)
	if status != 0 && err == nil {
		if runtime := d.standaloneRuntime(); runtime != nil {
			complaints.Reset()
			j = slices.Insert(slices.Clone(j), systemLibrariesStart(j), runtime...)
			status, err = link(j, &complaints)
		}
	}
	_, _ = complaints.WriteTo(os.Stderr) // a closed stderr must not fail the build
	return status, err
}

func isSanitizerRuntime(arg string) bool {
	name, ok := strings.CutPrefix(filepath.Base(arg), "libclang_rt.")
	return ok && strings.Contains(name, "san")
}

// standaloneRuntime returns the linker's arguments for UBSan's runtime, or nil if it is not installed.
func (d *driver) standaloneRuntime() []string {
	// The driver for C++ adds the checks of dynamic types, which need that language's library.
	mode := slices.DeleteFunc(slices.Clone(d.args), func(arg string) bool { return !strings.HasPrefix(arg, "--driver-mode=") })
	text, _ := exec.CommandContext(d.ctx, d.clang, append(mode, "-###", "-fsanitize=fuzzer-no-link", os.DevNull)...).CombinedOutput()
	var args []string
	for _, arg := range slices.Concat(parsePlan(string(text)).jobs...) {
		switch {
		case !isSanitizerRuntime(arg):
		case strings.HasPrefix(arg, "-"):
			args = append(args, arg)
		default:
			if _, err := os.Stat(arg); err != nil {
				return nil
			}
			args = append(args, "--whole-archive", arg, "--no-whole-archive")
		}
	}
	if args == nil {
		return nil
	}
	return append(args, "-lpthread", "-lrt", "-ldl", "-lresolv")
}
