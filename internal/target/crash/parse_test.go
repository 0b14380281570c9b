package crash

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// A fixture holds the expected result, this line, and a tool's output.
const divider = "=== report ===\n"

type fixture struct{ path, expected, text string }

func fixtures(t testing.TB) []fixture {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	var all []fixture
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		expected, text, divided := strings.Cut(string(data), divider)
		if !divided {
			expected, text = "", expected
		}
		all = append(all, fixture{path, expected, text})
	}
	return all
}

func describe(text string) string {
	r, err := Parse([]byte(text))
	if err != nil {
		return "error: " + err.Error() + "\n"
	}
	description := fmt.Sprintf("%s: %s %q %q\n", r.Tool, r.Kind, r.Name, r.Access)
	for _, detail := range []struct {
		given bool
		text  string
	}{
		{r.Thrown != "", "thrown " + r.Thrown}, {r.Source != "", "source " + r.Source},
		{r.Variable.Name != "", fmt.Sprint("variable ", r.Variable)}, {r.Adjacent, "adjacent"},
	} {
		if detail.given {
			description += detail.text + "\n"
		}
	}
	for i, stack := range [][]Frame{r.Stack, r.Freed, r.Allocated} {
		for _, frame := range stack {
			description += fmt.Sprintf("%s %v\n", []string{"at", "freed", "allocated"}[i], frame)
		}
	}
	return description
}

