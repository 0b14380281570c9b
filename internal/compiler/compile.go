package compiler

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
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
	failure := d.instrumentAndFinish(j, plain, pass.Options{Untraced: untraced.matches})
	if failure == nil {
		sealOutput(j)
		return 0, nil
	}
	// If the plain compile fails as well, the fault is in the source, and clang has said what it is.
	status, err := d.run(fallbackJob(j, plain))
	if status == 0 && err == nil {
		notice("%s is compiled without instrumentation: %v", j.source(), failure)
	}
	return status, err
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
	if !j.hasPrefix("-fsanitize=") {
		// Lifetime markers send every exit from a scope through one switch. Only sanitizers need them.
		front = insertOptions(front, "-disable-lifetime-markers")
	}
	if !usesLibstdcxx(j) {
		return d.run(front)
	}
	folder, err := d.writeStringHeader()
	if err != nil {
		return 0, err
	}
	status, err := d.run(insertOptions(front, "-isystem", folder))
	if err != nil {
		return 0, err
	}
	return status, forgetStringHeader(j.value("-dependency-file"), folder)
}

func (d *driver) instrumentAndFinish(j job, plain string, options pass.Options) error {
	text, err := os.ReadFile(plain)
	if err != nil {
		return err
	}
	text, notices, err := instrument(text, options)
	if err != nil {
		return err
	}
	// Our code changes frames and loops, so warnings about them would not be the user's.
	// The text goes by stdin, because sanitizers would put a temporary file's name in the object.
	back := backEndJob(j, "-", "-Wno-frame-larger-than", "-Wno-pass-failed")
	var diagnostics bytes.Buffer
	status, err := d.runWith(back, bytes.NewReader(text), &diagnostics)
	if err != nil {
		return err
	}
	if status != 0 {
		return fmt.Errorf("clang refused the instrumented code: %s", firstLine(diagnostics.String()))
	}
	for _, text := range notices {
		notice("%s", text)
	}
	_, _ = diagnostics.WriteTo(os.Stderr) // a closed stderr must not fail the build
	return nil
}

func instrument(text []byte, options pass.Options) (out []byte, notices []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	// Nearly all that the pass allocates lives until it ends, so collecting early is wasted.
	const relaxed = 400
	defer debug.SetGCPercent(debug.SetGCPercent(relaxed))
	return pass.Instrument(text, options)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// backEndJob is the job with IR as its input. clang then ignores the options of the language.
func backEndJob(j job, input string, options ...string) job {
	back := j[:len(j)-3].without("-v", "-verify").
		withoutValued("-dependency-file", "-serialize-diagnostic-file", "-include-pch")
	return back.with(options...).with("-Wno-override-module", "-x", "ir", input)
}

// fallbackJob compiles the source again if it can be read again, since errors
// in inline assembly then have their lines. Its warnings have been shown.
func fallbackJob(j job, plain string) job {
	if info, err := os.Stat(j.source()); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(j.source(), "/dev/") {
		return insertOptions(j, "-w")
	}
	return backEndJob(j, plain)
}
