package graph

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func oneFunction(hash uint64, name string) *Module {
	return &Module{
		Hash: hash, Files: []string{"/a.c"}, Symbols: []Symbol{{Name: name}},
		Code: Code{
			Funcs:  []Func{{Name: name, NumBlocks: 1}},
			Blocks: []Block{{End: EndReturn, NumLines: 1}},
			Lines:  []Line{{Number: 3}},
		},
	}
}

const withRuntime = `static void f(void) {} __attribute__((used, section(".preinit_array"))) static void (*hook)(void) = f;`

func inSection(name string, content []byte) string {
	bytes := strings.ReplaceAll(strings.Trim(fmt.Sprintf("%d", content), "[]"), " ", ",")
	return fmt.Sprintf("__asm__(\".pushsection %s; .byte %s; .popsection\");\n", name, bytes)
}

func link(t *testing.T, path, source string, flags ...string) string {
	t.Helper()
	compiler := exec.Command("cc", append([]string{"-o", path, "-xc", "-", "-xnone"}, flags...)...)
	compiler.Stdin = strings.NewReader(source)
	if output, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

func recorded(record LinkRecord) string {
	foreign, link := record.Encode()
	return inSection(ForeignSection, foreign) + inSection(LinkSection, link)
}

func TestReadFollowsLibraries(t *testing.T) {
	t.Chdir(t.TempDir())
	folder, _ := os.Getwd()
	link(t, "libneeded.so", "int needed(void) { return 0; }"+inSection(Section, oneFunction(2, "needed").Encode())+
		recorded(LinkRecord{}), "-shared")
	program := link(t, filepath.Join(folder, "program"), "int needed(void); int main(void) { return needed(); }"+withRuntime+
		inSection(Section, append(oneFunction(1, "called").Encode(), oneFunction(4, "private").Encode()...))+
		recorded(LinkRecord{Names: []string{"called"}}), "-L.", "-lneeded", "-Wl,-rpath,$ORIGIN")

	p, err := Read(program)
	if err != nil || p.World.Outside != (Outside{}) || len(p.Units) != 3 || len(p.World.Files) != 2 {
		t.Fatalf("got %+v, %v", p, err)
	}
	for name, want := range map[string]SymbolFlags{"called": Unseen, "needed": Exported, "private": 0} {
		if got := p.Lookup(name).Flags; got != want {
			t.Errorf("%s has the flags %b", name, got)
		}
	}

	graph := inSection(Section, oneFunction(3, "plugin").Encode())
	for name, test := range map[string]struct{ source, foreign, unknown string }{
		"with a record":    {graph + recorded(LinkRecord{Outside: Outside{"a.o", "b.o"}}), "a.o", "b.o"},
		"with none":        {graph, "", "not linked by"},
		"with only a list": {graph + inSection(ForeignSection, []byte{0}), "", "rebuild it"},
		"with no graph":    {"int plain;", "not built by", ""},
		"that loads code":  {"void dlopen(void); void load(void) { dlopen(); }", "not built by", "dlopen"},
	} {
		p, err := Read(program, link(t, "./plugin.so", test.source, "-shared", "-fPIC"))
		if err != nil {
			t.Fatal(err)
		}
		says := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if !says(p.World.Foreign, test.foreign) || !says(p.World.Unknown, test.unknown) {
			t.Errorf("a plugin %s: got %+v", name, p.World)
		}
	}
}

func TestReadErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	const main = "int main(void) {}"
	encoded := oneFunction(1, "main").Encode()
	newer := append([]byte(magic+"\xff"), encoded[len(magic)+1:]...)
	plain, _ := os.ReadFile(link(t, "./plain", main))
	for name, content := range map[string][]byte{"script": []byte("#!/bin/sh\n"), "empty": nil, "cut": plain[:200]} {
		if err := os.WriteFile(name, content, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{
		"./missing": "no such file", ".": "not a regular file", "./script": "a script", "./empty": "not an ELF",
		"./cut": "damaged", "./plain": ErrNotInstrumented.Error(),
		link(t, "./unlinked", main+inSection(Section, encoded)):        "not linked by colorgo",
		link(t, "./newer", main+withRuntime+inSection(Section, newer)): ErrIncompatible.Error(),
	} {
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

// FuzzDecode requires that whatever decodes can be linked and walked.
func FuzzDecode(f *testing.F) {
	f.Add(oneFunction(1, "main").Encode())
	f.Fuzz(func(t *testing.T, section []byte) {
		modules, err := Decode(section)
		if err != nil {
			return
		}
		p := Link(modules)
		for block := range int32(len(p.Blocks)) {
			p.Place(p.LineOf(block))
			p.CalleeName(block)
			for _, edge := range p.Successors(block) {
				if p.FuncOf(edge.To) != p.FuncOf(block) {
					t.Errorf("an edge of block %d leaves its function", block)
				}
			}
		}
	})
}
