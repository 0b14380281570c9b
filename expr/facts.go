package expr

import "github.com/colorgo/colorgo/internal/word"

// Facts is what is known of a value of at most 64 bits. Zeros and Ones are its known bits,
// Min and Max bound it as an unsigned number, and SMin and SMax as a signed one.
type Facts = word.Facts

// Facts returns what holds for n, of at most 64 bits, under every assignment.
func (p *Pool) Facts(n Node) Facts { return p.facts[n] }

// Infer sets result to what holds for n when a, b and c hold for its operands. Neither n nor
// its operands may have more than 64 bits. Arguments beyond the arity are ignored, but not nil.
func (p *Pool) Infer(result *Facts, n Node, a, b, c *Facts) {
	p.transfer(result, &p.nodes[n].term, a, b, c)
}

func (p *Pool) infer(t *term) (f Facts) {
	switch {
	case p.spansWide(t):
		return word.Any(uint(min(t.width, 64)))
	case t.op == Read:
		return p.readFacts(t)
	}
	p.transfer(&f, t, &p.facts[t.args[0]], &p.facts[t.args[1]], &p.facts[t.args[2]])
	return f
}

// spansWide reports whether t or one of its operands has more than 64 bits.
func (p *Pool) spansWide(t *term) bool { return t.width > 64 || p.nodes[t.args[0]].width > 64 }

func (p *Pool) transfer(f *Facts, t *term, a, b, c *Facts) {
	width, from := uint(t.width), uint(p.nodes[t.args[0]].width)
	if arity := ops[t.op].arity; a.IsExact() && (arity == 1 || arity == 2 && b.IsExact()) {
		*f = word.Exactly(p.apply(t, a.Min, b.Min, 0), width)
		return
	}
	*f = word.Any(width)
	switch t.op {
	case Not:
		f.Not(a, width)
	case Neg:
		zero := word.Exactly(0, width)
		f.Sub(&zero, a, width)
	case And:
		f.And(a, b, width)
	case Or:
		f.Or(a, b, width)
	case Xor:
		f.Xor(a, b, width)
	case Add:
		f.Add(a, b, width)
	case Sub:
		f.Sub(a, b, width)
	case Mul:
		f.Mul(a, b, width)
	case UDiv:
		f.UDiv(a, b, width)
	case URem:
		f.URem(a, b, width)
	case SDiv:
		f.SDiv(a, b, width)
	case SRem:
		f.SRem(a, b, width)
	case Shl:
		f.Shl(a, b, width)
	case LShr:
		f.LShr(a, b, width)
	case AShr:
		f.AShr(a, b, width)
	case Concat:
		f.Concat(a, b, width-from, width)
	case Extract:
		f.Extract(a, uint(t.aux), width)
	case ZeroExtend:
		f.ZeroExtend(a)
	case SignExtend:
		f.SignExtend(a, from, width)
	case Eq:
		f.Decide(false, a.Excludes(b))
	case Ult:
		f.Decide(a.Max < b.Min, a.Min >= b.Max)
	case Ule:
		f.Decide(a.Max <= b.Min, a.Min > b.Max)
	case Slt:
		f.Decide(a.SMax < b.SMin, a.SMin >= b.SMax)
	case Sle:
		f.Decide(a.SMax <= b.SMin, a.SMin > b.SMax)
	case Ite:
		f.Ite(a, b, c)
	case Read:
		*f = word.Read(p.tables.entries[t.aux].data, a, width)
	}
}
