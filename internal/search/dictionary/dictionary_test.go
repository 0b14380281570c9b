package dictionary

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const malformed = `: skipped: expected "value" or name="value"`
	for text, want := range map[string]string{
		"\ufeff# comment\r\n\r\n  \"plain\"  \r\nkw@1 = \"a\\x00\\\"\\\\\"\r\n\"é\"": `["plain" "a\x00\"\\" "é"] []`,
		"\"a\"\n\"open\nword\n\"\n\"b\" # note\nk[2]=\"c\"":                          `["a" "c"] [line 2` + malformed + " line 3" + malformed + " line 4" + malformed + " line 5" + malformed + "]",
		"low@1=\"a\"\nhigh@2=\"b\"":                                                  `["a"] []`,
		`"say "hi""`:                                                                 `["say \"hi\""] []`,
		`"\r\n"`:                                                                     `["\r\n"] []`,
		"\"\x89PNG\"":                                                                `["\x89PNG"] []`,
		"\xff\xfe\"\x00a\x00\"\x00":                                                  `["a"] []`,
		`"\q\x4\"`:                                                                   `["qx4"] [line 1: dropped a backslash`,
		`""`:                                                                         "[] [line 1: skipped: a token has 1 to 128 bytes]",
		`"` + strings.Repeat("a", 129) + `"`:                                         "[] [line 1: skipped: a token has 1 to 128 bytes]",
		"":                                                                           "[] []",
		"\x1f\x8b\x08\x00\n\"a\"":                                                    "it is compressed or binary",
		"\x7fELF\x02\x00":                                                            "it is compressed or binary",
	} {
		d, err := Parse([]byte(text), 1)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%q %v", d.Tokens, d.Notes)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("# c\nname=\"a\\x41\"\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if d, err := Parse(text, 0); err == nil && len(bytes.Join(d.Tokens, nil)) > 2*len(text) {
			t.Errorf("%q from %d bytes of text", d.Tokens, len(text))
		}
	})
}

func TestFormatIsReadBack(t *testing.T) {
	words := []string{"plain", "a\"\\\x00\n\xff"}
	d, err := Parse(Format(append(words, "", strings.Repeat("a", 129))), 0)
	if got, want := fmt.Sprintf("%q %v", d.Tokens, d.Notes), fmt.Sprintf("%q []", words); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
