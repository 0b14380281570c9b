package run_test

import (
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/run/runtest"
)

func TestFirstUse(t *testing.T) {
	program := graphtest.Program("main: jump 1 | jump 2 | branch 3 3 | return")
	b := runtest.New(program, "A")
	b.Enter(0).Enter(1).Enter(2).Branch(b.Equal(b.Byte(0), 'K'))
	if got := b.Enter(3).Run().FirstUse(); got != 2 {
		t.Errorf("a branch on the input at step 2: got %d", got)
	}
	if got := runtest.New(program, "A").Enter(0).Enter(1).Run().FirstUse(); got != 0 {
		t.Errorf("no use of the input: got %d", got)
	}
}

func TestTeardown(t *testing.T) {
	for callee, want := range map[string]bool{"free": true, "malloc": false, "puts": false} {
		program := graphtest.Program("main: branch 1 1 | call finish 2 | return", "finish: jump 1 | call "+callee+" 2 | branch 1 3 | return")
		b := runtest.New(program, "A")
		b.Enter(0).Branch(b.Equal(b.Byte(0), 'K')).Enter(1, 3)
		for range 2000 {
			b.Enter(4, 5)
		}
		if frame := b.Enter(6, 2).Run().Teardown(program); (frame != nil) != want {
			t.Errorf("a last call that keeps calling %s: got %v", callee, frame)
		}
	}
}

func TestLengthenedGoesOnWhereAScannerMetATerminator(t *testing.T) {
	program := graphtest.Program("main: branch 1 1 | branch 2 2 | return")
	for text, want := range map[string]string{"<\nb": "<AAAAAAAA\nb", "<b": ""} {
		b := runtest.New(program, text)
		b.Enter(0).Branch(b.Equal(b.Byte(0), '<'))
		if got := b.Enter(1, 2).Run().Lengthened(1); string(got) != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
