package cmd

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestDocs runs the commands of the README and of each page under docs, as one shell script a page,
// in a folder that holds a copy of examples. Comments that readers do not see steer it:
//
//	<!-- test: skip -->       the next block does not run
//	<!-- test: status 1 -->   the next block's last command exits with this status, or one of 0|1
//	<!-- test: file NAME -->  the next block is written to a file
//	<!-- test: output -->     each line of the next block is in the last commands' output;
//	                          numbers may differ, and ... stands for anything
//	<!-- test: setup          the lines up to "-->" run
//	<!-- test: check          the same, to examine what the last commands have left
//
// Each block of commands must be followed by an output or a check.
func TestDocs(t *testing.T) {
	cache := t.TempDir()
	for _, page := range docPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir, logs := t.TempDir(), t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
			script := parseDoc(t, readDoc(t, page))
			shell := exec.Command("sh", "-ec", script.text.String())
			shell.Dir, shell.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+cache, "DOC_LOGS="+logs)
			if output, err := shell.CombinedOutput(); err != nil {
				last, _ := os.ReadFile(filepath.Join(logs, "last"))
				log, _ := os.ReadFile(filepath.Join(logs, strings.TrimSpace(string(last))))
				t.Fatalf("the block at line %s: %v\n%s%s", last, err, log, output)
			}
			for line, want := range script.outputs {
				checkDocOutput(t, want, readDoc(t, filepath.Join(logs, fmt.Sprint(line))))
			}
		})
	}
}

func docPages(t *testing.T) []string {
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	return append(pages, "../README.md")
}

func readDoc(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type docScript struct {
	text strings.Builder
	// outputs maps the line of a block of commands to what it should print.
	outputs  map[int]string
	lastLine int
	// unchecked means that nothing has examined the last block of commands.
	unchecked bool
}

var docBlock = regexp.MustCompile("(?ms)^<!-- test: (setup|check)\n(.*?)-->|(?:^<!-- test: ([^\n]*?) -->\\s*)?^```(\\w*)\n(.*?)^```")

func parseDoc(t *testing.T, page string) *docScript {
	script := &docScript{outputs: map[int]string{}}
	places := docBlock.FindAllStringIndex(page, -1)
	for i, match := range docBlock.FindAllStringSubmatch(page, -1) {
		line := 1 + strings.Count(page[:places[i][0]], "\n")
		hidden, language, body := match[2], match[4], match[5]
		switch directive, argument, _ := strings.Cut(match[3], " "); {
		case hidden != "":
			script.unchecked = script.unchecked && match[1] != "check"
			script.run(line, hidden, "0")
		case directive == "" && language == "sh", directive == "status":
			script.requireCheck(t)
			script.run(line, body, cmp.Or(argument, "0"))
			script.lastLine, script.unchecked = line, true
		case directive == "file":
			fmt.Fprintf(&script.text, "mkdir -p '%s'\ncat >'%s' <<'END_OF_FILE'\n%sEND_OF_FILE\n", filepath.Dir(argument), argument, body)
		case directive == "output":
			script.outputs[script.lastLine] += body
			script.unchecked = false
		case directive != "" && directive != "skip":
			t.Fatalf("line %d: unknown directive %q", line, directive)
		}
	}
	script.requireCheck(t)
	return script
}

func (s *docScript) requireCheck(t *testing.T) {
	if s.unchecked {
		t.Errorf("nothing checks what the block at line %d prints or leaves", s.lastLine)
	}
}

func (s *docScript) run(line int, commands, status string) {
	if status != "0" {
		commands = fmt.Sprintf("status=0\n%s || status=$?\ncase $status in %s) ;; *) false ;; esac\n", strings.TrimSpace(commands), status)
	}
	fmt.Fprintf(&s.text, "printf %d >\"$DOC_LOGS/last\"\n{\n%s} >\"$DOC_LOGS/%d\" 2>&1\n", line, commands, line)
}

var docNumber = regexp.MustCompile(`\d[\d.,]*\d(µs|ms|s)?|\d(µs|ms|s)?`)

func checkDocOutput(t *testing.T, want, got string) {
	normalise := func(text string) string {
		return strings.Join(strings.Fields(docNumber.ReplaceAllString(text, "0")), " ")
	}
	for line := range strings.Lines(want) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(normalise(line)), `\.\.\.`, ".*")
		if !regexp.MustCompile(pattern).MatchString(normalise(got)) {
			t.Errorf("the output lacks %q:\n%s", line, got)
		}
	}
}

var docLink = regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)

func TestDocLinks(t *testing.T) {
	readme := readDoc(t, "../README.md")
	for _, page := range docPages(t) {
		if name := strings.TrimPrefix(page, "../"); name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range docLink.FindAllStringSubmatch(docBlock.ReplaceAllString(readDoc(t, page), ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", page, link[1])
			}
		}
	}
}

func TestEachCommandHasAnExample(t *testing.T) {
	for _, command := range newRootCommand().Commands() {
		if !strings.Contains(command.Example, "colorgo "+command.Name()) && !strings.Contains(command.Example, "colorgo-"+command.Name()) {
			t.Errorf("the help of %s has no example of it", command.Name())
		}
	}
}
