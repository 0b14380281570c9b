package wordlevel

import "github.com/colorgo/colorgo/expr"

// atom is a condition that is not a conjunction.
type atom struct {
	node expr.Node
	// If byteVar is not zero, the atom holds exactly when that variable has one of the values.
	byteVar expr.Node
	values  byteSet
}

// span is a range of the engine's store of atoms.
type span struct{ start, end int32 }

// shapeCache remembers the value sets of one-byte conditions across pools and across bytes.
type shapeCache [2048]struct {
	shape  uint64
	values byteSet
}

// maxAtoms bounds the splitting of one condition, whose graph may share conjunctions.
const maxAtoms = 1 << 12

// atoms splits a condition, once for each generation of the pool.
func (e *Engine) atoms(condition expr.Node) span {
	if known := e.atomsOf.get(condition); known != nil {
		return *known
	}
	start := len(e.atomStore)
	stack := append(e.pending[:0], condition)
	for splits := 0; len(stack) > 0; splits++ {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if a, b := e.conjuncts(n, splits); a != 0 {
			stack = append(stack, b, a)
		} else if value, isConst := e.pool.ConstValue(n); !isConst || value == 0 {
			e.atomStore = append(e.atomStore, e.newAtom(n))
		}
	}
	e.pending = stack
	atoms := span{int32(start), int32(len(e.atomStore))}
	*e.atomsOf.put(condition) = atoms
	e.meter.Spend(4 * (len(e.atomStore) - start))
	return atoms
}

// conjuncts returns two conditions that together mean n, or zeros.
func (e *Engine) conjuncts(n expr.Node, splits int) (a, b expr.Node) {
	p := e.pool
	if v := p.SoleVar(n); v != 0 && e.isByte(v) || splits > maxAtoms {
		return 0, 0
	}
	args := p.Args(n)
	switch p.Op(n) {
	case expr.And:
		return args[0], args[1]
	case expr.Not:
		if p.Op(args[0]) == expr.Or {
			inner := p.Args(args[0])
			return p.Not(inner[0]), p.Not(inner[1])
		}
	case expr.Eq:
		return e.splitEquality(args[0], args[1])
	}
	return 0, 0
}

// splitEquality compares joined fields part by part, which copies a constant into the input's bytes.
func (e *Engine) splitEquality(x, y expr.Node) (a, b expr.Node) {
	p := e.pool
	if value, isConst := p.ConstValue(y); isConst && value == 0 && p.Op(x) == expr.Or {
		parts := p.Args(x)
		return p.Binary(expr.Eq, parts[0], y), p.Binary(expr.Eq, parts[1], y)
	}
	if p.Op(x) != expr.Concat || p.Op(y) != expr.Const && p.Op(y) != expr.Concat {
		return 0, 0
	}
	high, low := p.Args(x)[0], p.Args(x)[1]
	cut := p.Width(low)
	return p.Binary(expr.Eq, high, p.Extract(y, p.Width(y)-1, cut)), p.Binary(expr.Eq, low, p.Extract(y, cut-1, 0))
}

func (e *Engine) newAtom(n expr.Node) atom {
	p := e.pool
	v := p.SoleVar(n)
	if v == 0 || !e.isByte(v) || p.IsWide(n) {
		return atom{node: n}
	}
	positive := n
	if p.Op(n) == expr.Not {
		positive = p.Args(n)[0]
	}
	values, ok := e.valuesWhere(positive, v)
	if !ok {
		return atom{node: n}
	}
	if positive != n {
		values = values.complement()
	}
	return atom{n, v, values}
}

// valuesWhere returns the values of the byte v under which n holds.
func (e *Engine) valuesWhere(n, v expr.Node) (values byteSet, ok bool) {
	if values, ok = e.plainComparison(n, v); ok {
		return values, true
	}
	if e.shapes == nil {
		e.shapes = new(shapeCache)
	}
	shape := e.pool.Shape(n)
	cached := &e.shapes[shape%uint64(len(e.shapes))]
	if cached.shape == shape {
		return cached.values, true
	}
	count := 1 << e.pool.Width(v)
	if e.lanes.whole != v || e.lanes.used > maxVectors/2 { // conditions on one byte share most of their nodes
		e.lanes.begin(count)
		each(e.lanes.input(e.pool, v)[:count], func(i int) uint64 { return uint64(i) })
		e.lanes.whole = v
	}
	result := e.evaluateLanes(n)
	if result.values == nil {
		return values, false
	}
	for i := range count {
		values[i/64] |= result.at(i) << (i % 64)
	}
	cached.shape, cached.values = shape, values
	return values, true
}

func (e *Engine) plainComparison(n, v expr.Node) (values byteSet, ok bool) {
	op, args := e.pool.Op(n), e.pool.Args(n)
	if op != expr.Eq && op != expr.Ult {
		return values, false
	}
	left, leftIsConst := e.pool.ConstValue(args[0])
	right, rightIsConst := e.pool.ConstValue(args[1])
	switch {
	case op == expr.Eq && args[0] == v && rightIsConst:
		values.add(uint8(right))
		return values, true
	case op == expr.Ult && args[0] == v && rightIsConst:
		return below(right), true
	case op == expr.Ult && args[1] == v && leftIsConst:
		return below(left + 1).complement(), true
	}
	return values, false
}
