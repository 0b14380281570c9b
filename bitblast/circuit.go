package bitblast

import (
	"errors"
	"slices"

	"github.com/colorgo/colorgo/expr"
)

// ErrStopped is returned when encoding was told to stop, or a circuit would outgrow memory.
var ErrStopped = errors.New("bit-blasting stopped")

// Progress is told, every so often, how many more gates have been worked on. It returns false to stop.
type Progress func(gates int) bool

const (
	maxGates     = 1 << 24
	maxBits      = 1 << 26 // of all nodes, which need not have gates of their own
	keptGates    = 1 << 18
	reportPeriod = 2048
	minSlots     = 1024
)

// Circuit holds the gates for expressions of one pool. It belongs to one goroutine at a time.
type Circuit struct {
	pool     *expr.Pool
	gates    []gate   // gate 0 is the constant False
	slots    []uint32 // open addressing; the length is a power of two
	bits     map[expr.Node][]Lit
	bitCount int

	known   Known
	assumed []Lit

	stack      []expr.Node
	progress   Progress
	unreported int
}

// NewCircuit returns an empty circuit for the expressions of pool.
func NewCircuit(pool *expr.Pool) *Circuit {
	c := new(Circuit)
	c.Reset(pool)
	return c
}

// Reset empties the circuit. It must be called when the pool has been reset.
func (c *Circuit) Reset(pool *expr.Pool) {
	if c.bits == nil || cap(c.gates) > keptGates {
		*c = Circuit{slots: make([]uint32, minSlots), bits: make(map[expr.Node][]Lit)}
	}
	c.pool, c.gates, c.slots = pool, append(c.gates[:0], gate{}), c.slots[:minSlots]
	clear(c.slots)
	clear(c.bits)
	c.known, c.assumed, c.bitCount = nil, c.assumed[:0], 0
}

// Known returns the bits of a node, of at most 64 bits, that are zero and one in every model of interest.
type Known func(n expr.Node) (zeros, ones uint64)

// Assume makes the circuit put constants for known bits until the next Reset, which can make it
// far smaller. The caller must then assert all that [Circuit.TakeAssumed] returns.
func (c *Circuit) Assume(known Known) { c.known = known }

// TakeAssumed returns the literals that have been replaced by True since it was last called.
// They are valid until the next Blast.
func (c *Circuit) TakeAssumed() []Lit {
	assumed := c.assumed
	c.assumed = c.assumed[:0]
	return assumed
}

// Size returns the number of gates and inputs.
func (c *Circuit) Size() int { return len(c.gates) - 1 }

// Bits returns the bits of n if it has been blasted, and otherwise nil. The caller must not change them.
func (c *Circuit) Bits(n expr.Node) []Lit { return c.bits[n] }

// Blast builds the gates for root and returns its bits. progress may be nil. After
// [ErrStopped] the circuit is intact, and another call goes on from the last whole node.
func (c *Circuit) Blast(root expr.Node, progress Progress) (bits []Lit, err error) {
	// Unwinding spares every gate and circuit an error result.
	defer func() {
		if r := recover(); r == (stop{}) {
			bits, err = nil, ErrStopped
		} else if r != nil {
			panic(r)
		}
	}()
	c.progress, c.unreported = progress, 0
	c.stack = append(c.stack[:0], root)
next:
	for c.bits[root] == nil {
		n := c.stack[len(c.stack)-1]
		var args [3][]Lit
		for i, arg := range c.pool.Args(n) {
			if args[i] = c.bits[arg]; args[i] == nil && !c.pool.Op(n).IsFloat() {
				c.stack = append(c.stack, arg)
				continue next
			}
		}
		c.stack = c.stack[:len(c.stack)-1]
		c.spend(c.pool.Width(n)/8 + 1)
		c.bits[n] = c.withKnownBits(n, c.operation(n, args[0], args[1], args[2]))
		c.bitCount += c.pool.Width(n)
	}
	c.report()
	return c.bits[root], nil
}

type stop struct{}

func (c *Circuit) tick() { c.spend(1) }

func (c *Circuit) spend(gates int) {
	if c.unreported += gates; c.unreported >= reportPeriod {
		c.report()
	}
}

