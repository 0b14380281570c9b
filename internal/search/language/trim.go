package language

import "slices"

// Trim drops the tokens that a text does not need for something to hold. It asks at most so many times.
// Brackets go in pairs, so that what is left is still a phrase.
func Trim(input []byte, most int, holds func([]byte) bool) []byte {
	t := Split(input)
	without := func(spans ...[2]int) bool {
		var shorter []byte
		from := 0
		for _, span := range spans {
			shorter, from = Join(shorter, t.Bytes[from:t.Tokens[span[0]].Start]), t.startOf(span[1]+1)
		}
		shorter = Join(shorter, t.Bytes[from:])
		if most--; most < 0 || len(shorter) == 0 || !holds(shorter) {
			return false
		}
		t = Split(shorter)
		return true
	}
	// Long pieces go first: the items of lists, from the last.
	for i := len(t.Tokens) - 1; i >= 0 && most > 0; i-- {
		if i >= len(t.Tokens) || !t.ClassAt(i-1).among(separators+openers) && i > 0 || t.Tokens[i].Class.among(closers) {
			continue
		}
		if last := t.itemEnd(i); t.ClassAt(last + 1).among(separators) {
			without([2]int{i, last + 1})
		} else if t.ClassAt(i - 1).among(separators) {
			without([2]int{i - 1, last})
		} else if i > 0 {
			without([2]int{i, last})
		}
	}
	for i := len(t.Tokens) - 1; i >= 0 && most > 0; i-- {
		if i >= len(t.Tokens) {
			continue
		}
		partner := t.Tokens[i].Partner
		switch {
		case partner > i && i > 0 && t.Tokens[i-1].Class == Word: // what is inside may do without the call
			_ = without([2]int{i - 1, i}, [2]int{partner, partner}) || without([2]int{i, partner})
		case partner > i:
			_ = without([2]int{i, partner}) || without([2]int{i, i}, [2]int{partner, partner})
		case partner == i && t.Tokens[i].Class.isOperator():
			after, before := t.unitAt(i+1), t.unitAt(i-1)
			_ = after[0] > i && without([2]int{i, after[1]}) || before[1] < i && without([2]int{before[0], i}) || without([2]int{i, i})
		case partner == i && (!t.Tokens[i].Class.isAtom() || t.ClassAt(i-1).endsOperand() || t.ClassAt(i+1).isAtom()):
			without([2]int{i, i})
		}
	}
	return slices.Clip(t.Bytes)
}

func (t *Text) startOf(i int) int {
	if i < len(t.Tokens) {
		return t.Tokens[i].Start
	}
	return len(t.Bytes)
}

// itemEnd returns the last token of the list's item that starts at one.
func (t *Text) itemEnd(first int) (last int) {
	for last = max(first, t.Tokens[first].Partner); last+1 < len(t.Tokens) && !t.Tokens[last+1].Class.among(closers+separators); {
		last = max(last+1, t.Tokens[last+1].Partner)
	}
	return last
}

// unitAt returns the bounds of an atom or a pair of brackets. For other tokens they are the wrong way round, and far out.
func (t *Text) unitAt(i int) [2]int {
	if i < 0 || i >= len(t.Tokens) || !t.Tokens[i].Class.isAtom() && t.Tokens[i].Partner == i {
		return [2]int{-1, len(t.Tokens)}
	}
	return [2]int{min(i, t.Tokens[i].Partner), max(i, t.Tokens[i].Partner)}
}
