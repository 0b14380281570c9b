package verdict

import (
	"bytes"
	"testing"
)

func TestShrinkKeepsOnlyWhatMatters(t *testing.T) {
	holds := func(input []byte) bool {
		_, rest, opened := bytes.Cut(input, []byte("<"))
		return opened && bytes.Contains(rest, []byte(">"))
	}
	if got := Minimise([]byte("some text <and a tag> and a long tail"), holds, func() bool { return true }); string(got) != "<>" {
		t.Errorf("shrank to %q", got)
	}
}
