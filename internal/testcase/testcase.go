// Package testcase reads the small programs of cmd/testdata/cases, which have one difficulty each.
//
// A case's header gives its seed, a witness that the target can be reached, and any args, flags and expect.
package testcase

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Case is one program.
type Case struct {
	Source string
	// Target is the marked line, as FILE:LINE, and Expect the verdict on it.
	Target, Expect string
	Args, Flags    []string
	// Seed and Witness are nil if the header has none.
	Seed, Witness    []byte
	IsCXX, IsHarness bool
}

var (
	headerLine = regexp.MustCompile(`(?m)^// (args|flags|seed|witness|expect): (.*)$`)
	repeat     = regexp.MustCompile(`\{(\d+)\*(.+?)\}`)
)

// ReadAll reads the cases in the folders of root.
func ReadAll(root string) (cases []*Case, err error) {
	sources, err := filepath.Glob(filepath.Join(root, "*", "*.c*"))
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("there are no cases in %s", root)
	}
	for i := 0; i < len(sources) && err == nil; i++ {
		cases = append(cases, &Case{Source: sources[i], Expect: "reached", IsCXX: filepath.Ext(sources[i]) == ".cpp"})
		err = cases[i].read()
	}
	return cases, err
}

// Name is the case's folder and file.
func (c *Case) Name() string {
	return filepath.Base(filepath.Dir(c.Source)) + "/" + filepath.Base(c.Source)
}

// Compile returns the arguments with which colorgo builds the case.
func (c *Case) Compile(output string) []string {
	args := []string{"cc", "-O2", "-o", output, c.Source}
	if c.IsCXX {
		args[0] = "c++"
	}
	if c.IsHarness {
		args = append(args, "-fsanitize=fuzzer")
	}
	return append(args, c.Flags...)
}

func (c *Case) read() error {
	content, err := os.ReadFile(c.Source)
	if err != nil {
		return err
	}
	text := string(content)
	before, _, marked := strings.Cut(text, "/* TARGET */")
	if !marked {
		return fmt.Errorf("%s marks no target", c.Source)
	}
	c.Target = fmt.Sprintf("%s:%d", filepath.Base(c.Source), 1+strings.Count(before, "\n"))
	c.IsHarness = strings.Contains(text, "LLVMFuzzerTestOneInput")
	for _, match := range headerLine.FindAllStringSubmatch(text, -1) {
		switch value := match[2]; match[1] {
		case "args":
			c.Args = strings.Fields(value)
		case "flags":
			c.Flags = strings.Fields(value)
		case "expect":
			c.Expect = value
		case "seed":
			c.Seed, err = decode(value)
		case "witness":
			c.Witness, err = decode(value)
		}
		if err != nil {
			return fmt.Errorf("%s: %s: %w", c.Source, match[1], err)
		}
	}
	return nil
}

// decode reads backslash escapes, {N*text} for repeats, and a final {crc32}.
func decode(spelling string) ([]byte, error) {
	spelling, summed := strings.CutSuffix(repeat.ReplaceAllStringFunc(spelling, func(match string) string {
		parts := repeat.FindStringSubmatch(match)
		count, _ := strconv.Atoi(parts[1]) // they are digits
		return strings.Repeat(parts[2], count)
	}), "{crc32}")
	text, err := strconv.Unquote(`"` + strings.NewReplacer(`"`, `\"`, `\\`, `\\`, `\0`, `\x00`).Replace(spelling) + `"`)
	content := append([]byte{}, text...)
	if summed {
		content = binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content))
	}
	return content, err
}
