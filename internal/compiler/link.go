package compiler

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/rt"
)

// link runs the linker, with our own objects added.
func (d *driver) link(j job) (int, error) {
	return d.linkHarness(slices.Concat(j[:1], expandResponseFiles(j[1:], 0)), d.linkWithMath)
}

func (d *driver) linkOnce(j job, stderr io.Writer) (int, error) {
	if j.value("-m") == "elf_x86_64" && !isPartialLink(j) {
		added, err := d.linkAdditions(j)
		if err != nil {
			return 0, err
		}
		j = slices.Insert(j, systemLibrariesStart(j), added...)
	}
	status, err := d.runWith(j, os.Stdin, stderr)
	if status != 0 {
		fmt.Fprintf(stderr, "clang: error: linker command failed with exit code %d (use -v to see invocation)\n", status)
	}
	return status, err
}

func isPartialLink(j job) bool { return j.has("-r") || j.has("--relocatable") || j.has("-Ur") }

func isSharedLink(j job) bool { return j.has("-shared") || j.has("--shared") || j.has("-Bshareable") }

func (d *driver) linkAdditions(j job) ([]string, error) {
	path := filepath.Join(d.scratch, "foreign.o")
	added := []string{path}
	var runtime []string
	// Instrumented code runs without the runtime, and the runtime cannot without libc.
	if !isSharedLink(j) && j.has("-lc") {
		objects, err := rt.Build(d.clang)
		if err != nil {
			return nil, err
		}
		runtime = append(runtime, objects.Runtime)
		added = append(append(added, objects.Runtime), linkerArguments(objects.LinkFlags)...)
		if d.wantsHarness {
			runtime = append(runtime, objects.HarnessMain)
			added = append(added, "-u", "LLVMFuzzerTestOneInput", objects.HarnessMain)
			added = append(added, fuzzerLibraries(j)...)
		}
	}
	return added, os.WriteFile(path, foreignObject(d.recordLink(j, runtime...)), 0o600)
}

// linkerArguments translates flags meant for clang.
func linkerArguments(flags []string) []string {
	var args []string
	for _, flag := range flags {
		if list, ok := strings.CutPrefix(flag, "-Wl,"); ok {
			args = append(args, strings.Split(list, ",")...)
		} else if flag != "-Xlinker" {
			args = append(args, flag)
		}
	}
	return args
}

// fuzzerLibraries are those that libFuzzer brings, which harnesses come to rely on.
func fuzzerLibraries(j job) []string {
	args := []string{"--push-state", "--as-needed"}
	if findLibrary("stdc++", libraryFolders(j), false) != "" {
		args = append(args, "-lstdc++")
	}
	return append(args, "-lm", "--pop-state")
}

// systemLibrariesStart returns the place after the user's inputs and before the libraries that clang adds.
func systemLibrariesStart(j job) int {
	at := len(j)
	for at > 1 && isSystemArgument(j[at-1]) && !takesValue(j[at-2]) {
		at--
	}
	return at
}

func isSystemArgument(arg string) bool {
	switch arg {
	case "-lc", "-lm", "-lgcc", "-lgcc_s", "-lgcc_eh", "-lstdc++", "-lc++", "-lunwind", "-l:libunwind.so", "-l:libunwind.a",
		"-lpthread", "-lrt", "-ldl", "-lresolv", "--as-needed", "--no-as-needed", "--start-group", "--end-group":
		return true
	}
	name := filepath.Base(arg)
	return strings.HasPrefix(name, "libclang_rt.builtins") || strings.HasSuffix(name, ".o") && isEndFile(name)
}

func isEndFile(name string) bool {
	return name == "crtn.o" || name == "crtfastmath.o" || strings.Contains(name, "crtend")
}
