package crash

import (
	"os"
	"strings"
	"testing"
)

// The messages are those of clang 14, clang 22 and GCC 12, for a program whose types are named after other checks.
func TestChecksOfUBSan(t *testing.T) {
	table, err := os.ReadFile("testdata/ubsan-messages.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(table) + "\tthe shift of a check to come is out of bounds\n") {
		want, message, _ := strings.Cut(row, "\t")
		if r, err := Parse([]byte("a.c:1:2: runtime error: " + message)); err != nil || r.Name != want {
			t.Errorf("%q: got %+v, %v; want %q", message, r, err, want)
		}
	}
}

func TestHandlers(t *testing.T) {
	for _, c := range []struct {
		check, function string
		want            bool
	}{
		{"bounds", "__ubsan_handle_out_of_bounds_abort", true},
		{"bounds", "__ubsan_handle_shift_out_of_bounds", false},
		{"signed-integer-overflow", "__ubsan_handle_negate_overflow", true},
		{"signed-integer-overflow", "__ubsan_handle_pointer_overflow", false},
		{"null", "__ubsan_handle_function_type_mismatch", false},
		{"", "abort", false},
	} {
		if got := (&Report{Kind: Undefined, Name: c.check}).ReportedBy(c.function); got != c.want {
			t.Errorf("%s by %s: got %v", c.check, c.function, got)
		}
	}
}
