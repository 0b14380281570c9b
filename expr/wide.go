package expr

import (
	"math/big"

	"github.com/colorgo/colorgo/internal/word"
)

// applyWide is apply for terms that span more than 64 bits. It leaves its arguments alone.
func (p *Pool) applyWide(t *term, a, b, c *big.Int) *big.Int {
	from := p.nodes[t.args[0]].width
	z := new(big.Int)
	switch t.op {
	case Not:
		z.Not(a)
	case Neg:
		z.Neg(a)
	case And:
		z.And(a, b)
	case Or:
		z.Or(a, b)
	case Xor:
		z.Xor(a, b)
	case Add:
		z.Add(a, b)
	case Sub:
		z.Sub(a, b)
	case Mul:
		z.Mul(a, b)
	case UDiv, URem:
		divideWide(z, t.op == UDiv, a, b)
	case SDiv, SRem:
		divideWide(z, t.op == SDiv, signedWide(a, from), signedWide(b, from))
	case Shl:
		z.Lsh(a, shiftCount(b, from))
	case LShr:
		z.Rsh(a, shiftCount(b, from))
	case AShr:
		z.Rsh(signedWide(a, from), shiftCount(b, from))
	case Concat:
		z.Or(z.Lsh(a, uint(t.width-from)), b)
	case Extract:
		z.Rsh(a, uint(t.aux))
	case ZeroExtend:
		z.Set(a)
	case SignExtend:
		z.Set(signedWide(a, from))
	case Eq:
		z.SetUint64(word.Bit(a.Cmp(b) == 0))
	case Ult:
		z.SetUint64(word.Bit(a.Cmp(b) < 0))
	case Ule:
		z.SetUint64(word.Bit(a.Cmp(b) <= 0))
	case Slt:
		z.SetUint64(word.Bit(signedWide(a, from).Cmp(signedWide(b, from)) < 0))
	case Sle:
		z.SetUint64(word.Bit(signedWide(a, from).Cmp(signedWide(b, from)) <= 0))
	case Ite:
		if a.Sign() != 0 {
			return b
		}
		return c
	default:
		panic("expr: cannot evaluate wide " + t.op.String())
	}
	return wrap(z, t.width)
}

func divideWide(z *big.Int, quotient bool, a, b *big.Int) {
	switch {
	case b.Sign() != 0 && quotient:
		z.Quo(a, b)
	case b.Sign() != 0:
		z.Rem(a, b)
	case !quotient:
		z.Set(a)
	case a.Sign() < 0:
		z.SetInt64(1)
	default:
		z.SetInt64(-1)
	}
}

func shiftCount(count *big.Int, width uint32) uint {
	if !count.IsUint64() {
		return uint(width)
	}
	return uint(min(count.Uint64(), uint64(width)))
}

func signedWide(a *big.Int, width uint32) *big.Int {
	if a.Bit(int(width)-1) == 0 {
		return a
	}
	modulus := powerOfTwo(width)
	return modulus.Sub(a, modulus)
}

// wrap reduces z, in place, to an unsigned number of the given width.
func wrap(z *big.Int, width uint32) *big.Int {
	if z.Sign() >= 0 && z.BitLen() <= int(width) {
		return z
	}
	mask := powerOfTwo(width)
	return z.And(z, mask.Sub(mask, big.NewInt(1)))
}

func powerOfTwo(exponent uint32) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }
