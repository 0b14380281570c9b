package symbolizer

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/toolchain"
)

// The program prints an address within its call of here, as its file has it.
const source = `extern "C" int printf(const char *, ...);
extern "C" char __executable_start;
__attribute__((noinline)) int here() { return printf("%lx", (char *)__builtin_return_address(0) - 1 - &__executable_start); }
namespace n {
inline int inner() { return here() + 1; }
__attribute__((noinline)) int outer() {
  return inner() * 3;
}
}
int main() { return !n::outer(); }
`

func TestFrames(t *testing.T) {
	clang, err := toolchain.FindClang()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	file := filepath.Join(dir, "a.cpp")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	var s Symbolizer
	for flags, want := range map[string]string{
		"-O2 -g":                            "n::inner() a.cpp:5; n::outer() a.cpp:7; ",
		"-O2 -gdwarf-4 -ffunction-sections": "n::inner() a.cpp:5; n::outer() a.cpp:7; ",
		"-O2 -gline-tables-only":            "inner a.cpp:5; outer a.cpp:7; ",
		"-O0 -gline-tables-only":            "n::inner() a.cpp:5; ",
		"-O2":                               "n::outer() .:0; ",
		"-O2 -s":                            "",
	} {
		program := filepath.Join(dir, flags)
		if output, err := exec.Command(clang, append(strings.Fields(flags), "-fPIE", "-pie", file, "-o", program)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		printed, err := exec.Command(program).Output()
		if err != nil {
			t.Fatal(err)
		}
		address, _ := strconv.ParseUint(string(printed), 16, 64)
		got := ""
		for _, frame := range s.Frames(program, address) {
			got += fmt.Sprintf("%s %s:%d; ", frame.Function, filepath.Base(frame.File), frame.Line)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
	if frames := s.Frames(file, 1); frames != nil {
		t.Errorf("a file that is no program has the frames %v", frames)
	}
}
