package verdict

import (
	"bytes"
	"testing"

	"github.com/colorgo/colorgo/internal/input"
)

func hasTag(input []byte) bool {
	_, rest, opened := bytes.Cut(input, []byte("<"))
	return opened && bytes.Contains(rest, []byte(">"))
}

const tagged = "some text <and a tag> and a long tail"

func TestMinimiseKeepsOnlyWhatMatters(t *testing.T) {
	if got := Minimise([]byte(tagged), hasTag, func() bool { return true }); string(got) != "<>" {
		t.Errorf("shrank to %q", got)
	}
}

func TestMinimiseHoldsWhereverItIsStopped(t *testing.T) {
	for allowed := range 40 {
		input, left := []byte(tagged), allowed
		got := Minimise(input, hasTag, func() bool { left--; return left >= 0 })
		if !hasTag(got) || string(input) != tagged {
			t.Errorf("after %d tries: %q, and the input is %q", allowed, got, input)
		}
	}
}

func TestMinimisePartsDropsAnOptionThatOnlyUndoesAnother(t *testing.T) {
	layout := input.Layout{{Kind: input.Option, Name: "--colour"}, {Kind: input.Option, Name: "--plain"}, {Kind: input.Variable, Name: "TEXT"}}
	holds := func(flat []byte) bool {
		values := layout.Split(flat)
		return (values[1].Absent || !values[0].Absent) && hasTag(values[2].Content)
	}
	flat := layout.Join([]input.Value{{}, {}, {Content: []byte(tagged)}, {Content: []byte("unread")}})
	want := layout.Join([]input.Value{{Absent: true}, {Absent: true}, {Content: []byte("<>")}, {}})
	if got := MinimiseParts(layout, flat, holds, func() bool { return true }); !bytes.Equal(got, want) {
		t.Errorf("shrank to %q", got)
	}
}
