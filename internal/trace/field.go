package trace

import (
	"bytes"
	"math"
	"strconv"

	"github.com/colorgo/colorgo/internal/word"
	"github.com/colorgo/colorgo/rt"
)

// field is a validated rt.Field with its record's width and value.
type field struct {
	rt.Field
	width     int
	value     uint64
	insertion []byte
}

// lengthBits is the part of its variable that the length of a line uses.
const lengthBits = 16

func (t *Trace) field(r *rt.Record) (field, bool) {
	head, rest, ok := headAt[rt.Field](t, r.Constant)
	f := field{Field: head, width: int(r.Width), value: r.Value}
	if !ok || f.width < 1 || f.width > 64 || f.end() > len(t.Input) {
		return f, false
	}
	switch f.Form {
	case rt.FieldSigned, rt.FieldUnsigned:
		return f, f.Radix != 1 && f.Radix <= 36
	case rt.FieldFloat:
		return f, f.width == 32 || f.width == 64
	case rt.FieldLength:
		return f, f.width == 64 && f.Length <= f.Room && f.Room < 1<<lengthBits
	case rt.FieldInsertion:
		f.insertion, ok = t.dataAt(rest, uint64(f.Room))
		return f, ok && f.width == 1
	}
	return f, false
}

func (f *field) end() int { return int(f.Offset) + int(f.Length) }

// span gives the offsets that stand for the field. A line's length is filed under its
// delimiter alone, so that it does not tie the line's bytes to each other.
func (f *field) span() (first, last int32) {
	if f.Form == rt.FieldLength || f.Length == 0 {
		return int32(f.end()), int32(f.end())
	}
	return int32(f.Offset), int32(f.end() - 1)
}

// sameVariable reports whether two records read the same text in the same way.
func (f *field) sameVariable(g *field) bool {
	return f.Field == g.Field && f.width == g.width && f.value == g.value && bytes.Equal(f.insertion, g.insertion)
}

// limit returns the first number that is too long for the field, if there is one.
func (f *field) limit() (uint64, bool) {
	radix, limit := uint64(f.Radix), uint64(1)
	if radix == 0 {
		radix = 10
	}
	for range min(f.Room, 64) {
		if limit > word.Mask(uint(f.width))/radix {
			return 0, false
		}
		limit *= radix
	}
	return limit, f.Room < 64
}

// edit replaces input[start:end] with text.
type edit struct {
	start, end int
	text       []byte
}

// rewrite returns the edit of input that gives the field a new value.
func (f *field) rewrite(input []byte, value uint64) edit {
	value &= word.Mask(uint(f.width))
	e := edit{start: int(f.Offset), end: f.end()}
	switch f.Form {
	case rt.FieldInsertion:
		if e.end = e.start; value != 0 {
			e.text = f.insertion
		}
	case rt.FieldLength:
		length := min(int(value&word.Mask(lengthBits)), int(f.Room))
		e.start += min(length, int(f.Length))
		e.text = bytes.Repeat([]byte{textFiller}, max(0, length-int(f.Length)))
	case rt.FieldFloat:
		e.text = spellFloat(value, f.width)
		e.keepColumns(input)
	default:
		e.text = f.spellInteger(input[e.start:e.end], value)
		e.keepColumns(input)
	}
	// A number that was missing must not run into the one before it.
	if f.Length == 0 && f.Form <= rt.FieldFloat && e.start > 0 && isHexDigit(input[e.start-1]) {
		e.text = append([]byte{' '}, e.text...)
	}
	return e
}

func isHexDigit(b byte) bool { return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'f' }

func spellFloat(bits uint64, width int) []byte {
	value := floatOf(bits, width)
	// A program that checks the text itself is likelier to take it without an exponent.
	format := byte('g')
	if size := math.Abs(value); size >= 1e-6 && size < 1e18 {
		format = 'f'
	}
	return strconv.AppendFloat(nil, value, format, -1, width)
}

// spellInteger follows the old spelling in its prefix, its case and its leading zeros.
func (f *field) spellInteger(old []byte, value uint64) []byte {
	var text []byte
	if f.Form == rt.FieldSigned && value>>(f.width-1) != 0 {
		text, value = append(text, '-'), -value&word.Mask(uint(f.width))
	}
	radix, digits := int(f.Radix), bytes.TrimLeft(old, "+-")
	if (radix == 0 || radix == 16) && len(digits) > 2 && digits[0] == '0' && digits[1]|0x20 == 'x' {
		text, radix, digits = append(text, digits[:2]...), 16, digits[2:]
	}
	padded := radix != 0 && (f.Length == f.Room || len(digits) > 1 && digits[0] == '0')
	if radix == 0 {
		radix = 10
	}
	spelled := strconv.AppendUint(nil, value, radix)
	if bytes.ContainsAny(digits, "ABCDEF") {
		spelled = bytes.ToUpper(spelled)
	}
	for padded && len(text)+len(spelled) < len(old) {
		text = append(text, '0')
	}
	return append(text, spelled...)
}

// keepColumns lets a run of spaces or zero bytes after a number take up the change in its
// length, since what follows such padding usually has a fixed offset.
func (e *edit) keepColumns(input []byte) {
	rest := input[e.end:]
	if len(rest) < 2 || rest[0] != rest[1] || rest[0] != ' ' && rest[0] != 0 {
		return
	}
	growth := len(e.text) - (e.end - e.start)
	if growth < 0 {
		e.text = append(e.text, bytes.Repeat(rest[:1], -growth)...)
	} else if growth < len(rest) && bytes.Count(rest[:growth+1], rest[:1]) == growth+1 {
		e.end += growth
	}
}
