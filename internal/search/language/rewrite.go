package language

import (
	"bytes"
	"math/rand/v2"
)

// Rewriter makes random variations of a text that keep its tokens whole and its brackets paired.
type Rewriter struct {
	Random     *rand.Rand
	Vocabulary *Vocabulary
	// Donor returns another text to take phrases from.
	Donor func() *Text
	// Hints are the words that are likeliest to lead to the target.
	Hints []string

	text    Text
	buffers [2][]byte
	// nested is set while the inside of a quoted token is varied.
	nested bool
}

// Next returns a variation, which is valid until the next call.
func (w *Rewriter) Next(input []byte) []byte {
	depth := 1
	for depth < mostEdits && w.below(5) < 2 {
		depth++
	}
	for made, tries := 0, 0; made < depth && tries < 4*mostEdits; tries++ {
		if w.text.split(input); len(w.text.Tokens) == 0 {
			input, made = w.put(0, 0, w.phrase()), made+1
		} else if output := edits[w.below(len(edits))](w); output != nil && !bytes.Equal(output, input) {
			input, made = output, made+1
			w.buffers[0], w.buffers[1] = w.buffers[1], w.buffers[0]
		}
	}
	return input
}

const mostEdits = 6

func (w *Rewriter) below(n int) int { return int(uint64(w.Random.Uint32()) * uint64(n) >> 32) }

func (w *Rewriter) oneOf(words []string) []byte { return []byte(words[w.below(len(words))]) }

func (w *Rewriter) byteOf(set string) []byte { return []byte{set[w.below(len(set))]} }

// put returns the text with pieces in place of the bytes from start to end.
func (w *Rewriter) put(start, end int, pieces ...[]byte) []byte {
	output := Join(Join(append(w.buffers[0][:0], w.text.Bytes[:start]...), pieces...), w.text.Bytes[end:])
	w.buffers[0] = output
	return output
}

func (w *Rewriter) replace(first, last int, pieces ...[]byte) []byte {
	return w.put(w.text.Tokens[first].Start, w.text.Tokens[last].End, pieces...)
}

func (w *Rewriter) insertAfter(i int, pieces ...[]byte) []byte {
	return w.put(w.text.Tokens[i].End, w.text.Tokens[i].End, pieces...)
}

// find picks a token of which something holds, or returns -1.
func (w *Rewriter) find(t *Text, holds func(i int) bool) int {
	const mostLooks = 64
	count := len(t.Tokens)
	for range min(mostLooks, 4*count) {
		if i := w.below(count); holds(i) {
			return i
		}
	}
	return -1
}

func (w *Rewriter) findClass(t *Text, holds func(Class) bool) int {
	return w.find(t, func(i int) bool { return holds(t.Tokens[i].Class) })
}

// extent picks where a phrase ends that starts at a token. It stays within its brackets, and within its list's item.
func (w *Rewriter) extent(t *Text, first int) (last int) {
	whole := w.below(2) == 0
	last = max(first, t.Tokens[first].Partner)
	for at := last + 1; at < len(t.Tokens) && !t.Tokens[at].Class.among(closers+separators); at++ {
		if !whole && at == last+1 && w.below(3) == 0 {
			break
		}
		if at = max(at, t.Tokens[at].Partner); t.Tokens[at].Class.endsOperand() {
			last = at
		}
	}
	return last
}

// operand picks a phrase that could stand for a value. First is -1 if there is none.
func (w *Rewriter) operand(t *Text) (first, last int) {
	first = w.find(t, func(i int) bool {
		before, class := t.ClassAt(i-1), t.Tokens[i].Class
		attached := i > 0 && t.Tokens[i-1].End == t.Tokens[i].Start
		return class.startsOperand() && before != '.' && (!before.endsOperand() || !attached)
	})
	if first < 0 {
		return -1, -1
	}
	return first, w.extent(t, first)
}

// phrase returns an operand: a donor's, the text's own, or a new one.
func (w *Rewriter) phrase() []byte {
	source := &w.text
	switch draw := w.below(10); {
	case draw < 2:
		return w.literal()
	case draw < 3:
		return w.word(Slot{})
	case draw < 9:
		source = w.Donor()
	}
	if first, last := w.operand(source); first >= 0 {
		return source.Of(first, last)
	}
	return w.literal()
}

// word returns one that may fit a slot.
func (w *Rewriter) word(slot Slot) []byte {
	v := w.Vocabulary
	switch draw, fitting := w.below(16), v.Fitting(slot); {
	case draw < 4 && len(w.Hints) > 0:
		return w.oneOf(w.Hints)
	case draw < 10 && len(fitting) > 0:
		return w.oneOf(fitting)
	case draw < 11 && len(v.Known) > 0:
		return w.oneOf(v.Known)
	case draw < 13:
		if i := w.findClass(&w.text, isWord); i >= 0 {
			return w.text.Of(i, i)
		}
	}
	if len(v.Words) == 0 {
		return []byte{byte(Word)}
	}
	return w.oneOf(v.Words)
}

func isWord(c Class) bool { return c == Word }
