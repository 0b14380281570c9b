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

// WithSibling returns the text with a copy of the list's item that holds a token, in which the token reads otherwise.
func (t *Text) WithSibling(key int, name []byte) []byte {
	first := key
	for first > 0 && !t.ClassAt(first-1).among(openers+separators) {
		first = min(first-1, t.Tokens[first-1].Partner)
	}
	last, separator := t.itemEnd(first), byte('\n')
	switch before, after := t.ClassAt(first-1), t.ClassAt(last+1); {
	case after.among(separators):
		separator = byte(after)
	case before.among(separators):
		separator = byte(before)
	case before.among(openers):
		separator = ','
	}
	start, keyStart, keyEnd := t.Tokens[first].Start, t.Tokens[key].Start, t.Tokens[key].End
	if t.Tokens[key].Class == Quoted {
		keyStart, keyEnd = keyStart+1, keyEnd-1
	}
	return slices.Concat(t.Bytes[:keyStart], name, t.Bytes[keyEnd:max(keyEnd, t.Tokens[last].End)], []byte{separator}, t.Bytes[start:])
}
