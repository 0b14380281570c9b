package cmd

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// targetExit is the exit code of a case's target line.
const targetExit = 77

// TestCases searches small programs with one difficulty each, and judges the inputs on a plain build.
// A case's header gives its seed, a witness that the target can be reached, and any args, flags and expect.
func TestCases(t *testing.T) {
	sources, err := filepath.Glob(filepath.Join("testdata", "cases", "*", "*"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	cache := t.TempDir()
	for _, source := range sources {
		t.Run(filepath.Base(filepath.Dir(source))+"/"+filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			newCase(t, source, cache).check()
		})
	}
}

type searchCase struct {
	*testing.T
	source, text, dir, cache string
	header                   map[string]string
}

func newCase(t *testing.T, source, cache string) *searchCase {
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	c := &searchCase{T: t, source: source, text: string(text), dir: t.TempDir(), cache: cache, header: map[string]string{"expect": "reached"}}
	for _, match := range regexp.MustCompile(`(?m)^// (args|flags|seed|witness|expect): (.*)$`).FindAllStringSubmatch(c.text, -1) {
		c.header[match[1]] = match[2]
	}
	return c
}

func (c *searchCase) check() {
	c.build()
	if _, ok := c.header["witness"]; ok && c.replay(c.write("witness")) != targetExit {
		c.Fatal("the witness misses the target")
	}
	line := 1 + strings.Count(c.text[:strings.Index(c.text, "/* TARGET */")], "\n")
	// Without mutation, luck cannot hide a broken trace or a step of the search that does not work.
	args := []string{"reach", "--target", fmt.Sprintf("%s:%d", filepath.Base(c.source), line), "--out", c.path("out"), "--jobs", "1", "--no-mutation"}
	if c.header["expect"] != "reached" {
		args = append(args, "--max-executions", "200")
	}
	if _, ok := c.header["seed"]; ok {
		args = append(args, "--seeds", c.write("seed"))
	}
	_, log := c.run(nil, "colorgo", slices.Concat(args, []string{"--", c.path("program")}, strings.Fields(c.header["args"]))...)
	var outcome struct {
		Targets []struct{ Status, Input string }
	}
	text, _ := os.ReadFile(c.path("out/report.json"))
	if err := json.Unmarshal(text, &outcome); err != nil || outcome.Targets[0].Status != c.header["expect"] {
		c.Fatalf("expected %s:\n%s", c.header["expect"], log)
	}
	if input := outcome.Targets[0].Input; input != "" && c.replay(c.path("out/"+input)) != targetExit {
		c.Fatal("the input misses the target on a plain build")
	}
}

func (c *searchCase) build() {
	ours, plain := "cc", "gcc"
	if filepath.Ext(c.source) == ".cpp" {
		ours, plain = "c++", "g++"
	}
	flags := append([]string{c.source}, strings.Fields(c.header["flags"])...)
	oursFlags, plainFlags := []string{ours, "-O2", "-o", c.path("program")}, []string{"-o", c.path("plain")}
	if strings.Contains(c.text, "LLVMFuzzerTestOneInput") {
		oursFlags = append(oursFlags, "-fsanitize=fuzzer")
		plainFlags = append(plainFlags, filepath.Join("testdata", "file_main.c"))
	}
	for compiler, more := range map[string][]string{"colorgo": oursFlags, plain: plainFlags} {
		if status, log := c.run(nil, compiler, slices.Concat(more, flags)...); status != 0 {
			c.Fatalf("%s: %s", compiler, log)
		}
	}
}

func (c *searchCase) path(name string) string { return filepath.Join(c.dir, name) }

// write saves the bytes that a header spells: backslash escapes, {N*text} for repeats, and a final {crc32}.
func (c *searchCase) write(name string) string {
	repeat := regexp.MustCompile(`\{(\d+)\*(.+?)\}`)
	spelling, summed := strings.CutSuffix(repeat.ReplaceAllStringFunc(c.header[name], func(match string) string {
		parts := repeat.FindStringSubmatch(match)
		count, _ := strconv.Atoi(parts[1])
		return strings.Repeat(parts[2], count)
	}), "{crc32}")
	text, err := strconv.Unquote(`"` + strings.NewReplacer(`"`, `\"`, `\\`, `\\`, `\0`, `\x00`).Replace(spelling) + `"`)
	content := []byte(text)
	if summed {
		content = binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content))
	}
	if err := errors.Join(err, os.WriteFile(c.path(name), content, 0o666)); err != nil {
		c.Fatal(err)
	}
	return c.path(name)
}

func (c *searchCase) replay(input string) int {
	content, err := os.ReadFile(input)
	if err != nil {
		c.Fatal(err)
	}
	status, _ := c.run(content, c.path("plain"), strings.Fields(strings.ReplaceAll(c.header["args"], "@@", input))...)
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
