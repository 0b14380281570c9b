package textfile

import (
	"errors"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for _, saved := range []string{
		"aé\nb\n", "\ufeffaé\r\nb\r\n", "aé\rb\r", "a\xe9\r\r\nb\n", "\xff\xfea\x00\xe9\x00\n\x00b\x00\n\x00", "\x00a\x00\xe9\x00\n\x00b\x00\n",
	} {
		if got, err := Decode([]byte(saved)); got != "aé\nb\n" || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
	if _, err := Decode([]byte("\ufeff \r\n")); !errors.Is(err, ErrEmpty) {
		t.Errorf("white space: got %v", err)
	}
}

func TestStripColours(t *testing.T) {
	if got := StripColours("\x1b[1;31ma^[[0m[1]\x1b[Kb^[[x"); got != "a[1]b^[[x" {
		t.Errorf("got %q", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, _ := Decode(data); !utf8.ValidString(StripColours(text)) {
			t.Errorf("%q is not UTF-8", text)
		}
	})
}
