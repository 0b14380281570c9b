package pass

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

func TestUnreadableFunctionIsNamed(t *testing.T) {
	text := recipe{clang: newestClang(t)}.emitIR(t, "plain_parts.c")
	text = bytes.Replace(text, []byte("add nsw i32"), []byte("newfangled i32"), 1)
	plain := map[string]string{}
	_, _, err := Instrument(text, Options{Plain: plain})
	failure, ok := errors.AsType[*ir.FunctionError](err)
	if !ok {
		t.Fatalf("got %v, want a function's name", err)
	}
	plain[failure.Function] = "it is too new"
	out, notices, err := Instrument(text, Options{Plain: plain})
	if err != nil || !bytes.Contains(out, []byte("newfangled i32")) || !bytes.Contains(out, []byte("@inner.full")) {
		t.Errorf("with %s plain: %v", failure.Function, err)
	}
	if !slices.Contains(notices, failure.Function+" is compiled without tracing: it is too new") {
		t.Errorf("notices: %q", notices)
	}
}

// Any function can be passed through as it is written, whatever else is instrumented around it.
func TestPlainFunctionRunsAndKeepsItsLines(t *testing.T) {
	const source = "plain_parts.c"
	options := Options{Plain: map[string]string{"jumper": "one reason", "listed": "another"}}
	for _, clang := range clangs(t) {
		s := recipe{clang: clang, flags: []string{"-O2", "-g"}, options: options}.build(t, source)
		if status := s.run(t, []byte{1}, executor.Traced).Status; status != 16 {
			t.Errorf("%s: status %d, want 16", clang, status)
		}
		s.expectLines(t, source, "inner", "x", true)
		at := slices.IndexFunc(s.graph.Funcs, func(f graph.Func) bool { return f.Name == "listed" })
		f := s.graph.Funcs[at]
		if lines := s.graph.LinesOf(f.Entry); f.Reason != "another" || len(lines) != 1 || lines[0].Number != linesWith(t, source, "int listed")[0] {
			t.Errorf("%s: %+v has the lines %v", clang, f, lines)
		}
	}
}

func TestDescribeListsEveryLineAsUntraced(t *testing.T) {
	const source = "plain_parts.c"
	r := recipe{clang: newestClang(t)}
	text, err := Describe(r.emitIR(t, source), "a reason")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "program")
	runtime, err := rt.Build(r.clang)
	if err != nil {
		t.Fatal(err)
	}
	r.run(t, text, "-x", "ir", "-", "-x", "none", runtime.Runtime, "-o", path)
	program, err := graph.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	wanted := linesWith(t, source, "// inner")[0]
	probe := slices.IndexFunc(program.Lines, func(line graph.Line) bool { return line.Number == wanted })
	if probe < 0 {
		t.Fatalf("line %d is missing", wanted)
	}
	if f := program.FuncOf(program.BlockOfProbe(int32(probe))); f.Name != "inner" || !f.Untraced || f.Reason != "a reason" {
		t.Errorf("got %+v", f)
	}
}
