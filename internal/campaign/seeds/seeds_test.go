package seeds

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o600))
	}
}

func expect(t *testing.T, set *Set, inputs, notices []string) {
	t.Helper()
	var got []string
	for _, input := range set.Inputs() {
		got = append(got, string(input))
	}
	if diff := cmp.Diff([][]string{inputs, notices}, [][]string{got, set.Notices()}); diff != "" {
		t.Errorf("inputs and notices (-want +got):\n%s", diff)
	}
}

func TestUntidyFolder(t *testing.T) {
	create(t, map[string]string{
		"in/a": "a", "in/copy": "a", "in/empty": "", "in/huge": "", "in/just fits": "12345678", "in/long": "123456789",
		"in/sous dossier/é": "é", "in/.git/HEAD": "git", "outside/file": "linked", "outside/folder/x": "x",
		"in/out/journal.jsonl": `{"format":"colorgo output","version":1}` + "\n", "in/out/queue.base64": "cXVldWVk\n",
	})
	must(t, os.Truncate("in/huge", 1<<36), syscall.Mkfifo("in/pipe", 0o600),
		os.Symlink("../outside/file", "in/to-file"), os.Symlink("../outside/folder", "in/to-folder"),
		os.Symlink(".", "in/loop"), os.Symlink("nowhere", "in/dangling"), os.Symlink("in", "link"))

	set := NewSet(8)
	must(t, set.AddPath("link"), set.AddPath("in/out"))
	expect(t, set, []string{"a", "", "12345678", "é", "linked", "x", "queued"},
		[]string{"left out link/huge and 1 more: longer than 8 bytes", "left out link/dangling: not readable"})
}

func TestNamedFiles(t *testing.T) {
	create(t, map[string]string{"long": "123456789"})
	set := NewSet(8)
	for path, want := range map[string]error{"long": ErrTooLong, "/dev/zero": ErrTooLong, "absent": fs.ErrNotExist} {
		if err := set.AddPath(path); !errors.Is(err, want) {
			t.Errorf("%s: got error %v, want %v", path, err, want)
		}
	}
	must(t, syscall.Mkfifo("pipe", 0o600))
	written := make(chan error)
	go func() { written <- os.WriteFile("pipe", []byte("piped"), 0o600) }()
	must(t, set.AddPath("pipe"), <-written)
	expect(t, set, []string{"piped"}, nil)
}

func TestTotalSize(t *testing.T) {
	create(t, map[string]string{"in/a": "1234", "in/b": "5678", "in/c": "9"})
	set := NewSet(8)
	set.room = 6
	must(t, set.AddPath("in"))
	set.Add("more", []byte("ab"), []byte("1234"), []byte("c"))
	expect(t, set, []string{"1234", "9", "c"}, []string{"left out in/b and 1 more: the seeds may total 512 MiB"})
}
