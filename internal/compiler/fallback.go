package compiler

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/pass"
)

// A translation is a compiling job whose front end has run.
type translation struct {
	*driver
	job     job
	text    []byte
	options pass.Options
}

// An attempt is what came of instrumenting a module and compiling the result.
type attempt struct {
	failure     error
	notices     []string
	diagnostics string
}

// try instruments all but the plain functions, and runs a job's back end on the result.
func (t *translation) try(j job, plain map[string]string) attempt {
	if err := t.ctx.Err(); err != nil { // or the search for a function to blame would go on
		return attempt{failure: err}
	}
	options := t.options
	options.Plain = plain
	text, notices, err := instrument(t.text, options)
	if err != nil {
		return attempt{failure: err}
	}
	// Our code changes frames and loops, so warnings about them would not be the user's.
	// The text goes by stdin, because sanitizers would put a temporary file's name in the object.
	var diagnostics bytes.Buffer
	status, err := t.runWith(backEndJob(j, "-", "-Wno-frame-larger-than", "-Wno-pass-failed"), bytes.NewReader(text), &diagnostics)
	if err == nil && status != 0 {
		err = fmt.Errorf("clang refused the instrumented code: %s", firstError(diagnostics.String()))
	}
	return attempt{err, notices, diagnostics.String()}
}

func instrument(text []byte, options pass.Options) (out []byte, notices []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	// Most of what the pass allocates lives until it ends, so collecting early is wasted, unless memory may run short.
	const relaxed, largeModule = 400, 16 << 20
	if len(text) < largeModule {
		defer debug.SetGCPercent(debug.SetGCPercent(relaxed))
	} else {
		defer debug.FreeOSMemory() // before clang needs its own
	}
	return pass.Instrument(text, options)
}

func firstError(diagnostics string) string {
	if _, after, ok := strings.Cut(diagnostics, "error: "); ok {
		diagnostics = after
	}
	line, _, _ := strings.Cut(strings.TrimSpace(diagnostics), "\n")
	return line
}

// finish compiles the module with as few functions left plain as will do.
func (t *translation) finish(plainIR string) (int, error) {
	result := t.try(t.job, nil)
	if result.failure != nil || strings.Contains(result.diagnostics, "attribute-warning") {
		// Only a plain compile shows whether the fault is in the source, and which calls of
		// functions with an error or warning attribute outlast the optimiser.
		trial := insertOptions(t.job.withoutValued("-o", "-split-dwarf-output"), "-o", filepath.Join(t.scratch, "trial"))
		if status, err := t.run(plainJob(trial, plainIR)); status != 0 || err != nil {
			return status, err
		}
		t.text = bytes.ReplaceAll(t.text, []byte(` "dontcall-`), []byte(` "colorgo-dontcall-`))
		plain, err := isolate(ir.Definitions(string(t.text)), func(plain map[string]string) error { return t.try(trial, plain).failure })
		if result.failure = err; err == nil {
			result = t.try(t.job, plain)
		}
		result.diagnostics = ""
	}
	if t.ctx.Err() != nil {
		return 0, errors.New("interrupted")
	}
	if result.failure != nil {
		return t.finishPlain(result.failure)
	}
	for _, text := range result.notices {
		notice("%s", text)
	}
	fmt.Fprint(os.Stderr, result.diagnostics)
	if err := t.weakenSpareCalls(); err != nil {
		return 0, err
	}
	sealOutput(t.job)
	return 0, nil
}

// finishPlain is for a fault that lies outside all functions.
func (t *translation) finishPlain(failure error) (int, error) {
	text, err := pass.Describe(t.text, "its file could not be instrumented: "+failure.Error())
	if err != nil {
		text = t.text
	}
	status, err := t.runWith(backEndJob(t.job, "-", "-w"), bytes.NewReader(text), os.Stderr)
	if status == 0 && err == nil {
		notice("%s is compiled without instrumentation: %v", t.job.source(), failure)
	}
	return status, err
}

// plainJob compiles the source again if it can be read again, since errors in inline assembly
// then have their lines. The front end's warnings have been shown.
func plainJob(j job, plainIR string) job {
	info, err := os.Stat(j.source())
	if err != nil || !info.Mode().IsRegular() || strings.HasPrefix(j.source(), "/dev/") {
		return backEndJob(j, plainIR)
	}
	end := len(j) - 3
	quiet := slices.DeleteFunc(j[:end].withoutValued("-dependency-file", "-serialize-diagnostic-file"), func(arg string) bool {
		return strings.HasPrefix(arg, "-W") && arg != "-Werror" && !strings.Contains(arg, "attribute-warning") || writesModule(arg)
	})
	options := []string{"-Wno-everything", "-Wattribute-warning", "-Winline-asm"}
	return slices.Concat(quiet[:2], options, quiet[2:], j[end:])
}

// isolate returns the functions that must stay plain for try to succeed, each with the failure that it causes.
func isolate(definitions []ir.Definition, try func(plain map[string]string) error) (map[string]string, error) {
	const mostTries = 200
	plain := map[string]string{}
	// The module is known to do with the first suspects plain, once that has been tried.
	suspects, tries := -1, 0
	with := func(n int, reason string) map[string]string {
		more := maps.Clone(plain)
		for _, definition := range definitions[:n] {
			if more[definition.Name] == "" {
				more[definition.Name] = reason
			}
		}
		return more
	}
	for {
		failure := try(plain)
		if failure == nil {
			return plain, nil
		}
		if named, ok := errors.AsType[*ir.FunctionError](failure); ok && plain[named.Function] == "" {
			plain[named.Function] = named.Err.Error()
			continue
		}
		if suspects < 0 && try(with(len(definitions), "?")) == nil {
			suspects = len(definitions)
		}
		if suspects <= 0 {
			return nil, failure
		}
		if tries > mostTries {
			return with(suspects, "too many functions of its file fail: "+failure.Error()), nil
		}
		// With one fewer than the least number that will do, the failure is the next function's own.
		failing := 0
		for ; failing+1 < suspects; tries++ {
			middle := (failing + suspects) / 2
			if err := try(with(middle, "?")); err != nil {
				failing, failure = middle, err
			} else {
				suspects = middle
			}
		}
		plain[definitions[failing].Name], suspects = failure.Error(), failing
	}
}
