package input

import (
	"bytes"
	"slices"
)

// Separator stands between slots. Its bytes all differ, so that no content before it can make it seem to begin sooner.
const Separator = "\xfe\xcb\x9d\xe0\xb7\x8f\xc1\xf5"

// The usual values of a switch.
const (
	On  = '+'
	Off = '-'
)

// Range is where a part lies in a flat form, with its switch and without what follows the end of its text.
type Range struct{ Start, End int }

// Len returns the number of bytes in the range.
func (r Range) Len() int { return r.End - r.Start }

// AppendRanges appends the range of each part.
func (l Layout) AppendRanges(ranges []Range, flat []byte) []Range {
	start := 0
	for _, p := range l {
		slot, _, found := bytes.Cut(flat[start:], []byte(Separator))
		ranges = append(ranges, Range{Start: start, End: start + p.used(slot)})
		if start += len(slot); found {
			start += len(Separator)
		}
	}
	return append(ranges, Range{Start: start, End: len(flat)})
}

// used returns how much of its slot the part takes.
func (p Part) used(slot []byte) int {
	switch p.Kind {
	case File:
		return len(slot)
	case Message:
		return min(len(slot), p.ContentStart()+p.Room())
	}
	skipped := min(p.ContentStart(), len(slot))
	text, _, _ := bytes.Cut(slot[skipped:], []byte{0})
	return skipped + min(len(text), p.Room())
}

// ContentStart returns the offset of the part's content in its range.
func (p Part) ContentStart() int {
	if p.Optional() {
		return 1
	}
	return 0
}

// firstText is what an absent part has if it is switched on. Without any, "-n@@" would take the next argument for its value.
func (p Part) firstText() []byte {
	if p.Kind == Option && p.Room() > 0 {
		return []byte{'1'}
	}
	return nil
}

// Value is a part of one input.
type Value struct {
	// Content is, for a part that is absent, only something to start from.
	Content []byte
	Absent  bool
}

// Split returns the value of each part. The contents lie in flat.
func (l Layout) Split(flat []byte) []Value {
	values := make([]Value, len(l)+1)
	for i, r := range l.AppendRanges(make([]Range, 0, len(values)), flat) {
		content := flat[r.Start:r.End:r.End]
		if l.Part(i).Optional() {
			if values[i].Absent = len(content) == 0 || content[0] != On; values[i].Absent {
				content = l[i].firstText()
			} else {
				content = content[1:]
			}
		}
		values[i].Content = content
	}
	return values
}

// Join is the inverse of Split, for values that fit their parts. It closes the gaps between messages.
func (l Layout) Join(values []Value) []byte {
	flat := []byte{}
	if l.Has(Message) {
		values = l.WithMessages(values, l.MessagesOf(values))
	}
	for i, p := range l {
		switch {
		case !p.Optional():
			flat = append(flat, values[i].Content...)
		case values[i].Absent:
			flat = append(append(flat, Off), p.firstText()...)
		default:
			flat = append(append(flat, On), values[i].Content...)
		}
		flat = append(flat, Separator...)
	}
	return append(flat, values[l.Main()].Content...)
}

// Canonical returns the one flat form that all with the same values have when they are stored and read again.
func (l Layout) Canonical(flat []byte) []byte {
	if len(l) == 0 {
		return flat
	}
	return l.Join(l.Split(flat))
}

// Whole reports whether a flat form has every separator and switch, so that each part can be edited in place.
func (l Layout) Whole(flat []byte) bool {
	for _, p := range l {
		slot, rest, found := bytes.Cut(flat, []byte(Separator))
		if !found || len(slot) < p.ContentStart() {
			return false
		}
		flat = rest
	}
	return true
}

// Of returns the input whose main part is content, and whose other parts are empty or absent.
func (l Layout) Of(content []byte) []byte { return l.From(nil, content) }

// From takes an input over from another layout. Parts are matched by kind and name.
func (l Layout) From(other Layout, flat []byte) []byte {
	if slices.Equal(l, other) {
		return flat
	}
	old, values := other.Split(flat), make([]Value, 0, len(l)+1)
	for _, p := range l {
		if i := slices.Index(other, p); i >= 0 {
			values = append(values, old[i])
		} else {
			values = append(values, Value{Absent: p.Optional()})
		}
	}
	return l.Join(append(values, old[other.Main()]))
}

// Locate returns the part that an offset in a flat form belongs to, given its ranges, and the offset from the part's start.
func Locate(ranges []Range, offset int) (part, within int) {
	for part+1 < len(ranges) && offset >= ranges[part+1].Start {
		part++
	}
	return part, offset - ranges[part].Start
}
