// Package doctor checks that what colorgo needs is there, by using it.
//
// Each check builds a small program with colorgo itself and searches it, or puts a query
// to a solver. One that fails says what to install.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/toolchain"
)

// Health is the outcome of a check.
type Health string

const (
	// Works means that the thing was used, and did its job.
	Works Health = "ok"
	// Missing means that an optional feature cannot be used.
	Missing Health = "missing"
	// Broken means that colorgo cannot search.
	Broken Health = "failed"
)

// Finding is what one check found.
type Finding struct {
	Name   string `json:"name"`
	Health Health `json:"health"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// stepLimit bounds one compile or search.
const stepLimit = 2 * time.Minute

type examiner struct {
	ctx          context.Context
	colorgo, dir string
	clang, major string
}

// Examine runs the checks with the colorgo at that path, and hands over each finding as it is made.
func Examine(ctx context.Context, colorgo string, found func(Finding)) error {
	dir, err := os.MkdirTemp("", "colorgo-doctor")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	e := &examiner{ctx: ctx, colorgo: colorgo, dir: dir}
	for _, check := range []func() Finding{e.checkClang, e.checkC, e.checkCXX, e.checkAddressSanitizer, e.checkUndefinedSanitizer} {
		finding := check()
		found(finding)
		if finding.Health == Broken { // each of the rest would fail for the same reason
			break
		}
	}
	found(checkZ3(ctx))
	return nil
}

// run returns what a command wrote, and if it failed, an error that quotes the gist of that.
func (e *examiner) run(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(e.ctx, stepLimit)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = e.dir
	command.Env = append(os.Environ(), "ASAN_OPTIONS=symbolize=0:detect_leaks=0", "UBSAN_OPTIONS=symbolize=0", "COLORGO_UNTRACED=")
	if e.clang != "" {
		command.Env = append(command.Env, "COLORGO_CLANG="+e.clang)
	}
	written, err := command.CombinedOutput()
	output := strings.TrimSpace(string(written))
	if err != nil && output != "" {
		err = fmt.Errorf("%s (%w)", firstLine(output), err)
	}
	return output, err
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (e *examiner) checkClang() Finding {
	finding := Finding{Name: "clang", Health: Broken, Remedy: "apt-get install clang, or name one of version 14 or later in COLORGO_CLANG"}
	clang, err := toolchain.FindClang()
	if err == nil {
		e.clang, err = filepath.Abs(clang)
	}
	var version string
	if err == nil {
		version, err = e.run(e.clang, "-dumpversion")
	}
	if err != nil {
		finding.Detail = err.Error()
		return finding
	}
	e.major, _, _ = strings.Cut(version, ".")
	return Finding{Name: "clang", Health: Works, Detail: fmt.Sprintf("%s is version %s", clang, firstLine(version))}
}
