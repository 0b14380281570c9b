package compiler

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/graph"
)

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestFindClangTakesTheNewest(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	t.Setenv("COLORGO_CLANG", "")
	writeFile(t, filepath.Join(folder, "clang-9"), "")
	if _, err := FindClang(); err == nil || !strings.Contains(err.Error(), "no clang") {
		t.Errorf("with only an old clang: %v", err)
	}
	for _, name := range []string{"clang-14", "clang-22", "clang-tidy-30", "clang-19"} {
		writeFile(t, filepath.Join(folder, name), "")
	}
	if got, err := FindClang(); err != nil || filepath.Base(got) != "clang-22" {
		t.Errorf("got %q, %v; want clang-22", got, err)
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

func TestForeignSymbols(t *testing.T) {
	clang, err := FindClang()
	if err != nil {
		t.Skip(err)
	}
	t.Chdir(t.TempDir())
	writeFile(t, "an_object_with_a_long_name.c", "void called(void); __attribute__((weak)) void hook(void) {} void strong(void) { called(); }")
	writeFile(t, "ours.c", `__attribute__((section("`+graph.Section+`"))) char graph = 1; void other(void); void called(void) { other(); }`)
	writeFile(t, "libscript.so", "/* comment */ GROUP ( libwhole.a )")
	script := `"$0" -c *.c && long=an_object_with_a_long_name.o &&
		ar rc libwhole.a ours.o $long && ar rcT libthin.a ours.o $long && ld -r ours.o $long -o merged.o &&
		"$0" -shared $long -o libwhole.so && "$0" -c -emit-llvm ours.c -o bitcode.o`
	if output, err := exec.Command("sh", "-c", script, clang).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, c := range []struct {
		args, want, unwanted string
		unknown              bool
	}{
		{args: "ours.o -o libwhole.a", unwanted: "other called"},
		{args: "an_object_with_a_long_name.o", want: "called hook", unwanted: "strong"},
		{args: "libwhole.a", want: "called hook", unwanted: "other"},
		{args: "-lthin -L .", want: "called hook", unwanted: "other"},
		{args: "-L. -lwhole", unwanted: "called"},
		{args: "-L. -Bstatic -lwhole", want: "called"},
		{args: "-L. --push-state -Bstatic --pop-state -lwhole", unwanted: "called"},
		{args: "-L. -l:libwhole.a", want: "called"},
		{args: "-L. -lscript", want: "called", unwanted: "comment"},
		{args: "merged.o", want: "called"},
		{args: "--wrap=read --defsym a=b -e start", want: "read __wrap_read b start"},
		{args: "bitcode.o", unknown: true},
		{args: "-labsent", unknown: true},
	} {
		names, known := foreignSymbols(strings.Fields("ld " + c.args))
		if known == c.unknown {
			t.Errorf("%s: known = %v", c.args, known)
		}
		for name := range strings.FieldsSeq(c.want) {
			if !slices.Contains(names, name) {
				t.Errorf("%s: %s is missing from %q", c.args, name, names)
			}
		}
		for name := range strings.FieldsSeq(c.unwanted) {
			if slices.Contains(names, name) {
				t.Errorf("%s: %s is listed", c.args, name)
			}
		}
	}
}
