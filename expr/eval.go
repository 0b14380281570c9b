package expr

import (
	"math/big"

	"github.com/colorgo/colorgo/internal/word"
)

// Evaluator computes the values of expressions and remembers them. The zero value is
// ready for [Evaluator.Bind].
type Evaluator struct {
	pool       *Pool
	generation uint64
	assignment *Assignment
	version    uint64

	// Each node has two cells: one under the assignment, one under the supposed changes.
	// A node that no changed variable is below uses the first in both cases.
	cells   [][2]cell
	wide    map[wideKey]*big.Int
	epochs  [2]uint64
	changed uint64 // bit id%64 of each changed variable
	stack   []Node
	steps   int
	// wideBytes is the most that the values in wide may take.
	wideBytes int
}

type cell struct{ value, epoch uint64 }

type wideKey struct {
	node     Node
	supposed bool
}

// Eval returns the low 64 bits of n under a. For repeated use, an [Evaluator] is much cheaper.
func (p *Pool) Eval(n Node, a *Assignment) uint64 {
	var e Evaluator
	e.Bind(p, a)
	return e.Value(n)
}

// Bind chooses the pool and the assignment, and drops supposed changes. It must be called
// again after the pool is reset or the assignment changes; otherwise it keeps what it knows.
func (e *Evaluator) Bind(p *Pool, a *Assignment) {
	e.changed = 0
	if e.pool == p && e.generation == p.generation && e.assignment == a && e.version == a.currentVersion() {
		return
	}
	e.pool, e.generation, e.assignment, e.version = p, p.generation, a, a.currentVersion()
	e.epochs[0]++
	e.wide, e.wideBytes = nil, 0
	if len(e.cells) > max(keptNodes, 4*cap(p.nodes)) {
		e.cells = nil
	}
}

// Suppose evaluates from now on as if the changes were made to the assignment, in place
// of any supposed before. Only what depends on them is computed again. Changes to
// variables that the pool does not yet hold are ignored.
func (e *Evaluator) Suppose(changes []Change) {
	e.reserve()
	e.epochs[1]++
	e.changed = 0
	for _, c := range changes {
		e.changed |= 1 << (c.ID % 64)
	}
	for _, c := range changes {
		n := e.pool.FindVar(c.ID)
		if n == 0 {
			continue
		}
		width := e.pool.nodes[n].width
		e.cells[n][1] = cell{c.Value & word.Mask(uint(min(width, 64))), e.epochs[1]}
		if width > 64 && c.Big != nil {
			e.setWide(n, wrap(new(big.Int).Set(c.Big), width))
		} else if width > 64 {
			e.setWide(n, new(big.Int).SetUint64(c.Value))
		}
	}
}

// Holds reports whether the condition n is true.
func (e *Evaluator) Holds(n Node) bool { return e.Value(n) != 0 }

// Value returns the low 64 bits of n.
func (e *Evaluator) Value(n Node) uint64 {
	if int(n) >= len(e.cells) {
		e.reserve()
	}
	c, epoch := e.cell(n)
	if c.epoch != epoch {
		e.compute(n)
	}
	return c.value
}

// Big returns the whole value of n. The caller must not change it.
func (e *Evaluator) Big(n Node) *big.Int {
	low := e.Value(n)
	if e.pool.nodes[n].width <= 64 {
		return new(big.Int).SetUint64(low)
	}
	return e.wide[wideKey{n, e.affected(n)}]
}

// wideSteps is what a node of more than 64 bits costs, compared with another.
const wideSteps = 20

// TakeSteps returns how many nodes have been computed since it was last called, as a measure of work.
func (e *Evaluator) TakeSteps() int {
	steps := e.steps
	e.steps = 0
	return steps
}

func (e *Evaluator) affected(n Node) bool { return e.pool.nodes[n].vars&e.changed != 0 }

func (e *Evaluator) cell(n Node) (*cell, uint64) {
	which := word.Bit(e.affected(n)) & 1
	return &e.cells[n][which], e.epochs[which]
}

func (e *Evaluator) reserve() {
	if len(e.cells) >= len(e.pool.nodes) {
		return
	}
	old := e.cells
	e.cells = make([][2]cell, cap(e.pool.nodes))
	copy(e.cells, old)
}

func (e *Evaluator) compute(root Node) {
	p := e.pool
	stack := append(e.stack[:0], root)
next:
	for len(stack) > 0 {
		n := stack[len(stack)-1]
		t := &p.nodes[n].term
		var values [3]uint64
		for i, arg := range t.args[:ops[t.op].arity] {
			if a := &p.nodes[arg]; a.op == Const && a.width <= 64 {
				values[i] = a.aux
				continue
			}
			c, epoch := e.cell(arg)
			if c.epoch != epoch {
				stack = append(stack, arg)
				continue next
			}
			values[i] = c.value
		}
		stack = stack[:len(stack)-1]
		c, epoch := e.cell(n)
		e.steps++
		switch {
		case p.spansWide(t):
			p.poll(e.wideBytes)
			e.steps += wideSteps + int(t.width/64)
			value := e.computeWide(t)
			e.setWide(n, value)
			c.value = BigChange(0, value).Value
		case t.op == Var:
			c.value = e.assignment.Get(uint32(t.aux)) & word.Mask(uint(t.width))
		default:
			c.value = p.apply(t, values[0], values[1], values[2])
		}
		c.epoch = epoch
	}
	e.stack = stack
}

func (e *Evaluator) computeWide(t *term) *big.Int {
	switch t.op {
	case Const:
		return e.pool.bigs[t.aux].Int
	case Var:
		return wrap(new(big.Int).Set(e.assignment.GetBig(uint32(t.aux))), t.width)
	}
	var values [3]*big.Int
	for i, arg := range t.args[:ops[t.op].arity] {
		if values[i] = e.pool.BigValue(arg); values[i] == nil {
			values[i] = e.Big(arg)
		}
	}
	return e.pool.applyWide(t, values[0], values[1], values[2])
}

func (e *Evaluator) setWide(n Node, value *big.Int) {
	if e.wide == nil {
		e.wide = make(map[wideKey]*big.Int)
	}
	known := len(e.wide)
	if e.wide[wideKey{n, e.affected(n)}] = value; len(e.wide) > known {
		e.wideBytes += e.pool.Width(n) / 8
	}
}
