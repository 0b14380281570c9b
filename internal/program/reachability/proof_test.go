package reachability

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
)

// newProver stands in for the dynamic linker, whose libraries know these names.
func newProver(p *graph.Program, libraryNames ...string) *Prover {
	prover := New(p).NewProver()
	prover.libraries = func([]string) ([]string, string) { return libraryNames, "" }
	return prover
}

// proveEntry answers for the first line of the last function. In these graphs, block n has probe n.
func proveEntry(prover *Prover) Proof {
	return prover.Prove([]int32{prover.Funcs[len(prover.Funcs)-1].Entry})
}

func TestWaysIntoAFunction(t *testing.T) {
	const idle = "main: return"
	for name, test := range map[string]struct {
		functions   []string
		unreachable bool
	}{
		"none":                      {[]string{idle, "f: return"}, true},
		"only from dead code":       {[]string{idle, "orphan: call f 1 | return", "static f: return"}, true},
		"only from itself":          {[]string{idle, "f: call f 1 | return"}, true},
		"a call":                    {[]string{"main: call g 1 | return", "g: call f 1 | return", "f: return"}, false},
		"a landing pad":             {[]string{"main: call g 1 2 | return | call f 1", "f: return"}, false},
		"a harness":                 {[]string{"LLVMFuzzerInitialize: call f 1 | return", "f: return"}, false},
		"its address":               {[]string{idle, "escaping static f: return"}, false},
		"a constructor":             {[]string{idle, "startup f: return"}, false},
		"a destructor":              {[]string{idle, "shutdown f: return"}, false},
		"unseen code":               {[]string{idle, "unseen static memcpy: call f 1 | return", "f: return"}, false},
		"a reserved name":           {[]string{idle, "__cyg_profile_func_enter: return"}, false},
		"a library's start":         {[]string{idle, "_init: return"}, false},
		"operator new":              {[]string{idle, "_Znwm: return"}, false},
		"a name with an underscore": {[]string{idle, "_private: return"}, true},
		"an export that none uses":  {[]string{idle, "exported f: return"}, true},
		"an export that libc uses":  {[]string{idle, "exported malloc: call f 1 | return", "f: return"}, false},
	} {
		if got := proveEntry(newProver(graphtest.Program(test.functions...), "malloc")); got != (Proof{Unreachable: test.unreachable}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnOpenWorldWithholdsTheProof(t *testing.T) {
	for doubt, open := range map[string]func(*graph.Program){
		"foreign": func(p *graph.Program) { p.World.Foreign = "foreign" },
		"unknown": func(p *graph.Program) { p.World.Unknown = "unknown" },
		"assembly": func(p *graph.Program) {
			p.Names = append(p.Names, graph.Name{Text: "assembly", Flags: graph.Unaccounted})
		},
		"vector": func(p *graph.Program) { p.Files[0] = "/usr/include/c++/12/vector" },
	} {
		p := graphtest.Program("main: return", "static f: return")
		open(p)
		if got := proveEntry(newProver(p)); got.Unreachable || !strings.Contains(got.Doubt, doubt) {
			t.Errorf("%s: got %+v", doubt, got)
		}
	}
	if got := proveEntry(New(graphtest.Program("main: return", "f: return")).NewProver()); got.Unreachable {
		t.Error("there is a proof for a program whose files nobody has seen")
	}
}

func TestCallsThatBringInCode(t *testing.T) {
	for _, name := range []string{"dlopen", "dlsym", "execvp", "system", "posix_spawn"} {
		call := ": call " + name + " 1 | return"
		if got := proveEntry(newProver(graphtest.Program("main"+call, "f: return"))); !strings.HasSuffix(got.Doubt, name) {
			t.Errorf("with a call of %s: %+v", name, got)
		}
		p := graphtest.Program("main: return", "f"+call)
		if got := proveEntry(newProver(p)); !got.Unreachable {
			t.Errorf("with a dead call of %s: %+v", name, got)
		}
		p.Lookup(name).Flags |= graph.Escapes
		if got := proveEntry(newProver(p)); got.Unreachable {
			t.Errorf("with a pointer to %s: %+v", name, got)
		}
	}
}

func TestTheWorldIsExaminedOnceAndOnlyForAProof(t *testing.T) {
	prover, looks := newProver(graphtest.Program("main: return", "f: return")), 0
	prover.libraries = func([]string) ([]string, string) { looks++; return nil, "" }
	for i, probe := range []int32{0, 1, 1} {
		if prover.Prove([]int32{probe}); looks != min(i, 1) {
			t.Errorf("%d looks after %d questions", looks, i+1)
		}
	}
	if got := prover.Prove(nil); got.Unreachable {
		t.Error("there is a proof about no line")
	}
}

func TestEveryCopyOfALineCounts(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, err := range []error{os.Mkdir("other", 0o700), os.WriteFile("a.h", nil, 0o600), os.WriteFile("other/a.h", nil, 0o600), os.Symlink("a.h", "link.h")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for path, unreachable := range map[string]bool{"./a.h": false, "link.h": false, "/moved/a.h": false, "other/a.h": true, "/moved/b.h": true} {
		p := graph.Link([]*graph.Module{graphtest.Module(path, "main: return"), graphtest.Module("a.h", "static f: return")})
		if got := proveEntry(newProver(p)); got.Unreachable != unreachable {
			t.Errorf("with the line live in %s: %+v", path, got)
		}
	}
}

func TestACopyOfTheFunctionCounts(t *testing.T) {
	p := graphtest.Program("main: return", "static f: return")
	p.Funcs[0].Line = p.Funcs[1].Line
	if got := proveEntry(newProver(p)); got.Unreachable {
		t.Error("there is a proof for a function that has a live copy, with other probes")
	}
}

func TestParseListing(t *testing.T) {
	got := parseListing("\tlinux-vdso.so.1 (0x00007ffd)\n\tlibc.so.6 => /lib/libc.so.6 (0x00007f01)\n" +
		"\t/a (0x) b/preloaded.so (0x00007f02)\n\tlibgone.so => not found\n")
	if want := []string{"/lib/libc.so.6", "/a (0x) b/preloaded.so", "not found"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheToolchainMayBeLoaded(t *testing.T) {
	t.Chdir(t.TempDir())
	const script = `echo 'int main(void) {}' >main.c && cc -shared main.c -o libm.so.6 && cc main.c -Wl,--no-as-needed -lm -o plain &&
		cc main.c -Wl,--no-as-needed -L. -l:libm.so.6 '-Wl,-rpath,$ORIGIN' -o own && mkdir bin && ln -s ../own bin/own`
	if output, err := exec.Command("sh", "-c", script).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if names, doubt := libraryNames([]string{"plain"}); doubt != "" || !slices.Contains(names, "malloc") || !slices.Contains(names, "fmod") {
		t.Errorf("with the system's libraries: %d names, doubt %q", len(names), doubt)
	}
	if _, doubt := libraryNames([]string{filepath.Join("bin", "own")}); !strings.Contains(doubt, "libm.so.6") {
		t.Errorf("with a libm of its own: doubt %q", doubt)
	}
	if _, doubt := libraryNames([]string{"own", "libm.so.6"}); doubt != "" {
		t.Errorf("with that library in the graph: doubt %q", doubt)
	}
}
