package expr

import (
	"math"

	"github.com/colorgo/colorgo/internal/word"
)

// Apply returns the value of n when its operands have the values a, b and c. Neither n nor
// its operands may have more than 64 bits. Arguments beyond the arity are ignored.
func (p *Pool) Apply(n Node, a, b, c uint64) uint64 { return p.apply(&p.nodes[n].term, a, b, c) }

func (p *Pool) apply(t *term, a, b, c uint64) uint64 {
	width := uint(t.width)
	mask := word.Mask(width)
	switch t.op {
	case Const:
		return t.aux
	case Not:
		return a ^ mask
	case Neg:
		return -a & mask
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case Add:
		return (a + b) & mask
	case Sub:
		return (a - b) & mask
	case Mul:
		return a * b & mask
	case UDiv, URem, SDiv, SRem:
		return divide(t.op, a, b, width) & mask
	case Shl:
		return a << b & mask
	case LShr:
		return a >> b
	case AShr:
		return uint64(word.Signed(a, width)>>b) & mask
	case Concat:
		return a<<p.nodes[t.args[1]].width | b
	case Extract:
		return a >> t.aux & mask
	case ZeroExtend:
		return a
	case Eq:
		return word.Bit(a == b)
	case Ult:
		return word.Bit(a < b)
	case Ule:
		return word.Bit(a <= b)
	case Ite:
		if a != 0 {
			return b
		}
		return c
	case Read:
		return word.Load(p.tables.entries[t.aux].data, a, width)
	}
	from := uint(p.nodes[t.args[0]].width)
	switch t.op {
	case SignExtend:
		return uint64(word.Signed(a, from)) & mask
	case Slt:
		return word.Bit(word.Signed(a, from) < word.Signed(b, from))
	case Sle:
		return word.Bit(word.Signed(a, from) <= word.Signed(b, from))
	}
	return applyFloat(t.op, a, b, from, width) & mask
}

func divide(op Op, a, b uint64, width uint) uint64 {
	x, y := word.Signed(a, width), word.Signed(b, width)
	switch {
	case b == 0 && (op == URem || op == SRem):
		return a
	case b == 0 && op == SDiv && x < 0:
		return 1
	case b == 0:
		return math.MaxUint64
	case op == UDiv:
		return a / b
	case op == URem:
		return a % b
	case op == SDiv:
		return uint64(x / y)
	}
	return uint64(x % y)
}

// applyFloat computes single-precision results in double precision. Rounding twice is
// harmless here, as a double has more than twice the digits of a single.
func applyFloat(op Op, a, b uint64, from, to uint) uint64 {
	switch {
	case op == SIntToFloat && to == 32:
		return uint64(math.Float32bits(float32(word.Signed(a, from))))
	case op == UIntToFloat && to == 32:
		return uint64(math.Float32bits(float32(a)))
	case op == SIntToFloat:
		return math.Float64bits(float64(word.Signed(a, from)))
	case op == UIntToFloat:
		return math.Float64bits(float64(a))
	}
	x, y := word.Float(a, from), word.Float(b, from)
	switch op {
	case FEq:
		return word.Bit(x == y)
	case FLt:
		return word.Bit(x < y)
	case FLe:
		return word.Bit(x <= y)
	case FUnordered:
		return word.Bit(math.IsNaN(x) || math.IsNaN(y))
	case FloatToSInt:
		return truncate(x, to <= 32)
	case FloatToUInt:
		if to == 64 && x >= 1<<63 {
			return truncate(x-1<<63, false) | 1<<63
		}
		return truncate(x, to < 32)
	}
	return word.FloatBits(floatArithmetic(op, x, y), to)
}

func floatArithmetic(op Op, x, y float64) float64 {
	switch op {
	case FAdd:
		return x + y
	case FSub:
		return x - y
	case FMul:
		return x * y
	case FDiv:
		return x / y
	case FRem:
		return math.Mod(x, y)
	case FSqrt:
		return math.Sqrt(x)
	case FFloor:
		return math.Floor(x)
	case FCeil:
		return math.Ceil(x)
	case FTrunc:
		return math.Trunc(x)
	case FRound:
		return math.Round(x)
	case FRoundEven:
		return math.RoundToEven(x)
	case FloatToFloat:
		return x
	}
	panic("expr: cannot evaluate " + op.String())
}

// truncate acts as x86-64's cvttsd2si into a 32- or 64-bit register, which gives
// the most negative number for whatever does not fit.
func truncate(x float64, short bool) uint64 {
	switch {
	case short && !(x > -(1<<31)-1 && x < 1<<31):
		return 1 << 31
	case !(x >= -(1<<63) && x < 1<<63):
		return 1 << 63
	}
	return uint64(int64(x))
}
