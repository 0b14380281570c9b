package wordlevel

import (
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

const (
	// These bound combinations times nodes for one enumeration of all of an atom's bytes.
	cheapLaneWork = 40_000
	maxLaneWork   = 4_000_000
	// maxSweeps bounds how many bytes are tried alone when all together are too many.
	maxSweeps = 4
)

// freeByte is a variable whose values are being enumerated.
type freeByte struct {
	node   expr.Node
	values []uint8 // the present value first
	buffer [256]uint8
	lanes  [laneCount]uint8
}

// Enumerate tries every combination of the bytes of the first violated atom if they are
// few, and otherwise every value of some of those bytes, one at a time.
func (e *Engine) Enumerate() Verdict { return e.enumerateViolated(cheapLaneWork, maxSweeps) }

// Exhaust is like Enumerate, but accepts as many combinations as the budget allows if the
// atom multiplies or divides, since a SAT solver would then do no better.
func (e *Engine) Exhaust() Verdict {
	limit := maxLaneWork
	if left := e.meter.Left(); left != 0 {
		limit = int(min(maxLaneWork, 2*left))
	}
	return e.enumerateViolated(limit, 0)
}

func (e *Engine) isNonlinear(n expr.Node) bool {
	switch op := e.pool.Op(n); op {
	case expr.Mul, expr.UDiv, expr.URem, expr.SDiv, expr.SRem:
		return op != expr.Mul || e.pool.Op(e.pool.Args(n)[1]) != expr.Const
	default:
		return op.IsFloat()
	}
}

func (e *Engine) enumerateViolated(limit, sweeps int) Verdict {
	if e.refuted {
		return Unknown
	}
	e.restart()
	target := e.violated()
	if target == 0 {
		return e.verify()
	}
	if e.pool.IsWide(target) {
		return Unknown
	}
	e.walker.Reset()
	e.cone = e.walker.Append(e.cone[:0], e.pool, target)
	if limit > cheapLaneWork && !slices.ContainsFunc(e.cone, e.isNonlinear) {
		return Unknown
	}
	size := len(e.cone)
	bytes := slices.DeleteFunc(e.cone, func(n expr.Node) bool {
		return e.pool.Op(n) != expr.Var || !e.isByte(n) || e.isPinned(n)
	})
	if !e.spend(2 * size) {
		return Unknown
	}
	if e.combinations(bytes)*size <= limit || len(bytes) <= 1 && sweeps > 0 {
		return e.enumerate(target, bytes)
	}
	// The latest bytes have the fewest other conditions on them.
	slices.SortFunc(bytes, func(a, b expr.Node) int { return int(e.pool.VarID(b)) - int(e.pool.VarID(a)) })
	var chosen [maxSweeps]expr.Node
	for i := range copy(chosen[:sweeps], bytes) {
		if verdict := e.enumerate(target, chosen[i:i+1]); verdict != Unknown {
			return verdict
		}
	}
	return Unknown
}

func (e *Engine) isPinned(v expr.Node) bool { return e.isByte(v) && e.variable(v).domain.size() == 1 }

// combinations stops counting once they are too many.
func (e *Engine) combinations(bytes []expr.Node) int {
	count := 1
	for _, v := range bytes {
		count = min(count*e.variable(v).domain.size(), maxLaneWork+1)
	}
	return count
}

// enumeration is one run through the combinations of the free bytes.
type enumeration struct {
	*Engine
	target expr.Node
	fixed  uint64 // as in VarMask: the free bytes and those with only one value
	// complete means that every combination so far was refuted by atoms with no other variables.
	complete bool
	alive    [laneCount]uint64
}

func (e *Engine) enumerate(target expr.Node, bytes []expr.Node) Verdict {
	run := enumeration{Engine: e, target: target, complete: true}
	total := e.combinations(bytes)
	e.free = slices.Grow(e.free[:0], len(bytes))[:len(bytes)]
	for i, v := range bytes {
		f, domain := &e.free[i], &e.variable(v).domain
		f.node, f.values = v, domain.appendTo(f.buffer[:0])
		present := slices.Index(f.values, uint8(domain.nearest(e.initial(v))))
		f.values[0], f.values[present] = f.values[present], f.values[0]
		run.fixed |= e.pool.VarMask(v)
	}
	for _, v := range e.bytes {
		if e.isPinned(v) {
			run.fixed |= e.pool.VarMask(v)
		}
	}
	e.walker.Reset()
	for first := 0; first < total; first += laneCount {
		run.fill(first, min(laneCount, total-first))
		survived, ok := run.filter()
		if !ok {
			return Unknown
		}
		if survived {
			run.adoptClosest()
			return e.verify()
		}
	}
	if run.complete {
		return Unsat
	}
	return Unknown
}

// fill puts count combinations into the lanes, counting in mixed radix from first.
func (r *enumeration) fill(first, count int) {
	period := 1
	for i := range r.free {
		f := &r.free[i]
		digit, phase := first/period%len(f.values), first%period
		for lane := range count {
			f.lanes[lane] = f.values[digit]
			if phase++; phase == period {
				if phase, digit = 0, digit+1; digit == len(f.values) {
					digit = 0
				}
			}
		}
		period *= len(f.values)
	}
	r.load(count)
}

func (r *enumeration) load(count int) {
	r.lanes.begin(count)
	for i := range r.free {
		f := &r.free[i]
		input := r.lanes.input(r.pool, f.node)
		each(input[:count], func(lane int) uint64 { return uint64(f.lanes[uint8(lane)]) })
	}
	each(r.alive[:count], func(int) uint64 { return 1 })
	r.meter.Spend(1 + len(r.free)*count/4)
}

// filter applies the atoms to the lanes. Those that seem to have no other variables go
// first, so that they get the chance to refute everything.
func (r *enumeration) filter() (survived, ok bool) {
	if survived, ok = r.apply(r.target); !survived {
		return false, ok
	}
	for _, closed := range [...]bool{true, false} {
		for _, atom := range r.joint {
			if atom == r.target || (r.pool.VarMask(atom)&^r.fixed == 0) != closed || r.pool.IsWide(atom) {
				continue
			}
			if survived, ok = r.apply(atom); !survived {
				return false, ok
			}
		}
	}
	return true, true
}

func (r *enumeration) apply(atom expr.Node) (survived, ok bool) {
	result := r.evaluateLanes(atom)
	if result.values == nil {
		return false, false
	}
	if result.mask == 0 && result.at(0) == 1 {
		return true, true
	}
	var left, killed uint64
	for lane, alive := range r.alive[:r.lanes.count] {
		holds := result.at(lane)
		r.alive[lane] = alive & holds
		left, killed = left+alive&holds, killed|alive&^holds
	}
	if killed != 0 && r.complete {
		r.complete = r.isClosed(atom)
	}
	if left > 0 && r.lanes.count > 16 && int(left) <= r.lanes.count/4 {
		r.compact()
	}
	return left > 0, r.spend(r.lanes.count / 12)
}

// isClosed reports whether every variable of the atom is free or has only one value.
func (r *enumeration) isClosed(atom expr.Node) bool {
	if r.pool.VarMask(atom)&^r.fixed != 0 {
		return false
	}
	r.pending = r.walker.Append(r.pending[:0], r.pool, atom)
	for _, n := range r.pending {
		if r.pool.Op(n) == expr.Var && r.lanes.vectors.get(n) == nil && !r.isPinned(n) {
			return false
		}
	}
	return true
}

// compact drops the refuted lanes.
func (r *enumeration) compact() {
	kept := 0
	for lane, alive := range r.alive[:r.lanes.count] {
		if alive == 0 {
			continue
		}
		for i := range r.free {
			r.free[i].lanes[kept] = r.free[i].lanes[lane]
		}
		kept++
	}
	r.load(kept)
}

// adoptClosest takes the surviving lane that changes the fewest bytes.
func (r *enumeration) adoptClosest() {
	best, fewest := 0, ^uint64(0)
	for lane, alive := range r.alive[:r.lanes.count] {
		var changed uint64
		for i := range r.free {
			changed += word.Bit(r.free[i].lanes[lane] != r.free[i].values[0])
		}
		if alive != 0 && changed < fewest {
			best, fewest = lane, changed
		}
	}
	for i := range r.free {
		r.assign(r.free[i].node, uint64(r.free[i].lanes[best]))
	}
	r.commit()
}
