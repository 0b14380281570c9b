package crash

import (
	"strings"
	"testing"
)

func TestSummaries(t *testing.T) {
	for text, want := range map[string]string{
		"heap overflow in f() in g.c": `out-of-bounds "heap-buffer-overflow" "" at f`,
		"A NULL pointer dereference in the read_tag function in src/tag.c:41 allows a crash.":                      `null-dereference "" "" at read_tag (tag.c:41)`,
		"There is a stack-based buffer over-read in Exif::readEntry, via a crafted file.":                          `out-of-bounds "stack-buffer-overflow" "read" at Exif::readEntry`,
		"Uncontrolled recursion in parse in json.c leads to a denial of service.":                                  `stack-exhausted "" "" at parse`,
		"Crash Type: Heap-use-after-free READ 8\r\nCrash State:\r\n  a::b\r\n  c\r\n\r\nSanitizer: address (ASAN)": `use-after-free "heap-use-after-free" "read" at a::b at c`,
		"Crash Type: ASSERT\nCrash State:\n  n > 0 && p\n  check\n  main\n":                                        `assertion-failure "" "" at check at main`,
		"Crash Type: Timeout (exceeds 60 secs)\nCrash State:\n  fuzzer\n":                                          `the crash type "Timeout (exceeds 60 secs)" is not one that can be solved for`,
	} {
		_, got, _ := strings.Cut(strings.Join(strings.Fields(describe(text)), " "), ": ")
		if got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"a heap overflow somewhere", "see parse() for more"} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q is taken for a report", text)
		}
	}
}
