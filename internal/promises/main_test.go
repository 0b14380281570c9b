package promises

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	releasedPath = flag.String("released", "", "the released colorgo; see .ci/promises")
	currentPath  = flag.String("current", "", "the colorgo to compare with it")
)

// A tool is one of the two binaries, at work in a folder.
type tool struct{ path, dir string }

type outcome struct {
	stdout, stderr string
	code           int
}

// run takes the arguments as one string, split at spaces.
func (c tool) run(t *testing.T, args string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.Command(c.path, strings.Fields(args)...)
	command.Dir, command.Stdout, command.Stderr = c.dir, &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// expect runs a command that must exit with code, and returns what it prints.
func (c tool) expect(t *testing.T, code int, args string) string {
	t.Helper()
	got := c.run(t, args)
	if got.code != code {
		t.Fatalf("%s %s: exit code %d, want %d\n%s%s", c.path, args, got.code, code, got.stdout, got.stderr)
	}
	return got.stdout
}

// newProject returns a copy of the sample project, with its program built by the binary at path.
func newProject(t *testing.T, path string) tool {
	t.Helper()
	if path == "" {
		t.Skip("run .ci/promises")
	}
	c := tool{path, t.TempDir()}
	must(t, os.CopyFS(c.dir, os.DirFS(filepath.Join("testdata", "project"))))
	c.expect(t, 0, "cc -O1 -g door.c price.c -o door")
	c.expect(t, 0, "cc -O1 -g -fsanitize=address door.c price.c -o checked")
	tool{"gcc", c.dir}.expect(t, 0, "door.c old_price.c -o before")
	return c
}

// files returns the content of each file below one of the tool's folders.
func (c tool) files(t *testing.T, folder string) map[string]string {
	t.Helper()
	root, files := os.DirFS(filepath.Join(c.dir, folder)), map[string]string{}
	must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, name)
		files[name] = string(content)
		return err
	}))
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
