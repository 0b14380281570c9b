package verdict

import "slices"

// Minimise returns a shorter input for which holds is still true, or input itself. It cuts the tail
// by bisection, then removes ever smaller pieces, for as long as goOn allows.
func Minimise(input []byte, holds func([]byte) bool, goOn func() bool) []byte {
	for tooShort := -1; len(input)-tooShort > 1 && goOn(); {
		if length := (tooShort + len(input)) / 2; holds(input[:length]) {
			input = input[:length]
		} else {
			tooShort = length
		}
	}
	for size := len(input) / 2; size > 0; size /= 2 {
		for start := 0; start+size < len(input) && goOn(); {
			if candidate := slices.Concat(input[:start], input[start+size:]); holds(candidate) {
				input = candidate
			} else {
				start += size
			}
		}
	}
	return input
}
