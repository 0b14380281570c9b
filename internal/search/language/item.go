package language

import "slices"

// StartsItem reports whether a token comes before the value in a line, or in an item of a list.
func (t *Text) StartsItem(i int) bool {
	for i--; t.ClassAt(i).isOperator() || t.ClassAt(i) == Word; i-- {
		if t.ClassAt(i).among(":=") {
			return false
		}
	}
	return i < 0 || t.ClassAt(i).among(openers+separators)
}

// Item is a line, or an item of a list, with the token that is its key.
type Item struct {
	text             *Text
	first, key, last int
}

// ItemOf returns the item that a key belongs to.
func (t *Text) ItemOf(key int) Item {
	first := key
	for first > 0 && !t.ClassAt(first-1).among(openers+separators) {
		first = min(first-1, t.Tokens[first-1].Partner)
	}
	return Item{t, first, key, max(key, t.itemEnd(first))}
}

// keyBounds leaves out any quotes.
func (i Item) keyBounds() (start, end int) {
	token := i.text.Tokens[i.key]
	if token.Class == Quoted {
		return token.Start + 1, token.End - 1
	}
	return token.Start, token.End
}

// Key returns the key without its quotes.
func (i Item) Key() []byte {
	start, end := i.keyBounds()
	return i.text.Bytes[start:end]
}

// valueStart is the offset after the key, and after any sign that joins it to its value.
func (i Item) valueStart() int {
	tokens, next := i.text.Tokens, i.key+1
	if next <= i.last && tokens[next].Class.isOperator() {
		next++
	}
	if next > i.last {
		return tokens[i.last].End
	}
	return tokens[next].Start
}

// Value returns what the key stands for.
func (i Item) Value() []byte { return i.text.Bytes[i.valueStart():i.text.Tokens[i.last].End] }

// Spelt returns the item alone, with another key and value.
func (i Item) Spelt(key, value []byte) []byte {
	start, end := i.keyBounds()
	return Join(slices.Concat(i.text.Bytes[i.text.Tokens[i.first].Start:start], key, i.text.Bytes[end:i.valueStart()]), value)
}

// WithValue returns the whole text, with another value in the item.
func (i Item) WithValue(value []byte) []byte {
	return i.text.Replace(i.first, i.last, i.Spelt(i.Key(), value))
}

// WithSibling returns the whole text, with a copy of the item before it that has another key and value.
func (i Item) WithSibling(key, value []byte) []byte {
	t, separator := i.text, byte('\n')
	switch before, after := t.ClassAt(i.first-1), t.ClassAt(i.last+1); {
	case after.among(separators):
		separator = byte(after)
	case before.among(separators):
		separator = byte(before)
	case before.among(openers):
		separator = ','
	}
	start := t.Tokens[i.first].Start
	return slices.Concat(t.Bytes[:start], i.Spelt(key, value), []byte{separator}, t.Bytes[start:])
}

// Values returns one of each kind that a key may need: the item's own, atoms, lists, and items in brackets.
// The last are not empty, so that the keys which are sought there are compared with something.
func (i Item) Values() [][]byte {
	inner := "{" + string(i.Spelt([]byte("a"), []byte("0"))) + "}"
	values := [][]byte{i.Value()}
	for _, value := range []string{"0", "1", "0.5", `"a"`, "[0]", `["a"]`, inner, "[" + inner + "]"} {
		if value != string(values[0]) {
			values = append(values, []byte(value))
		}
	}
	return values
}
