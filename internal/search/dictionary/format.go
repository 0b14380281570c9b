package dictionary

import (
	"fmt"

	"github.com/colorgo/colorgo/internal/search/mutate"
)

// Heading begins the dictionaries that Format makes, and is followed by their version.
const Heading = "# Words that colorgo learnt from the program. Version "

// Format writes words as AFL++ and libFuzzer read them, leaving out those that are too long.
func Format(words []string) []byte {
	text := []byte(Heading + "1\n")
	for _, word := range words {
		if word == "" || len(word) > mutate.MaxTokenLength {
			continue
		}
		text = append(text, '"')
		for _, b := range []byte(word) {
			if b < ' ' || b > '~' || b == '"' || b == '\\' {
				text = fmt.Appendf(text, `\x%02x`, b)
			} else {
				text = append(text, b)
			}
		}
		text = append(text, "\"\n"...)
	}
	return text
}
