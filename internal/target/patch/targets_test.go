package patch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// programOf has a function in one file, with code on each of three lines.
func programOf(file string, untraced bool) *target.Finder {
	m := &graph.Module{Files: []string{file}, Symbols: []graph.Symbol{{Name: "main"}}}
	m.Funcs = []graph.Func{{Name: "main", NumBlocks: 1, Untraced: untraced}}
	m.Blocks, m.Lines = []graph.Block{{NumLines: 3, End: graph.EndReturn}}, []graph.Line{{Number: 1}, {Number: 2}, {Number: 3}}
	return target.NewFinder(graph.Link([]*graph.Module{m}))
}

func TestWhichFileADiffChanges(t *testing.T) {
	const before, after, other = "a();\nc();\n", "a();\nb(\"\\033[0m\");\nc();\n", "x();\ny();\nz();\n"
	root := t.TempDir()
	for name, text := range map[string]string{
		"old/u.c": before, "new/u.c": after, "p/u.c": after, "p/tests/u.c": after, "p/src/u.c": other, "p/stale/u.c": before, "q/src/u.c": other,
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(root)
	adds := func(from, to string) string {
		return fmt.Sprintf("--- %s\n+++ %s\n@@ -1,2 +1,3 @@\n a();\n+b(\"\\033[0m\");\n c();\n", from, to)
	}
	for _, c := range []struct{ diff, builtFrom, want string }{
		{adds("old/u.c", "new/u.c"), "new/u.c", "[new/u.c:2]"},
		{adds("old/u.c", "new/u.c"), "p/u.c", "[new/u.c:2]"},
		{adds("/tmp/u.c.orig", "/home/me/u.c"), "p/u.c", "[/home/me/u.c:2]"},
		{adds("old/u.c", "new/u.c"), "old/u.c", "does not have the patch's lines"},
		{adds("a/u.c", "b/u.c"), "p/stale/u.c", "does not have the patch's lines"},
		{adds("a/src/u.c", "b/src/u.c"), "q/src/u.c", "does not have the patch's lines"},
		{adds("a/src/u.c", "b/src/u.c"), "gone/src/u.c", "[src/u.c:2]"},
		{adds("a/u.c", "b/u.c"), "p/src/u.c", "[] skipped [u.c] []"},
		{adds("a/tests/u.c", "b/tests/u.c"), "p/src/u.c", "[] skipped [tests/u.c] []"},
		{adds("a/tests/u.c", "b/tests/u.c"), "gone/src/u.c", "[] skipped [tests/u.c] []"},
		{"--- a/u.c\n+++ b/u.c\n@@ -2 +1,0 @@\n-y();\n", "q/src/u.c", "does not have the patch's lines"},
		{"--- a/u.c\n+++ b/u.c\n@@ -2 +1,0 @@\n-w();\n", "q/src/u.c", "[u.c:2]"},
		{"--- a/u.c\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a();\n-c();\n", "old/u.c", "the patch deletes or renames it"},
		{"diff --git a/u.c b/v.c\nrename from u.c\nrename to v.c\n" + adds("a/u.c", "b/v.c"), "old/u.c", "the patch deletes or renames it"},
		{"diff --git a/u.c b/new/u.c\nrename from u.c\nrename to new/u.c\n" + adds("a/u.c", "b/new/u.c"), "new/u.c", "[new/u.c:2] skipped [] []"},
		{"--- a/u.c\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a();\n-c();\n", "q/src/u.c", "[] skipped [] []"},
		{"diff --git a/v.c b/u.c\ncopy from v.c\ncopy to u.c\n", "p/u.c", "[u.c:1 u.c:2 u.c:3]"},
		{"Only in q/src: u.c\n", "q/src/u.c", "use diff -N"},
		{"Only in q: src\n", "q/src/u.c", "use diff -N"},
		{"Only in q: docs\nBinary files p/logo.png and q/logo.png differ\n", "q/src/u.c", "[] skipped [] []"},
		{"Binary files a/libz.a and b/libz.a differ\n", "q/src/u.c", "it is machine code"},
		{adds("old/u.c", "new/u.c"), "new/u.c untraced", "[] skipped [] [{new/u.c main was compiled without tracing"},
	} {
		files, err := Parse([]byte(c.diff))
		if err != nil {
			t.Fatal(err)
		}
		file, untraced := strings.CutSuffix(c.builtFrom, " untraced")
		plan, err := NewPlan(files, programOf(filepath.Join(root, file), untraced))
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, line := range plan.Targets {
			names = append(names, line.Name)
		}
		if got := fmt.Sprint(names, " skipped ", plan.Skipped, plan.Unchecked); !strings.Contains(got, c.want) {
			t.Errorf("%q on %s: got %s, want %s", c.diff, c.builtFrom, got, c.want)
		}
	}
}
