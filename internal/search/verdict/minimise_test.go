package verdict

import (
	"bytes"
	"testing"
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
