package explain

import (
	"strings"
	"testing"
)

func TestWithoutNoise(t *testing.T) {
	for condition, want := range map[string]string{
		"(input[3] == 7) != 0":                   "input[3] == 7",
		"((input[0] + -48) == 7) != 0":           "(input[0] - 48) == 7",
		"(input[0] == 1) + (input[1] == 7) != 0": "(input[0] == 1) + (input[1] == 7) != 0",
		"(input[3] & 7) != 0":                    "(input[3] & 7) != 0",
		"(input[0] + 0x55d0c0de1000) > 0x10":     "(input[0] + address) > 0x10",
	} {
		if got := withoutNoise(condition); got != want {
			t.Errorf("%s becomes %s, want %s", condition, got, want)
		}
	}
	if got := withoutNoise("(input[39] != input[39]) != 0"); strings.Contains(got, "input") {
		t.Errorf("a comparison with itself is shown as %s", got)
	}
}
