package ir_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// eachClang runs a test with every installed clang.
func eachClang(t *testing.T, test func(t *testing.T, clang string)) {
	var clangs []string
	for version := 14; version < 40; version++ {
		if path, err := exec.LookPath("clang-" + strconv.Itoa(version)); err == nil {
			clangs = append(clangs, path)
		}
	}
	if clangs == nil {
		clangs = []string{"clang"}
	}
	for _, clang := range clangs {
		t.Run(filepath.Base(clang), func(t *testing.T) {
			t.Parallel()
			test(t, clang)
		})
	}
}

// run returns a command's output. Anything on stderr is a failure.
func run(t testing.TB, input []byte, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.Command(args[0], args[1:]...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%v: %v\n%.2000s", args, err, &stderr)
	}
	return output
}

func emit(t testing.TB, clang string, input []byte, args ...string) []byte {
	t.Helper()
	return run(t, input, append([]string{clang, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"}, args...)...)
}

func parse(t testing.TB, text []byte) *ir.Module {
	t.Helper()
	m, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func compile(t *testing.T, clang, source string, flags ...string) *ir.Module {
	t.Helper()
	return parse(t, emit(t, clang, []byte(source), append(flags, "-x", "c", "-")...))
}

var samples = []string{"-std=gnu11 testdata/constructs.c", "-std=c++14 testdata/constructs.cpp"}

// normalised returns the text as LLVM prints it, less what depends on the order of uses or on block names.
func normalised(t *testing.T, clang string, text []byte) []string {
	text = emit(t, clang, text, "-fno-discard-value-names", "-x", "ir", "-")
	return strings.Split(regexp.MustCompile(` *; preds.*`).ReplaceAllString(string(text), ""), "\n")
}

func TestRoundTripLosesNothing(t *testing.T) {
	eachClang(t, func(t *testing.T, clang string) {
		for _, sample := range samples {
			for _, flags := range []string{"-O2 -g -ffast-math", "-O0 -fsanitize=address,undefined -frounding-math"} {
				// Names keep blocks whose address is taken from being renamed.
				text := emit(t, clang, nil, strings.Fields("-w -fno-discard-value-names "+flags+" "+sample)...)
				printed := parse(t, text).Print()
				if diff := cmp.Diff(normalised(t, clang, text), normalised(t, clang, printed)); diff != "" {
					t.Errorf("%s %s:\n%.3000s", sample, flags, diff)
				}
			}
		}
	})
}

// useClones simplifies and clones every function, and has each direct call go to the clone.
func useClones(m *ir.Module) {
	clones := map[value.Value]value.Value{}
	for _, f := range slices.Clone(m.LLIR.Funcs) {
		m.Simplify(f)
		if len(f.Blocks) > 0 && !m.HasAddressedBlocks(f) {
			clones[f], _ = m.Clone(f, f.GlobalName+".clone")
		}
	}
	for _, f := range m.LLIR.Funcs {
		for _, block := range f.Blocks {
			for _, inst := range block.Insts {
				if call, ok := inst.(*llir.InstCall); ok && clones[call.Callee] != nil {
					call.Callee = clones[call.Callee]
				}
			}
		}
	}
}

func execute(t *testing.T, clang string, text []byte) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	// No sample calls the functions that would need a newer compiler library.
	run(t, text, clang, "--driver-mode=g++", "-ffunction-sections", "-Wl,--gc-sections", "-x", "ir", "-", "-o", program)
	return string(run(t, nil, program))
}

func TestTransformsKeepBehaviour(t *testing.T) {
	eachClang(t, func(t *testing.T, clang string) {
		for _, sample := range samples {
			text := emit(t, clang, nil, strings.Fields("-w -O2 -g -fPIE "+sample)...)
			m := parse(t, text)
			useClones(m)
			if diff := cmp.Diff(execute(t, clang, text), execute(t, clang, m.Print())); diff != "" {
				t.Errorf("%s:\n%s", sample, diff)
			}
		}
	})
}

func TestAdditions(t *testing.T) {
	eachClang(t, func(t *testing.T, clang string) {
		m := compile(t, clang, `
			int printf(const char *, ...);
			long number = 7;
			__attribute__((constructor(200), used)) static void old(void) { printf("old "); }
			void early(void) { printf("early "); }
			void show(void *p) { printf("%ld", *(long *)p); }
			int main(void) { return 0; }`, "-fPIE")
		m.AddConstructor(m.Lookup("early").(*llir.Func), 101)
		m.Append("@added = global i64* @number\nmodule asm " + ir.Quote(`.ascii "*"`))

		entry := m.Lookup("main").(*llir.Func).Blocks[0]
		address := m.Cast(entry, m.Cast(entry, m.Lookup("number"), types.I64), types.I32Ptr)
		call := entry.NewCall(m.Declare("show", types.NewFunc(types.Void, types.I16Ptr)), m.Cast(entry, address, types.I16Ptr))
		ir.Attach(call, "nosanitize", m.NewNode("!{}"))
		if got := execute(t, clang, m.Print()); got != "early old 7" {
			t.Errorf("printed %q", got)
		}
	})
}

func TestBadInput(t *testing.T) {
	for text, want := range map[string]string{
		"int main() {}":                                         "not LLVM IR",
		"define void @f() {\n  ret void\n":                      "in @f",
		"define void @f() {\n  frobnicate i32 1\n  ret void\n}": `in @f: cannot read "frobnicate`,
		"!99999999999 = !{}":                                    "out of range",
	} {
		if _, err := ir.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	text := emit(b, "clang", nil, "-w", "-O2", "-g", "testdata/constructs.c")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		m := parse(b, text)
		useClones(m)
		m.Print()
	}
}
