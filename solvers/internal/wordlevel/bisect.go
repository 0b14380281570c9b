package wordlevel

import (
	"cmp"
	"math"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

// maxProbedNodes bounds the expressions that bisection evaluates over and over.
const maxProbedNodes = 256

// probe evaluates a comparison as a function of one field, with all else as it is now.
type probe struct {
	*Engine
	comparison, field expr.Node
	target            uint64
}

// outcome is how the operands of a comparison stand, and whether that is what is wanted.
type outcome struct {
	order int
	good  bool
}

// bisect handles what cannot be inverted, above all floating point. It looks for the
// value of a field, nearest its present one, at which the comparison gives the target.
func (e *Engine) bisect(comparison expr.Node, target uint64) bool {
	e.walker.Reset()
	e.cone = e.walker.Append(e.cone[:0], e.pool, comparison)
	if !e.spend(len(e.cone)) || len(e.cone) > maxProbedNodes {
		return false
	}
	fields := e.fields()
	start := 0
	if e.search.attempt > 0 && len(fields) > 0 {
		start = int(e.roll() % uint64(len(fields)))
	}
	for i := range min(len(fields), 4) {
		pr := probe{e, comparison, fields[(start+i)%len(fields)], target}
		if value, ok := pr.find(); ok {
			side := bias(cmp.Compare(value, e.eval.Value(pr.field)))
			e.steer(pr.field, value, side)
			return true
		}
	}
	// No field can do it alone, perhaps because another is a zero factor.
	if len(fields) > 1 && e.search.attempt > 0 {
		field := fields[start]
		e.steer(field, e.roll()>>(e.roll()%64), exactly)
	}
	return false
}

// copyFloat handles a floating-point comparison of bits that come straight from
// the input, by giving them the other operand's value or a neighbour of that.
func (e *Engine) copyFloat(comparison expr.Node, target uint64) bool {
	args := e.pool.Args(comparison)
	width := uint(e.pool.Width(args[0]))
	sign := uint64(1) << (width - 1)
	for which, x := range args {
		if e.pool.HasFloat(x) || e.factsOf(x).IsExact() {
			continue
		}
		var values [2]uint64
		other := e.eval.Value(args[1-which])
		values[1-which] = other
		// The last are the neighbour across zero, zero itself, and NaN.
		for _, candidate := range [...]uint64{other, other + 1, other - 1, (other ^ sign) + 1, 0, sign - 1} {
			values[which] = candidate & word.Mask(width)
			if other&^sign == 0 && candidate == other-1 || e.pool.Apply(comparison, values[0], values[1], 0) != target {
				continue
			}
			if e.steer(x, values[which], exactly) == values[which] {
				return true
			}
		}
	}
	return false
}

// fields returns the numbers that the cone computes with: the integer operands of floating-point
// operations and, where there are none of those, the joined bytes.
func (e *Engine) fields() []expr.Node {
	p, fields := e.pool, e.pending[:0]
	floating := p.HasFloat(e.cone[len(e.cone)-1])
	for _, n := range e.cone {
		if floating && !p.HasFloat(n) || !floating && e.isField(n) {
			continue
		}
		for _, arg := range p.Args(n) {
			if !p.HasFloat(arg) && (floating || e.isField(arg)) && !e.factsOf(arg).IsExact() {
				fields = append(fields, arg)
			}
		}
	}
	e.pending = fields
	return fields
}

// find takes doubling steps both ways until the outcome changes, and then closes in on the change.
func (pr *probe) find() (uint64, bool) {
	width := uint(pr.pool.Width(pr.field))
	f, origin := pr.factsOf(pr.field), pr.eval.Value(pr.field)
	reached := [2]uint64{origin, origin}
	outcomes := [2]outcome{pr.at(origin)}
	outcomes[1] = outcomes[0]
	for bit := uint(0); bit <= width && pr.spend(0); bit++ {
		step := word.Mask(bit + 1)
		for i, far := range [...]uint64{origin + min(step, f.Max-min(origin, f.Max)), origin - min(step, origin-min(origin, f.Min))} {
			if far == reached[i] {
				continue
			}
			there := pr.at(far)
			// From less to greater there are two changes, by way of equal.
			for changes := 0; changes < 2 && there != outcomes[i]; changes++ {
				reached[i] = pr.edge(reached[i], far, outcomes[i])
				if outcomes[i] = pr.at(reached[i]); outcomes[i].good {
					return reached[i], true
				}
			}
			if there.good {
				return far, true
			}
			reached[i], outcomes[i] = far, there
		}
	}
	return 0, false
}

// edge returns a value next to one with the outcome of near, on the way to far.
func (pr *probe) edge(near, far uint64, start outcome) uint64 {
	for max(near, far)-min(near, far) > 1 {
		middle := min(near, far) + (max(near, far)-min(near, far))/2
		if pr.at(middle) == start {
			near = middle
		} else {
			far = middle
		}
	}
	return far
}

func (pr *probe) at(value uint64) outcome {
	p := pr.pool
	pr.probed.clear()
	*pr.probed.put(pr.field) = value
	var operands [3]uint64
	for _, n := range pr.cone {
		if n <= pr.field {
			continue
		}
		affected := false
		for i, arg := range p.Args(n) {
			if known := pr.probed.get(arg); known != nil {
				operands[i], affected = *known, true
			} else {
				operands[i] = pr.eval.Value(arg)
			}
		}
		if affected {
			*pr.probed.put(n) = p.Apply(n, operands[0], operands[1], operands[2])
		}
	}
	pr.meter.Spend(len(pr.cone))
	// The comparison is last in its cone, so these are its operands.
	a, b := operands[0], operands[1]
	return outcome{order(p, pr.comparison, a, b), p.Apply(pr.comparison, a, b, 0) == pr.target}
}

func order(p *expr.Pool, comparison expr.Node, a, b uint64) int {
	width := uint(p.Width(p.Args(comparison)[0]))
	if !p.Op(comparison).IsFloat() {
		return cmp.Compare(word.Signed(a, width), word.Signed(b, width))
	}
	x, y := word.Float(a, width), word.Float(b, width)
	if math.IsNaN(x) || math.IsNaN(y) {
		return 2
	}
	return cmp.Compare(x, y)
}
