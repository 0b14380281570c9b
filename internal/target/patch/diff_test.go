package patch

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func read(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// describe lists each file with its added lines, and a "-" before the place of a removal.
func describe(text string) string {
	files, err := Parse([]byte(text))
	if err != nil {
		return "error: " + err.Error()
	}
	var out strings.Builder
	for _, file := range files {
		out.WriteString(file.name)
		if file.hidden != "" {
			out.WriteString(" hidden")
		}
		for _, change := range file.Changes {
			if !file.Deleted {
				fmt.Fprintf(&out, " %s%d", map[bool]string{true: "-"}[change.Removal], change.Line)
			}
		}
		out.WriteString("; ")
	}
	return out.String()
}

func TestRealDiffs(t *testing.T) {
	const fromGit = "README 2; src/bonus.c 1 2 3 4 5; src/legacy.c; src/main.c 4 -12 14 15 16; src/price.c 7 8; "
	for name, want := range map[string]string{
		"git.diff": fromGit, "mail.patch": fromGit,
		"recursive.diff": "p/src/bonus.c 1 2 3 4 5; p/src/main.c 4 -12 14 15 16; p/src/price.c 1 2 3 4 5 6 7 8 9 10; p/src/tariff.c -1; ",
	} {
		text := read(t, name)
		for way, saved := range map[string]string{
			"as it is":        text,
			"windows":         "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
			"trimmed":         strings.TrimSpace(strings.ReplaceAll(text, "\n \n", "\n\n")),
			"padded":          "\n\n" + strings.ReplaceAll(text, "\n", "  \n") + "\n\n",
			"coloured":        strings.ReplaceAll(text, "\n", "\x1b[m\n\x1b[32m"),
			"from a web page": strings.ReplaceAll(text, " ", "\u00a0"),
			"in a post":       "Try this:\n```diff\n" + text + "```\n- and a list\n",
		} {
			if diff := cmp.Diff(want, describe(saved)); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", name, way, diff)
			}
		}
	}
}

func TestOddDiffs(t *testing.T) {
	const names = "--- a/a.c\n+++ b/a.c\n"
	for text, want := range map[string]string{
		names + "@@ -5,2 +4,0 @@\n-f();\n-g();\n":                                                                               "a.c -5; ",
		names + "@@ -5 +4,0 @@\n-// f();\n":                                                                                     "a.c; ",
		names + "@@ -5 +5 @@\n--- i;\n+++ i;\n@@ -9,0 +10 @@\n+f();\n":                                                          "a.c 5 10; ",
		names + "@@ -1 +1 @@\n-f();\n\\ No newline at end of file\n+g();\n":                                                     "a.c 1; ",
		"--- /dev/null\n+++ \"b/caf\\303\\251.c\"\n@@ -0,0 +1 @@\n+f();\n":                                                      "café.c 1; ",
		"--- a.c\t(revision 3)\n+++ a.c\t(working copy)\n@@ -0,0 +1 @@\n+f();\n":                                                "a.c 1; ",
		"diff --git a/a.c b/b.c\nsimilarity index 100%\nrename from a.c\nrename to b.c\n":                                       "",
		"--- a/my  a.c\t\n+++ b/my  a.c\t\n@@ -0,0 +1 @@\n+f();\n":                                                              "my  a.c 1; ",
		"--- a/v1.x  b/a.c\n+++ b/v1.x  b/a.c\n@@ -0,0 +1 @@\n+f();\n":                                                          "v1.x  b/a.c 1; ",
		"--- my  a.c  2024-01-02 03:04:05.6 +0100\n+++ my  a.c 2024-01-02 03:04:05.6 +0100\n@@ -0,0 +1 @@\n+f();\n":             "my  a.c 1; ",
		"diff --git c/a.c c/a.c\nnew file mode 100644\n--- /dev/null\n+++ c/a.c\n@@ -0,0 +1 @@\n+f();\n":                        "c/a.c 1; ",
		"diff --git 1/a.c 2/a.c\n--- 1/a.c\n+++ 2/a.c\n@@ -0,0 +1 @@\n+f();\n":                                                  "a.c 1; ",
		"diff --git a/x and b/y.c b/x and b/y.c\nindex 1..2\nBinary files a/x and b/y.c and b/x and b/y.c differ\n":             "x and b/y.c hidden; ",
		"diff --git \"a/\\303\\251.c\" \"b/\\303\\251.c\"\nindex 1..2\nGIT binary patch\nliteral 1\n":                           "é.c hidden; ",
		"diff --git a/b.c b/b.c\nindex 1..2\ndiff --git a/a.c b/a.c\n" + names + "@@ -0,0 +1 @@\n+f();\n":                       "b.c hidden; a.c 1; ",
		"Binary files old/a.c and new/a.c differ\nOnly in new/src: b.c\n":                                                       "new/a.c hidden; new/src/b.c hidden; ",
		"Index: a.c\n====\nCannot display: file marked as a binary type.\n":                                                     "a.c hidden; ",
		"--- a/lib\n+++ b/lib\n@@ -1 +1 @@\n-Subproject commit 12\n+Subproject commit 34\n":                                     "lib hidden; ",
		"Submodule lib 1234567..89abcde:\n  > Fix\n":                                                                            "lib hidden; ",
		"Submodule lib 1234567..89abcde:\ndiff --git a/lib/a.c b/lib/a.c\n--- a/lib/a.c\n+++ b/lib/a.c\n@@ -0,0 +1 @@\n+f();\n": "lib/a.c 1; ",
		names + "@@ -1 +1 @@\n  f([-1-]{+2+});\n":                                                                               "error: line 3: the hunk adds and removes no line",
		"":                                   "error: the file is empty",
		"hello\n":                            "error: it holds no unified diff",
		"diff --git a/a.c b/a.c\nindex 1..2": "error: it holds no unified diff",
		names:                                "error: line 2: no hunk follows",
		names + "@@ -1,3 +1,4 @@\n a\n+b\n":  "error: line 3: the hunk has fewer lines",
		"@@ -1 +1 @@\n-a\n+b\n":              "error: line 1: a hunk comes before",
		"diff --cc a.c\n":                    "error: line 1: this is a combined diff",
	} {
		if got := describe(text); got != want && (!strings.HasPrefix(want, "error") || !strings.HasPrefix(got, want)) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCoverIsSmall(t *testing.T) {
	chosen := chooseCover([]candidate{
		{[]byte("a"), []int{0}}, {[]byte("b"), []int{0, 1, 2}}, {[]byte("long"), []int{3}}, {[]byte("c"), []int{2, 3}},
	})
	if got := fmt.Sprintf("%s%v %s%v", chosen[0].content, chosen[0].covers, chosen[1].content, chosen[1].covers); len(chosen) != 2 || got != "b[0 1 2] c[3]" {
		t.Errorf("chose %d inputs: %s", len(chosen), got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(read(f, "mail.patch")))
	f.Add([]byte(read(f, "recursive.diff")))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, _ := Parse(data)
		changes := 0
		for _, file := range files {
			changes += len(file.Changes)
		}
		if changes > len(data) {
			t.Errorf("%d changes in %d bytes", changes, len(data))
		}
	})
}
