package explain

import "testing"

func TestJoinFields(t *testing.T) {
	for condition, want := range map[string]string{
		"{input[11], input[10], input[9], input[8]} == 7": "le32(input+8) == 7",
		"{input[4], input[5]} < {input[1], input[0]}":     "be16(input+4) < le16(input+0)",
		"{input[7], input[4]} == 7":                       "{input[7], input[4]} == 7",
		"{v2[1], v2[0]} == {v2[1], input[0]}":             "le16(v2+0) == {v2[1], input[0]}",
		"{input[4], input[4]} == 7":                       "{input[4], input[4]} == 7",
	} {
		if got := joinFields(condition); got != want {
			t.Errorf("%s became %s, want %s", condition, got, want)
		}
	}
}
