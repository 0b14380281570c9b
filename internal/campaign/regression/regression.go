// Package regression records how a program acts on saved inputs, and holds later builds to that.
package regression

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/campaign/behaviour"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/textfile"
)

// Version is that of tests.json. Fields may be added without changing it.
const Version = 1

// Suite is the form of tests.json.
type Suite struct {
	Version int `json:"version"`
	// Arguments and Run say how the program is run, so that the folder needs nothing but the inputs.
	Arguments []string   `json:"arguments"`
	Run       report.Run `json:"run"`
	Tests     []Test     `json:"tests"`
}

// Test is an input and what it should do. What varies from run to run is left out.
type Test struct {
	// Input is relative to the folder.
	Input  string `json:"input"`
	Ending string `json:"ending,omitempty"`
	// Stdout and Stderr are lines with Go's escapes, which keep any byte.
	Stdout []string `json:"stdout,omitempty"`
	Stderr []string `json:"stderr,omitempty"`
}

// Parse reads tests.json.
func Parse(data []byte) (*Suite, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var s Suite
	switch err := json.Unmarshal([]byte(text), &s); {
	case s.Version > Version:
		return nil, errors.New("it was written by a newer version of colorgo")
	case err != nil:
		return nil, err
	case s.Version < 1 || len(s.Tests) == 0:
		return nil, errors.New("it holds no tests")
	}
	for _, test := range s.Tests {
		if !filepath.IsLocal(test.Input) {
			return nil, fmt.Errorf("the input %q is not within the folder", test.Input)
		}
	}
	return &s, nil
}

func observe(config executor.Config, dir, input string) (Test, error) {
	path := filepath.Join(dir, input)
	if _, err := os.Stat(path); err != nil {
		return Test{}, err
	}
	b, err := behaviour.Observe(config, path)
	test := Test{Input: input, Ending: b.Ending}
	switch b.Outcome {
	case executor.Crashed: // by which signal, and after how much output, depends on the build
		test.Ending = "crashes"
	case executor.Exited:
		test.Stdout, test.Stderr = linesOf(b.Stdout), linesOf(b.Stderr)
	}
	return test, err
}

func linesOf(output string) []string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		quoted := strconv.Quote(line)
		lines[i] = strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
	}
	return lines
}

// Record runs an input twice, and keeps what both runs do alike.
func Record(config executor.Config, dir, input string) (Test, error) {
	test, err := observe(config, dir, input)
	if err != nil {
		return test, err
	}
	again, err := observe(config, dir, input)
	if again.Ending != test.Ending {
		test.Ending = ""
	}
	if !slices.Equal(again.Stdout, test.Stdout) {
		test.Stdout = nil
	}
	if !slices.Equal(again.Stderr, test.Stderr) {
		test.Stderr = nil
	}
	return test, err
}

// Result is how one test went.
type Result struct {
	Input string
	// Failure is "" if the input did as recorded.
	Failure string
	Seconds float64
}

// Check runs a test.
func (t *Test) Check(config executor.Config, dir string) (Result, error) {
	began := time.Now()
	got, err := observe(config, dir, t.Input)
	result := Result{Input: t.Input, Seconds: time.Since(began).Seconds()}
	if t.Ending != "" && got.Ending != t.Ending {
		result.Failure = fmt.Sprintf("it %s, where the record says that it %s", got.Ending, t.Ending)
	} else {
		result.Failure = cmp.Or(firstDifference("standard output", t.Stdout, got.Stdout), firstDifference("standard error", t.Stderr, got.Stderr))
	}
	return result, err
}

func firstDifference(stream string, want, got []string) string {
	const longest = 120
	if want == nil || slices.Equal(want, got) {
		return ""
	}
	at := 0
	for at < min(len(want), len(got)) && want[at] == got[at] {
		at++
	}
	spell := func(lines []string) string {
		if at == len(lines) {
			return "missing"
		}
		return `"` + report.Clip(lines[at], longest) + `"`
	}
	return fmt.Sprintf("line %d of %s is %s, and was %s", at+1, stream, spell(got), spell(want))
}
