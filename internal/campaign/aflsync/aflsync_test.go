package aflsync

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func join(t *testing.T, dir string) *Member {
	m, err := Join(dir, "us", 8)
	must(t, err)
	return m
}

func put(t *testing.T, dir, name, content string) {
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o600))
}

func export(t *testing.T, m *Member, inputs ...string) {
	for _, input := range inputs {
		m.Offer([]byte(input))
	}
	must(t, m.Export())
}

func expectImport(t *testing.T, m *Member, budget int, want string) {
	t.Helper()
	if got := string(bytes.Join(m.Import(budget), []byte(","))); got != want {
		t.Errorf("imported %q, want %q", got, want)
	}
}

func expectQueue(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(dir, "queue"))
	must(t, err)
	var got []string
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, "queue", entry.Name()))
		must(t, err)
		got = append(got, entry.Name()+"="+string(content))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the queue holds %q, want %q", got, want)
	}
}

func TestImport(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"main/queue/id:000000,time:0,orig:seed": "a", "main/queue/id:000001,+cov": "b", "main/queue/id:000002": "",
		"main/queue/.state/x": "state", "main/queue/too long": "123456789", "main/fuzzer_stats": "stats",
		"main/crashes/README.txt": "readme", "main/crashes/id:000000,sig:11": "crash", "main/hangs/id:000000": "hang",
		"other/queue/any name": "c", "other/queue/copy": "a", "log.txt": "log",
	} {
		put(t, dir, name, content)
	}
	m := join(t, dir)
	defer m.Close()
	expectImport(t, m, 2, "a,b")
	expectImport(t, m, 100, "crash,c")
	expectImport(t, m, 100, "")
	put(t, dir, "main/queue/id:000002", "filled")
	put(t, dir, "late/queue/id:000000", "late")
	expectImport(t, m, 100, "late,filled")
}

func TestExportHasNoGapsOrEchoes(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "main/queue/id:000000", "theirs")
	m := join(t, dir)
	expectImport(t, m, 100, "theirs")
	export(t, m, "a", "theirs", "", "a", "b")
	put(t, dir, "main/queue/id:000001,sync:us", "a")
	expectImport(t, m, 100, "")
	must(t, m.Close())

	again := join(t, dir)
	defer again.Close()
	expectImport(t, again, 100, "theirs,a,b")
	export(t, again, "b", "c")
	expectQueue(t, filepath.Join(dir, "us"), "id:000000=a", "id:000001=b", "id:000002=c")
}

func TestMembersOfOneName(t *testing.T) {
	dir := t.TempDir()
	first, second := join(t, dir), join(t, dir)
	defer first.Close()
	defer second.Close()
	export(t, first, "one")
	export(t, second, "two")
	expectQueue(t, filepath.Join(dir, "us_2"), "id:000000=two")
	expectImport(t, first, 100, "two")
}

func TestFolderOfOneFuzzer(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "queue/id:000000", "a")
	if _, err := Join(dir, "us", 8); err == nil || !strings.Contains(err.Error(), "name the folder above") {
		t.Errorf("got error %v, want advice to name the parent", err)
	}
}
