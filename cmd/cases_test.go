package cmd

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/testcase"
)

// targetExit is the exit code of a case's target line.
const targetExit = 77

// TestCases searches small programs with one difficulty each, and judges the inputs on a plain build.
func TestCases(t *testing.T) {
	cases, err := testcase.ReadAll(filepath.Join("testdata", "cases"))
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	for _, c := range cases {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			(&searchCase{t, c, t.TempDir(), cache}).check()
		})
	}
}

type searchCase struct {
	*testing.T
	*testcase.Case
	dir, cache string
}

func (c *searchCase) check() {
	c.build()
	if c.Witness != nil && c.replay(c.write("witness", c.Witness)) != targetExit {
		c.Fatal("the witness misses the target")
	}
	args := []string{"reach", "--target", c.Target, "--out", c.path("out"), "--jobs", "1"}
	// Without mutation, luck cannot hide a broken trace or a step of the search that does not work.
	if filepath.Base(filepath.Dir(c.Source)) != "trial" {
		args = append(args, "--no-mutation")
	}
	if c.Expect != "reached" {
		args = append(args, "--max-executions", "200")
	}
	if c.Seed != nil {
		args = append(args, "--seeds", c.write("seed", c.Seed))
	}
	_, log := c.run(nil, "colorgo", slices.Concat(args, []string{"--", c.path("program")}, c.Args)...)
	var outcome struct {
		Targets []struct{ Status, Input string }
	}
	text, _ := os.ReadFile(c.path("out/report.json"))
	if err := json.Unmarshal(text, &outcome); err != nil || outcome.Targets[0].Status != c.Expect {
		c.Fatalf("expected %s:\n%s", c.Expect, log)
	}
	if input := outcome.Targets[0].Input; input != "" && c.replay(c.path("out/"+input)) != targetExit {
		c.Fatal("the input misses the target on a plain build")
	}
}

func (c *searchCase) build() {
	plain, plainArgs := "gcc", append([]string{"-o", c.path("plain"), c.Source}, c.Flags...)
	if c.IsCXX {
		plain = "g++"
	}
	if c.IsHarness {
		plainArgs = append(plainArgs, filepath.Join("testdata", "file_main.c"), "-idirafter", c.clangsHeaders())
	}
	for compiler, args := range map[string][]string{"colorgo": c.Compile(c.path("program")), plain: plainArgs} {
		if status, log := c.run(nil, compiler, args...); status != 0 {
			c.Fatalf("%s: %s", compiler, log)
		}
	}
}

// clangsHeaders is the folder that has FuzzedDataProvider.
func (c *searchCase) clangsHeaders() string {
	_, folder := c.run(nil, "colorgo", "cc", "-print-resource-dir")
	return filepath.Join(strings.TrimSpace(string(folder)), "include")
}

func (c *searchCase) path(name string) string { return filepath.Join(c.dir, name) }

func (c *searchCase) write(name string, content []byte) string {
	if err := os.WriteFile(c.path(name), content, 0o666); err != nil {
		c.Fatal(err)
	}
	return c.path(name)
}

func (c *searchCase) replay(input string) int {
	content, err := os.ReadFile(input)
	if err != nil {
		c.Fatal(err)
	}
	status, _ := c.run(content, c.path("plain"), strings.Fields(strings.ReplaceAll(strings.Join(c.Args, " "), "@@", input))...)
	return status
}

func (c *searchCase) run(stdin []byte, program string, args ...string) (status int, log []byte) {
	command := exec.Command(program, args...)
	command.Stdin, command.Env = bytes.NewReader(stdin), append(os.Environ(), "XDG_CACHE_HOME="+c.cache)
	log, err := command.CombinedOutput()
	if command.ProcessState == nil {
		c.Fatal(err)
	}
	return command.ProcessState.ExitCode(), log
}
