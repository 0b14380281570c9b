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