func TestRealReports(t *testing.T) {
	for _, f := range fixtures(t) {
		got := describe(f.text)
		if *update {
			if err := os.WriteFile(f.path, []byte(got+divider+f.text), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(f.expected, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", f.path, diff)
		}
	}
}

func TestPastedReports(t *testing.T) {
	eachLine := func(before, after string) func(string) string {
		return func(text string) string { return before + strings.ReplaceAll(text, "\n", after+"\n"+before) }
	}
	ways := map[string]func(string) string{
		"crlf":         eachLine("", "\r"),
		"double-space": eachLine("", " \n"),
		"quoted":       eachLine("> ", ""),
		"coloured":     eachLine("\x1b[1;31m", "\x1b[0m"),
		"ci log":       eachLine("2024-03-01T10:02:03.1234567Z ", ""),
		"syslog":       eachLine("Mar  1 10:02:03 host unit[41]: ", ""),
		"docker":       eachLine("#12 3.456 ", ""),
		"html":         strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
		"issue":        func(text string) string { return "\ufeffLike #12 but worse:\n\n```\n" + text + "```\nThanks!" },
	}
	for _, f := range fixtures(t) {
		for name, paste := range ways {
			if diff := cmp.Diff(describe(f.text), describe(paste(f.text))); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", f.path, name, diff)
			}
		}
	}
}

func TestFrames(t *testing.T) {
	for text, want := range map[string]Frame{
		"#0 0x1 in f /home/José Luis/é.c:7:2":                           {"f", "/home/José Luis/é.c", 7},
		`#0 0x1 in f(int, char*) C:\My Code\a.cpp:7`:                    {"f(int, char*)", `C:\My Code\a.cpp`, 7},
		"#0 0x1 in f()::{lambda(int)#1}::operator()(int) const a.cpp:7": {"f()::{lambda(int)#1}::operator()(int) const", "a.cpp", 7},
		"#0 0x1 in f /src/a.c":                                          {"f", "/src/a.c", 0},
		"#0 0x1 in f (/bin/a+0x12)":                                     {"f", "", 0},
		"#0 0x1 in f\n/src/a.c:7:2":                                     {"f", "/src/a.c", 7},
		"#0  0x1 in ns::f (a=1,\n    b=0x2 \"#1 (x)\")\n    at a.cc:7":  {"ns::f", "a.cc", 7},
		"#0 0x1 in f a.c:7:2 <-- here (again)":                          {"f", "a.c", 7},
		"#0  0x1 in f (n=1) at a.c:7  // n is 0":                        {"f", "a.c", 7},
		"==1== at 0x1: f (a.c:7) <-- here":                              {"f", "a.c", 7},
		`#0  0x1 in f (s=0x2 "b.c:3 x") from /lib/libz.so.1`:            {"f", "", 0},
		"#0  0x1 in f () from /lib/libz.so.1":                           {"f", "", 0},
		"Assertion failed: (n > 0), function f, file a.c, line 7.":      {"f", "a.c", 7},
		"Assertion failed: n > 0 (a.c: f: 7)":                           {"f", "a.c", 7},
		"p: my dir/a.cc:7: int ns::f(int): Assertion `n' failed.":       {"int ns::f(int)", "my dir/a.cc", 7},
	} {
		if r, err := Parse([]byte(text)); err != nil || r.Stack[0] != want {
			t.Errorf("%q: got %#v, %v; want %#v", text, r, err, want)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                      "empty",
		"int main() { return 0; }": "no report",
		"==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0\n":                   "cut short",
		"==1==ERROR: AddressSanitizer: SEGV on unknown address\n #0 0x1 (/bin/a+0x1)\n": "no names",
		"==1==ERROR: LeakSanitizer: detected memory leaks\n #0 0x1 in f a.c:1\n":        "leaks",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestSameFault(t *testing.T) {
	asan := func(headline string) *Report {
		return Of([]byte("==1==ERROR: AddressSanitizer: "+headline), int(syscall.SIGABRT))
	}
	aborts := func(stderr string) *Report { return Of([]byte(stderr), int(syscall.SIGABRT)) }
	throws := func(name string) *Report {
		return aborts("terminate called after throwing an instance of '" + name + "'")
	}
	fortified := aborts("*** buffer overflow detected ***: terminated")
	null, segfault := asan("SEGV on unknown address 0x000000000008"), Of(nil, int(syscall.SIGSEGV))
	for i, c := range []struct {
		report, run *Report
		same        bool
	}{
		{null, segfault, true},
		{segfault, null, true},
		{null, asan("SEGV on unknown address 0x7ff000000008"), false},
		{segfault, Of(nil, int(syscall.SIGFPE)), false},
		{asan("heap-buffer-overflow"), asan("stack-buffer-overflow"), false},
		{asan("heap-buffer-overflow"), segfault, false},
		{asan("heap-buffer-overflow\nREAD of size 1"), asan("heap-buffer-overflow\nWRITE of size 1"), false},
		{asan("stack-buffer-underflow"), asan("stack-buffer-overflow"), true},
		{asan("attempting double-free"), asan("attempting free on address"), false},
		{&Report{Kind: Undefined, Name: "integer-divide-by-zero"}, Of(nil, int(syscall.SIGFPE)), true},
		{&Report{Kind: Undefined, Name: "shift"}, &Report{Kind: Undefined, Name: "bounds"}, false},
		{&Report{Kind: Assertion}, Of(nil, int(syscall.SIGABRT)), false},
		{&Report{Kind: Undefined}, &Report{Kind: Undefined, Name: "bounds"}, false},
		{asan("stack-use-after-return"), asan("stack-use-after-scope"), false},
		{throws("std::out_of_range"), throws("std::out_of_range"), true},
		{throws("std::out_of_range"), throws("std::invalid_argument"), false},
		{throws("std::out_of_range"), aborts(""), false},
		{&Report{Kind: Exception}, throws("int"), true},
		{aborts("libc++abi: terminating due to uncaught exception of type std::__1::system_error: a: b"), throws("std::system_error"), true},
		{aborts(""), throws("int"), false},
		{fortified, aborts("*** stack smashing detected ***: terminated"), false},
		{fortified, aborts(""), false},
		{fortified, asan("stack-buffer-overflow\nWRITE of size 9"), true},
		{fortified, asan("stack-buffer-overflow\nREAD of size 9"), false},
		{aborts("free(): invalid pointer"), aborts("free(): double free detected in tcache 2"), false},
		{aborts("malloc(): corrupted top size"), aborts("free(): double free detected in tcache 2"), false},
	} {
		if got := c.report.SameFault(c.run); got != c.same {
			t.Errorf("case %d: %s against %s: got %v", i, c.report.Title(), c.run.Title(), got)
		}
	}
}

func TestRunDiesOfItsLastFault(t *testing.T) {
	const warning, caught = "a.c:1:2: runtime error: shift exponent -1 is negative\n", "==1==ERROR: AddressSanitizer: ABRT on unknown address\n"
	for stderr, want := range map[string]string{
		warning + "p: a.c:3: f: Assertion `n' failed.\n":          "assertion-failure",
		warning + "p: a.c:3: f: Assertion `n' failed.\n" + caught: "assertion-failure",
		warning + caught: "abort",
		warning + "==1==ERROR: AddressSanitizer: heap-use-after-free\nSUMMARY: AddressSanitizer: x\n":        "heap-use-after-free",
		"terminate called after throwing an instance of 'E'\n  what():  " + warning:                          "uncaught E",
		"Invalid read of size 4 in the header\n":                                                             "abort",
		"==1==WARNING: MemorySanitizer: memory layout is incompatible, possibly due to high-entropy ASLR.\n": "abort",
	} {
		if got := Of([]byte(stderr), int(syscall.SIGABRT)).Title(); got != want {
			t.Errorf("%q: got %s, want %s", stderr, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add([]byte(fixture.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := Parse(data); err == nil && (len(r.Stack) == 0 || r.Kind == "" || !r.SameFault(r)) {
			t.Errorf("unusable report: %+v", r)
		}
		if Of(data, int(syscall.SIGABRT)).Kind == "" {
			t.Error("a crash has no kind")
		}
	})
}
