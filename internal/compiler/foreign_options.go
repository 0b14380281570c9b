package compiler

import (
	"os"
	"slices"
	"strings"
)

// splitOption returns a linker option without its dashes, and any value joined
// to it. A plain file is a value with no option.
func splitOption(arg string) (option, value string) {
	if !strings.HasPrefix(arg, "-") {
		return "", arg
	}
	option, value, _ = strings.Cut(strings.TrimLeft(arg, "-"), "=")
	if len(arg) > 2 && strings.ContainsRune("lLTOuz", rune(arg[1])) && !takesValue("-"+option) {
		return arg[1:2], arg[2:]
	}
	return option, value
}

// takesValue reports whether a linker argument is an option whose value is the next one.
func takesValue(arg string) bool {
	if !strings.HasPrefix(arg, "-") {
		return false
	}
	switch strings.TrimLeft(arg, "-") {
	case "o", "output", "m", "z", "h", "soname", "R", "rpath", "rpath-link", "dynamic-linker", "plugin", "plugin-opt",
		"Map", "version-script", "dynamic-list", "dependency-file", "exclude-libs", "retain-symbols-file", "y", "trace-symbol",
		"b", "format", "O", "F", "f", "hash-style", "sysroot", "Ttext", "Tdata", "Tbss", "Ttext-segment", "section-start",
		"l", "library", "L", "library-path", "T", "script", "export-dynamic-symbol",
		"u", "undefined", "require-defined", "e", "entry", "init", "fini", "defsym", "wrap":
		return true
	}
	return false
}

// harmlessOptions neither add code nor make a name stand for another. Each may also begin with "no-".
// One that is missing here costs proofs and early stops, never a verdict.
const harmlessOptions = `
	o output m z h soname rpath rpath-link dynamic-linker L library-path sysroot plugin plugin-opt O
	pie pic-executable shared Bshareable nostdlib as-needed whole-archive start-group end-group ( ) start-lib end-lib
	u undefined require-defined allow-shlib-undefined unresolved-symbols allow-multiple-definition copy-dt-needed-entries add-needed
	E export-dynamic export-dynamic-symbol export-dynamic-symbol-list dynamic-list dynamic-list-data exclude-libs
	version-script undefined-version default-symver Bsymbolic Bsymbolic-functions Bsymbolic-non-weak-functions Bno-symbolic
	gc-sections print-gc-sections icf relax sort-common sort-section rosegment pack-dyn-relocs apply-dynamic-relocs
	eh-frame-hdr hash-style build-id enable-new-dtags disable-new-dtags compress-debug-sections gdb-index q emit-relocs
	s strip-all S strip-debug x discard-all X discard-locals discard-none retain-symbols-file g
	Map M print-map cref dependency-file t trace y trace-symbol v verbose stats print-memory-usage demangle
	fatal-warnings warn-common warn-once warn-execstack warn-rwx-segments warn-shared-textrel warn-textrel warn-backrefs
	warn-unresolved-symbols error-limit color-diagnostics threads thread-count keep-memory reduce-memory-overheads`

func isHarmless(option, value string) bool {
	if option == "R" { // with a file, it takes that file's symbols
		info, err := os.Stat(value)
		return err == nil && info.IsDir()
	}
	return slices.Contains(strings.Fields(harmlessOptions), strings.TrimPrefix(option, "no-"))
}

func libraryFolders(j job) []string {
	var folders []string
	for i, arg := range j {
		if option, value := splitOption(arg); option == "L" || option == "library-path" {
			if value == "" && i+1 < len(j) {
				value = j[i+1]
			}
			folders = append(folders, value)
		}
	}
	// GNU ld adds these of its own accord.
	return append(folders, "/usr/local/lib/x86_64-linux-gnu", "/usr/local/lib64", "/usr/local/lib")
}

// findLibrary returns the file that -lNAME stands for, or "".
func findLibrary(name string, folders []string, staticOnly bool) string {
	files := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		files = []string{exact}
	} else if staticOnly {
		files = files[1:]
	}
	for _, folder := range folders {
		for _, file := range files {
			if path := folder + "/" + file; isFile(path) { // Join would resolve ".." across a link wrongly
				return path
			}
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
