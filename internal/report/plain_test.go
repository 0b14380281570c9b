package report

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/input"
)

func TestSpellings(t *testing.T) {
	tests := []struct{ got, want string }{
		{Plain("a\x1b[2J\r\n\tb"), `a\x1b[2J\x0d\x0a b`},
		{Plain("naïve \u202e\u009b \xff"), `naïve \u202e\u009b \xff`},
		{Code("a|b"), "`a\\|b`"},
		{Code("`<b>``\n"), "``` `<b>``\\x0a ```"},
		{Clip("éééééé", 5), "éé..."},
		{Clip("abcdef", 1), "."},
		{Clip("abc", 3), "abc"},
		{Count(1, "query", "queries"), "1 query"},
		{Count(1234567, "run", "runs"), "1,234,567 runs"},
		{Seconds(0.0045678), "4.57ms"},
		{Seconds(61.26), "1m1.3s"},
		{Offsets([]int32{4}), "byte 4"},
		{Offsets([]int32{0, 1, 2, 3, 8}), "bytes 0-3, 8"},
		{Offsets([]int32{0, 2, 4, 6, 8, 10, 12, 14, 16, 18}), "bytes 0, 2, 4, 6, 8, 10, 12, 14, ..."},
	}
	for _, test := range tests {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

// TestReplayCommand has a shell run each command, which must hand the program the input.
func TestReplayCommand(t *testing.T) {
	const input, content = "it's\t$here\n", "a 'b' $c\x1b\xff\n\n"
	const odd = "\x1b[0m\t\u202e\xfe%s\\\n"
	tests := map[string]struct {
		report Report
		want   string
	}{
		"stdin":       {Report{Command: []string{"cat"}}, content},
		"file":        {Report{Command: []string{"dd", "status=none", "if=@@"}}, content},
		"fixed path":  {Report{Command: []string{"cat", "fixed"}, Run: Run{InputPath: "fixed"}}, content},
		"argument":    {Report{Command: []string{"printf", "%s", "<@@>"}, Run: Run{InputAsArgument: true}}, "<" + content + ">"},
		"odd bytes":   {Report{Command: []string{"printf", "%s|", odd, "\n", ""}}, odd + "|\n||"},
		"scratch":     {Report{Command: []string{"sh", "-c", `ls; cat "$0"`, "@@"}, Run: Run{Scratch: true}}, content},
		"environment": {Report{Command: []string{"printenv", "MODE"}, Run: Run{Env: []string{"MODE=a b"}}}, "a b\n"},
	}
	for name, test := range tests {
		test.report.Run.Dir = t.TempDir()
		shell := exec.Command("sh", "-c", Plain(test.report.ReplayCommand(input)))
		shell.Dir, shell.Env = test.report.Run.Dir, append(os.Environ(), "TMPDIR="+t.TempDir())
		if err := os.WriteFile(filepath.Join(shell.Dir, input), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := shell.CombinedOutput(); err != nil || string(got) != test.want {
			t.Errorf("%s: %s gave %q, %v; want %q", name, shell.Args[2], got, err, test.want)
		}
	}
}

func TestReplayCommandWithParts(t *testing.T) {
	const odd = "a 'b' $c\x1b\xff\n\n"
	long := strings.Repeat(odd, longestSpelled)
	layout := input.Layout{
		{Kind: input.Variable, Name: "SET"}, {Kind: input.Variable, Name: "UNSET"}, {Kind: input.Variable, Name: "PATH"},
		{Kind: input.Argument, Name: "a"}, {Kind: input.Argument, Name: "b"}, {Kind: input.Argument, Name: "c"}, {Kind: input.File, Name: "f"},
	}
	flat := layout.Join([]input.Value{
		{Content: []byte(long)}, {Absent: true}, {Content: []byte("/nowhere")},
		{Content: []byte(odd)}, {Content: []byte(long)}, {}, {Content: []byte("file\n")}, {Content: []byte("stdin\n")},
	})
	const script = `read f <"$4"; read m; printf '%s|' "$SET" "${UNSET-unset}" "$PATH" "$1" "$2" "$3" "$f" "$m"`
	r := Report{Command: []string{"sh", "-c", script, "sh", "@a@", "<@b@>", "@c@", "@f@"}, Run: Run{Parts: layout}}
	saved := filepath.Join(t.TempDir(), "it's here")
	err := os.Mkdir(saved, 0o700)
	for _, file := range r.Run.Format().Files(flat) {
		err = errors.Join(err, os.WriteFile(filepath.Join(saved, file.Name), file.Content, 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	shell := exec.Command("sh", "-c", Plain(r.ReplayCommand(saved)))
	shell.Env = append(os.Environ(), "UNSET=inherited")
	want := strings.Join([]string{long, "unset", "/nowhere", odd, "<" + long + ">", "", "file", "stdin", ""}, "|")
	if got, err := shell.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("%s gave %q, %v", shell.Args[2], got, err)
	}
}