func (c *Circuit) report() {
	gates := c.unreported
	c.unreported = 0
	if len(c.gates) > maxGates || c.bitCount > maxBits || c.progress != nil && !c.progress(gates) {
		panic(stop{})
	}
}

// withKnownBits puts constants for the bits that ranges decide, which gates alone may not see.
func (c *Circuit) withKnownBits(n expr.Node, bits []Lit) []Lit {
	if len(bits) > 64 {
		return bits
	}
	facts := c.pool.Facts(n)
	for i := range bits {
		if (facts.Zeros|facts.Ones)>>i&1 != 0 {
			bits[i] = Lit(facts.Ones >> i & 1)
		}
	}
	if c.known == nil {
		return bits
	}
	zeros, ones := c.known(n)
	for i, l := range bits {
		if value := Lit(ones >> i & 1); (zeros|ones)>>i&1 != 0 && l != value {
			if bits[i] = value; c.pool.Op(n) != expr.Var {
				c.assumed = append(c.assumed, l^value.Not())
			}
		}
	}
	return bits
}

// operation returns, in a new slice, the bits of n given those of its operands.
func (c *Circuit) operation(n expr.Node, x, y, z []Lit) []Lit {
	width := c.pool.Width(n)
	switch op := c.pool.Op(n); op {
	case expr.Const:
		return c.constant(n)
	case expr.Not:
		return complement(x)
	case expr.Neg:
		return c.negateIf(True, x)
	case expr.And:
		return bitwise(x, y, c.and)
	case expr.Or:
		return bitwise(x, y, c.or)
	case expr.Xor:
		return bitwise(x, y, c.xor)
	case expr.Add:
		return c.add(x, y, False)
	case expr.Sub:
		return c.add(x, complement(y), True)
	case expr.Mul:
		return c.multiply(x, y)
	case expr.UDiv, expr.URem, expr.SDiv, expr.SRem:
		return c.division(op, x, y)
	case expr.Shl:
		return c.shiftLeft(x, y)
	case expr.LShr:
		return c.shiftRight(x, y, False)
	case expr.AShr:
		return c.shiftRight(x, y, x[width-1])
	case expr.Concat:
		return slices.Concat(y, x)
	case expr.Extract:
		return slices.Clone(x[c.pool.LowBit(n):][:width])
	case expr.ZeroExtend:
		return slices.Concat(x, filled(width-len(x), False))
	case expr.SignExtend:
		return slices.Concat(x, filled(width-len(x), x[len(x)-1]))
	case expr.Eq:
		return []Lit{c.equal(x, y)}
	case expr.Ult, expr.Slt:
		return []Lit{c.less(x, y, op == expr.Slt, False)}
	case expr.Ule, expr.Sle:
		return []Lit{c.less(x, y, op == expr.Sle, True)}
	case expr.Ite:
		return c.choose(x[0], y, z)
	case expr.Read:
		leaf := func(value uint64) []Lit { return wordBits(value, width) }
		return expr.FoldRead(c.pool, n, leaf, func(bit int, ifOne, ifZero []Lit) []Lit {
			c.spend(width / 4)
			return c.choose(x[bit], ifOne, ifZero)
		})
	default:
		if op != expr.Var && !op.IsFloat() {
			panic("bitblast: no circuit for " + op.String())
		}
		return c.inputs(width)
	}
}

func (c *Circuit) division(op expr.Op, a, b []Lit) []Lit {
	divide := c.divide
	if op == expr.SDiv || op == expr.SRem {
		divide = c.divideSigned
	}
	quotient, remainder := divide(a, b)
	if op == expr.UDiv || op == expr.SDiv {
		return quotient
	}
	return remainder
}

func (c *Circuit) inputs(width int) []Lit {
	bits := make([]Lit, width)
	for i := range bits {
		bits[i] = c.input()
	}
	return bits
}

func (c *Circuit) constant(n expr.Node) []Lit {
	if value, ok := c.pool.ConstValue(n); ok {
		return wordBits(value, c.pool.Width(n))
	}
	bits, value := make([]Lit, c.pool.Width(n)), c.pool.BigValue(n)
	for i := range bits {
		bits[i] = Lit(value.Bit(i))
	}
	return bits
}

func wordBits(value uint64, width int) []Lit {
	bits := make([]Lit, width)
	for i := range bits {
		bits[i] = Lit(value >> i & 1)
	}
	return bits
}
