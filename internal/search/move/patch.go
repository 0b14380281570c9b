package move

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/colorgo/colorgo/internal/search/watch"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// patch looks in the input for one operand of a comparison that has no label, and writes the other in its place,
// as RedQueen and AFL++'s CmpLog do. Code that is not traced often passes bytes on as they are, or parses a number.
func patch(r *Request, p *Proposal) {
	for _, c := range r.Watch.Around(r.From, r.Edge.Step) {
		if decisions := r.From.DecisionsFrom(c.Step); decisions.At(c.Step) != nil || c.Op == rt.OpConstant {
			continue
		}
		if c.Op == 0 {
			a, b := r.From.Trace.Texts(&c)
			r.patchText(p, a, b)
			r.patchText(p, b, a)
		} else if c.Step == r.Edge.Step || c.A != c.B && (c.Op == rt.OpEq || c.Op == rt.OpNe) {
			r.patchNumber(p, &c, c.A, c.B)
			r.patchNumber(p, &c, c.B, c.A)
		}
	}
}

func (r *Request) patchText(p *Proposal, seen, wanted []byte) {
	if !r.replace(p, seen, wanted) {
		// The program may have put something of its own in front, or formatted a number.
		same := 0
		for same < min(len(seen), len(wanted)) && seen[same] == wanted[same] && !isDigit(seen[same]) {
			same++
		}
		seen, wanted = seen[same:], wanted[same:]
		r.replace(p, seen, wanted)
		if a, b := leadingNumber(seen), leadingNumber(wanted); a != b {
			r.patchBytes(p, a, b)
		}
	} else if len(seen) > len(wanted) { // a string that fills its field must end sooner, and leave the rest in place
		r.replace(p, seen[:len(wanted)+1], append(slices.Clone(wanted), 0))
	}
}

func (r *Request) patchNumber(p *Proposal, c *trace.Comparison, seen, wanted uint64) {
	values := []uint64{wanted}
	if c.Op != rt.OpEq && c.Op != rt.OpNe || seen == wanted {
		values = append(values, wanted+1, wanted-1)
	}
	for _, value := range values {
		if watch.IsFloat(c) {
			r.patchFloat(p, c.Width, seen, value)
			continue
		}
		extend := func(v uint64) int64 { return int64(v<<(64-c.Width)) >> (64 - c.Width) }
		if r.patchBytes(p, seen, value); extend(seen) < 0 || extend(value) < 0 {
			r.patchBytes(p, uint64(extend(seen)), uint64(extend(value)))
			r.replaceNumerals(p, []float64{float64(extend(seen))}, strconv.FormatInt(extend(value), 10))
		}
		r.replaceNumerals(p, []float64{float64(seen)}, strconv.FormatUint(value, 10))
		r.patchDotted(p, seen, value, int(c.Width)/8)
	}
}

func (r *Request) patchFloat(p *Proposal, width uint8, seen, wanted uint64) {
	a, b := math.Float64frombits(seen), math.Float64frombits(wanted)
	if width == 32 {
		a, b = float64(math.Float32frombits(uint32(seen))), float64(math.Float32frombits(uint32(wanted)))
	} else {
		r.patchBytes(p, uint64(math.Float32bits(float32(a))), uint64(math.Float32bits(float32(b))))
	}
	r.patchBytes(p, seen, wanted)
	r.replaceNumerals(p, []float64{a}, strconv.FormatFloat(b, 'f', -1, int(width)))
}

// patchBytes tries both byte orders, in the most bytes at which the operand is found and the other fits.
func (r *Request) patchBytes(p *Proposal, seen, wanted uint64) {
	for _, size := range []int{8, 4, 3, 2, 1} {
		fits := func(v uint64) bool { return v>>(8*size) == 0 || int64(v)>>(8*size-1) == -1 }
		if !fits(seen) || !fits(wanted) {
			return
		}
		a, b := binary.LittleEndian.AppendUint64(nil, seen)[:size], binary.LittleEndian.AppendUint64(nil, wanted)[:size]
		found := r.replace(p, a, b)
		slices.Reverse(a)
		slices.Reverse(b)
		if r.replace(p, a, b) || found {
			return
		}
	}
}

