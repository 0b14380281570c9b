package compiler

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestReadRequest(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "outer", "\uFEFF-DA=\"b c\" 'd e.c'\r\n@inner")
	writeFile(t, "inner", `f\ g.c -fsanitize=fuzzer`)
	for line, want := range map[string]request{
		"-fsanitize=address,fuzzer a.c":          {args: []string{"-fsanitize=address", "a.c"}, wantsHarness: true},
		"-fsanitize=fuzzer-no-link a.c":          {args: []string{"a.c"}},
		"-fsanitize=fuzzer -fno-sanitize=fuzzer": {args: []string{"-fno-sanitize=fuzzer"}},
		"-Xlinker -E a.o":                        {args: []string{"-Xlinker", "-E", "a.o"}},
		"-E a.c":                                 {args: []string{"-E", "a.c"}, makesNoCode: true},
		"@outer @absent":                         {args: []string{"-DA=b c", "d e.c", "f g.c", "@absent"}, wantsHarness: true, usedArgsFiles: true},
	} {
		if diff := cmp.Diff(want, readRequest(strings.Fields(line)), cmp.AllowUnexported(request{})); diff != "" {
			t.Errorf("%s:\n%s", line, diff)
		}
	}
}

func TestParsePlan(t *testing.T) {
	got := parsePlan("clang version 19\nclang: warning: unused\n (in-process)\n" +
		` "clang" "-cc1" "-D" "A=\"error: \$` + "\n" + `\\" ""` + "\n" + ` "ld" "a.o"` + "\n")
	want := plan{
		jobs:   []job{{"clang", "-cc1", "-D", "A=\"error: $\n\\", ""}, {"ld", "a.o"}},
		banner: "clang version 19\n", warnings: "clang: warning: unused\n",
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(plan{})); diff != "" {
		t.Error(diff)
	}
}

func TestUntracedList(t *testing.T) {
	const plain = "src:zlib/*.c\nfun:hash_?\nfun:Table::grow\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00"
	untidy := "\uFEFF# note\r\n\r\n  SRC : ./zlib/*.c \r\n\tfun:hash_? # why\rfun:\u00a0Table::grow"
	for _, content := range []string{plain, utf16, untidy} {
		path := filepath.Join(t.TempDir(), "list")
		writeFile(t, path, content)
		list, err := readUntraced(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct {
			file, function string
			want           bool
		}{
			{"/src/zlib/contrib/puff.c", "puff", true},
			{"/src/myzlib/puff.c", "puff", false},
			{"/src/zlib/puff.cc", "puff", false},
			{"/a.c", "hash_a", true},
			{"/a.c", "rehash_a", false},
			{"/a.cc", "_ZN2ns5TableIiE4growEm", true},
			{"/a.cc", "_ZN2ns4List4growEm", false},
		} {
			if got := list.matches(c.file, c.function); got != c.want {
				t.Errorf("%q: matches(%s, %s) = %v", content, c.file, c.function, got)
			}
		}
	}
}
