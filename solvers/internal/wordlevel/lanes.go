package wordlevel

import (
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

const (
	laneCount = 256
	// maxVectors bounds the memory of one evaluation, at 2 kB a vector.
	maxVectors = 4096
)

// vector holds a node's value in each lane. With a mask of zero, all lanes read one cell.
type vector struct {
	values *[laneCount]uint64
	mask   uint8
}

func (v vector) at(lane int) uint64 { return v.values[uint8(lane)&v.mask] }

// lanes evaluates expressions under many values of a few variables at once,
// so that the cost of walking the graph is paid once.
type lanes struct {
	count   int
	varying uint64 // the variables that differ between lanes, as in VarMask
	vectors memo[vector]
	buffers []*[laneCount]uint64
	used    int
	whole   expr.Node // the byte, if the lanes are just all its values
	scalars [3][laneCount]uint64
	stack   []expr.Node
}

// begin forgets all inputs and results.
func (l *lanes) begin(count int) {
	l.count, l.varying, l.used, l.whole = count, 0, 0, 0
	l.vectors.clear()
}

// input returns the values of a variable for the caller to fill.
func (l *lanes) input(p *expr.Pool, v expr.Node) *[laneCount]uint64 {
	l.varying |= p.VarMask(v)
	return l.allocate(v)
}

func (l *lanes) allocate(n expr.Node) *[laneCount]uint64 {
	if l.used == len(l.buffers) {
		l.buffers = append(l.buffers, new([laneCount]uint64))
	}
	l.used++
	*l.vectors.put(n) = vector{l.buffers[l.used-1], laneCount - 1}
	return l.buffers[l.used-1]
}

// known returns the vector of n if no work on lanes is needed for it. Variables
// other than the inputs have the evaluator's values. slot says which scalar cell to use.
func (e *Engine) known(n expr.Node, slot int) (vector, bool) {
	l := &e.lanes
	if v := l.vectors.get(n); v != nil {
		return *v, true
	}
	if e.pool.VarMask(n)&l.varying != 0 && e.pool.Op(n) != expr.Var {
		return vector{}, false
	}
	l.scalars[slot][0] = e.eval.Value(n)
	return vector{values: &l.scalars[slot]}, true
}

// evaluateLanes returns the values of root, which is not wide, or no values if that costs too much.
func (e *Engine) evaluateLanes(root expr.Node) vector {
	l := &e.lanes
	if v, ok := e.known(root, 0); ok {
		return v
	}
	l.stack = append(l.stack[:0], root)
next:
	for len(l.stack) > 0 {
		n := l.stack[len(l.stack)-1]
		var operands [3]vector
		for i, arg := range e.pool.Args(n) {
			var ok bool
			if operands[i], ok = e.known(arg, i); !ok {
				l.stack = append(l.stack, arg)
				continue next
			}
		}
		l.stack = l.stack[:len(l.stack)-1]
		if l.used >= maxVectors || !e.meter.Spend(3+l.count/12) {
			return vector{}
		}
		if e.pool.Op(n) == expr.ZeroExtend && operands[0].mask != 0 {
			*l.vectors.put(n) = operands[0]
			continue
		}
		applyLanes(e.pool, n, l.allocate(n)[:l.count], operands[0], operands[1], operands[2])
	}
	return *l.vectors.get(root)
}

// applyLanes has loops of its own for the operations that traces are full of.
func applyLanes(p *expr.Pool, n expr.Node, out []uint64, a, b, c vector) {
	width := uint(p.Width(n))
	mask := word.Mask(width)
	switch p.Op(n) {
	case expr.Not:
		each(out, func(i int) uint64 { return a.at(i) ^ mask })
	case expr.And:
		each(out, func(i int) uint64 { return a.at(i) & b.at(i) })
	case expr.Or:
		each(out, func(i int) uint64 { return a.at(i) | b.at(i) })
	case expr.Xor:
		each(out, func(i int) uint64 { return a.at(i) ^ b.at(i) })
	case expr.Add:
		each(out, func(i int) uint64 { return (a.at(i) + b.at(i)) & mask })
	case expr.Sub:
		each(out, func(i int) uint64 { return (a.at(i) - b.at(i)) & mask })
	case expr.Mul:
		each(out, func(i int) uint64 { return a.at(i) * b.at(i) & mask })
	case expr.Shl:
		each(out, func(i int) uint64 { return a.at(i) << b.at(i) & mask })
	case expr.LShr:
		each(out, func(i int) uint64 { return a.at(i) >> b.at(i) })
	case expr.Concat:
		shift := uint(p.Width(p.Args(n)[1])) & 63
		each(out, func(i int) uint64 { return a.at(i)<<shift | b.at(i) })
	case expr.Extract:
		shift := uint(p.LowBit(n)) & 63
		each(out, func(i int) uint64 { return a.at(i) >> shift & mask })
	case expr.SignExtend:
		from := uint(p.Width(p.Args(n)[0]))
		each(out, func(i int) uint64 { return uint64(word.Signed(a.at(i), from)) & mask })
	case expr.Eq:
		each(out, func(i int) uint64 { return word.Bit(a.at(i) == b.at(i)) })
	case expr.Ult:
		each(out, func(i int) uint64 { return word.Bit(a.at(i) < b.at(i)) })
	case expr.Slt:
		sign := uint64(1) << (p.Width(p.Args(n)[0]) - 1)
		each(out, func(i int) uint64 { return word.Bit(a.at(i)^sign < b.at(i)^sign) })
	case expr.Ite:
		each(out, func(i int) uint64 { return b.at(i)&-a.at(i) | c.at(i)&(a.at(i)-1) })
	case expr.Read:
		data := p.TableData(p.TableOf(n))
		each(out, func(i int) uint64 { return word.Load(data, a.at(i), width) })
	default:
		if b.values == nil {
			b = a
		}
		each(out, func(i int) uint64 { return p.Apply(n, a.at(i), b.at(i), 0) })
	}
}

// each is small enough for the compiler to inline, together with its argument.
func each(out []uint64, value func(lane int) uint64) {
	for i := range out {
		out[i] = value(i)
	}
}
