package compiler

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/pass"
)

// compile runs a compiling job in three steps: to IR, through the pass, and on to its output.
func (d *driver) compile(j job) (int, error) {
	if triple := j.value("-triple"); !isSupported(triple) {
		notice("%s is compiled without instrumentation: the target is %s, not x86-64 Linux", j.source(), triple)
		return d.run(j)
	}
	untraced, err := readUntraced(os.Getenv(untracedVariable))
	if err != nil {
		return 0, err
	}
	if !d.wantsBitcode {
		j = withoutLTO(j)
	}
	if !j.hasPrefix("-debug-info-kind=") {
		j = insertOptions(j, "-debug-info-kind=line-tables-only", "-dwarf-version=5")
	}
	j = j.without("-gno-column-info") // the pass tells statements on one line apart
	plain := filepath.Join(d.scratch, "plain.ll")
	if status, err := d.emitIR(j, plain); status != 0 || err != nil {
		return status, err
	}
	text, err := os.ReadFile(plain)
	if err != nil {
		return 0, err
	}
	options := pass.Options{Untraced: untraced.matches, FunctionSections: j.has("-ffunction-sections")}
	return (&translation{d, j, text, options}).finish(plain)
}

func isSupported(triple string) bool {
	return strings.HasPrefix(triple, "x86_64-") && strings.Contains(triple, "-linux") && !strings.HasSuffix(triple, "x32")
}

// insertOptions puts options first, so that the user's own override them.
func insertOptions(j job, options ...string) job { return slices.Concat(j[:2], options, j[2:]) }

// withoutLTO makes an ordinary object in place of bitcode, whose symbols we
// could not read at the link. Features that need LTO keep it.
func withoutLTO(j job) job {
	needsLTO := j.has("-fwhole-program-vtables") || slices.ContainsFunc(j, func(arg string) bool {
		return strings.HasPrefix(arg, "-fsanitize=") && strings.Contains(arg, "cfi-")
	})
	if needsLTO || !j.hasPrefix("-flto") || !j.has("-emit-llvm-bc") || j.has("-disable-llvm-passes") {
		return j
	}
	j = slices.DeleteFunc(j.without("-emit-llvm-bc"), func(arg string) bool { return strings.HasPrefix(arg, "-flto") })
	return insertOptions(j, "-emit-obj")
}

// emitIR runs the front end alone, at the user's optimisation level.
func (d *driver) emitIR(j job, output string) (int, error) {
	front := insertOptions(j.without(codeActions()...).withoutValued("-o", "-split-dwarf-output"),
		"-emit-llvm", "-disable-llvm-passes", "-o", output).without("-emit-llvm-uselists")
	return d.runFrontEnd(front)
}

// backEndJob is the job with IR as its input. clang then ignores the options of the language.
func backEndJob(j job, input string, options ...string) job {
	back := j[:len(j)-3].without("-v", "-verify").
		withoutValued("-dependency-file", "-serialize-diagnostic-file", "-include-pch")
	return slices.DeleteFunc(back, writesModule).with(options...).with("-Wno-override-module", "-x", "ir", input)
}

// writesModule reports whether an option has a job write a module's interface besides its code.
func writesModule(option string) bool {
	return strings.HasPrefix(option, "-fmodule-output") || strings.HasSuffix(option, "modules-reduced-bmi")
}