// patchDotted serves addresses and versions, which have a numeral for each byte.
func (r *Request) patchDotted(p *Proposal, seen, wanted uint64, size int) {
	var numbers []float64
	var texts []string
	for i := range size {
		numbers, texts = append(numbers, float64(byte(seen>>(8*i)))), append(texts, strconv.Itoa(int(byte(wanted>>(8*i)))))
	}
	for order := 0; order < 2 && size > 1; order++ {
		r.replaceNumerals(p, numbers, texts...)
		slices.Reverse(numbers)
		slices.Reverse(texts)
	}
}

const mostPlaces = 8

// replace reports whether the input has some bytes, and adds one with others for them at each of the first places.
// If there are too many places, it makes them differ, so that the next state's operand is found at one alone.
func (r *Request) replace(p *Proposal, seen, wanted []byte) bool {
	input, places := r.From.Input, 0
	for at := 0; len(seen) > 0; at++ {
		i := bytes.Index(input[at:], seen)
		if i < 0 {
			break
		}
		if at, places = at+i, places+1; places > mostPlaces {
			r.colourise(p, at, seen)
			break
		}
		if !bytes.Equal(seen, wanted) {
			r.add(p, slices.Concat(input[:at], wanted, input[at+len(seen):]), exploring(r.Edge.Step))
		}
	}
	return places > 0
}

// colourise writes random letters over the places that have some bytes, from an offset on.
func (r *Request) colourise(p *Proposal, from int, seen []byte) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	input := slices.Clone(r.From.Input)
	for at := from; at < len(input); at++ {
		if bytes.HasPrefix(r.From.Input[at:], seen) {
			for i := range seen {
				input[at+i] = letters[r.Random.IntN(len(letters))]
			}
		}
	}
	r.add(p, input, exploring(r.Edge.Step))
}

// replaceNumerals writes texts over successive decimal numerals that have some values.
func (r *Request) replaceNumerals(p *Proposal, values []float64, texts ...string) {
	input, places := r.From.Input, 0
	if r.numerals == nil {
		r.numerals = [][]numeral{numeralsOf(input, false), numeralsOf(input, true)}
	}
	for _, all := range r.numerals {
		for i := 0; i+len(values) <= len(all) && places < mostPlaces; i++ {
			found := all[i : i+len(values)]
			if slices.EqualFunc(found, values, func(n numeral, v float64) bool { return n.value == v || float64(float32(n.value)) == v }) {
				patched := slices.Clone(input)
				for k, n := range slices.Backward(found) {
					patched = slices.Replace(patched, n.start, n.end, []byte(texts[k])...)
				}
				r.add(p, patched, exploring(r.Edge.Step))
				places++
			}
		}
	}
}

type numeral struct {
	start, end int
	value      float64
}

// numeralsOf lists a text's runs of digits, or with signed, those with a sign or a fraction and all that belongs to them.
func numeralsOf(text []byte, signed bool) (found []numeral) {
	digitsFrom := func(at int) int {
		for at < len(text) && isDigit(text[at]) {
			at++
		}
		return at
	}
	for at := 0; at < len(text); at++ {
		start, end := at, digitsFrom(at)
		if end == at {
			continue
		}
		digits := end - start
		if signed && start > 0 && text[start-1] == '-' {
			start--
		}
		if signed && end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]) {
			end = digitsFrom(end + 1)
		}
		if value, err := strconv.ParseFloat(string(text[start:end]), 64); err == nil && signed == (end-start > digits) {
			found = append(found, numeral{start, end, value})
		}
		at = end
	}
	return found
}

func leadingNumber(text []byte) (value uint64) {
	for i := 0; i < len(text) && isDigit(text[i]); i++ {
		value = 10*value + uint64(text[i]-'0')
	}
	return value
}
