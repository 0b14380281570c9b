package expr

import "github.com/colorgo/colorgo/internal/word"

// maxAssociatedWidth bounds the concatenations that are kept leaning right, as
// appending to one takes time in proportion to its parts.
const maxAssociatedWidth = 128

// x << c, x >> c => the bits of x that remain, padded
func constantShift(p *Pool, t term) Node {
	x, width := t.args[0], int(t.width)
	if p.Op(t.args[1]) != Const {
		return 0
	}
	var count int
	if c, ok := p.ConstValue(t.args[1]); ok {
		count = int(min(c, uint64(width)))
	} else {
		count = int(shiftCount(p.BigValue(t.args[1]), t.width))
	}
	switch {
	case t.op == AShr:
		return p.SignExtend(p.Extract(x, width-1, min(count, width-1)), width)
	case count == width:
		return p.Const(0, width)
	case t.op == LShr:
		return p.ZeroExtend(p.Extract(x, width-1, count), width)
	}
	return p.padBelow(p.Extract(x, width-1-count, 0), count)
}

// concat(0, x) => zext(x)
func concatZero(p *Pool, t term) Node {
	if p.isZero(t.args[0]) {
		return p.ZeroExtend(t.args[1], int(t.width))
	}
	return 0
}

// concat(x[h:m+1], x[m:l]) => x[h:l], also at the head of a longer concatenation
func concatAdjacent(p *Pool, t term) Node {
	if joined := p.adjoin(t.args[0], t.args[1]); joined != 0 {
		return joined
	}
	if next, rest, ok := p.match(t.args[1], Concat); ok {
		if joined := p.adjoin(t.args[0], next); joined != 0 {
			return p.Binary(Concat, joined, rest)
		}
	}
	return 0
}

// adjoin returns high above low as a single part, or zero if they do not continue each other.
// It builds the part that would continue and compares, since rules may have reshaped low.
func (p *Pool) adjoin(high, low Node) Node {
	h, lowWidth := p.nodes[high].term, p.Width(low)
	if h.op == Const && p.Op(low) == Const {
		return p.Binary(Concat, high, low)
	}
	if h.op != Extract {
		return 0
	}
	x, start := h.args[0], int(h.aux)
	if p.nodes[low].vars&^p.nodes[x].vars != 0 {
		return 0
	}
	if start >= lowWidth && p.Extract(x, start-1, start-lowWidth) == low {
		return p.Extract(x, start+int(h.width)-1, start-lowWidth)
	}
	if h.width == 1 && p.nodes[low].vars != 0 && p.Extract(low, lowWidth-1, lowWidth-1) == high {
		return p.SignExtend(low, lowWidth+1)
	}
	return 0
}

// concat(ext(x), y) => ext(concat(x, y))
func concatExtension(p *Pool, t term) Node {
	high := p.nodes[t.args[0]].term
	if high.op != ZeroExtend && high.op != SignExtend {
		return 0
	}
	return p.extend(high.op, p.Binary(Concat, high.args[0], t.args[1]), int(t.width))
}

// concat(concat(x, y), z) => concat(x, concat(y, z))
func concatAssociate(p *Pool, t term) Node {
	x, y, ok := p.match(t.args[0], Concat)
	if !ok || t.width > maxAssociatedWidth {
		return 0
	}
	return p.Binary(Concat, x, p.Binary(Concat, y, t.args[1]))
}

// bounds returns the highest and lowest bit that an Extract term takes.
func (t *term) bounds() (hi, lo int) { return int(t.aux) + int(t.width) - 1, int(t.aux) }

// x[a:b][h:l] => x[b+h:b+l]
func extractExtract(p *Pool, t term) Node {
	x, _, ok := p.match(t.args[0], Extract)
	if !ok {
		return 0
	}
	hi, lo := t.bounds()
	base := p.LowBit(t.args[0])
	return p.Extract(x, base+hi, base+lo)
}

// concat(x, y)[h:l] => the bits of x, of y, or of both
func extractConcat(p *Pool, t term) Node {
	hi, lo := t.bounds()
	n := t.args[0]
	for {
		high, low, ok := p.match(n, Concat)
		if !ok {
			break
		}
		cut := p.Width(low)
		switch {
		case hi < cut:
			n = low
		case lo >= cut:
			n, hi, lo = high, hi-cut, lo-cut
		default:
			return p.Binary(Concat, p.Extract(high, hi-cut, 0), p.Extract(low, cut-1, lo))
		}
	}
	if n == t.args[0] {
		return 0
	}
	return p.Extract(n, hi, lo)
}

// ext(x)[h:l] => the bits of x that are taken, extended
func extractExtension(p *Pool, t term) Node {
	inner := p.nodes[t.args[0]].term
	if inner.op != ZeroExtend && inner.op != SignExtend {
		return 0
	}
	hi, lo := t.bounds()
	x := inner.args[0]
	top := p.Width(x) - 1
	if inner.op == ZeroExtend && lo > top {
		return p.Const(0, int(t.width))
	}
	return p.extend(inner.op, p.Extract(x, min(hi, top), min(lo, top)), int(t.width))
}

// (x op y)[h:0] => x[h:0] op y[h:0], if that only sheds extensions
func narrowOperation(p *Pool, t term) Node {
	inner := p.nodes[t.args[0]].term
	switch inner.op {
	case And, Or, Xor, Add, Sub, Mul:
	default:
		return 0
	}
	for _, arg := range inner.args[:2] {
		if op := p.Op(arg); t.aux != 0 || op != Const && op != ZeroExtend && op != SignExtend {
			return 0
		}
	}
	return p.onLowBits(inner, int(t.width))
}

// ext(ite(c, k, l)) => ite(c, ext(k), ext(l)) for constants k and l, and likewise for extraction
func intoConstantArms(p *Pool, t term) Node {
	choice := p.nodes[t.args[0]].term
	if choice.op != Ite || p.Op(choice.args[1]) != Const || p.Op(choice.args[2]) != Const {
		return 0
	}
	ifTrue, ifFalse := t, t
	ifTrue.args[0], ifFalse.args[0] = choice.args[1], choice.args[2]
	return p.Ite(choice.args[0], p.build(ifTrue), p.build(ifFalse))
}

// ext(ext(x)) => ext(x), for two extensions of a kind
func extendTwice(p *Pool, t term) Node {
	if x, _, ok := p.match(t.args[0], t.op); ok {
		return p.extend(t.op, x, int(t.width))
	}
	return 0
}

// sext(x) => zext(x), if x is not negative
func extendNonNegative(p *Pool, t term) Node {
	if p.nonNegative(t.args[0]) {
		return p.ZeroExtend(t.args[0], int(t.width))
	}
	return 0
}

// ext(x[h:0]) => x, resized, if the truncation lost nothing
func extendTruncated(p *Pool, t term) Node {
	x, _, ok := p.match(t.args[0], Extract)
	if !ok || p.LowBit(t.args[0]) != 0 || p.Width(x) > 64 {
		return 0
	}
	kept, facts := word.Any(uint(p.Width(t.args[0]))), p.facts[x]
	if t.op == ZeroExtend && facts.Max > kept.Max || t.op == SignExtend && (facts.SMin < kept.SMin || facts.SMax > kept.SMax) {
		return 0
	}
	if p.Width(x) > int(t.width) {
		return p.Extract(x, int(t.width)-1, 0)
	}
	return p.extend(t.op, x, int(t.width))
}
