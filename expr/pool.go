package expr

import (
	"math/big"
	"math/bits"

	"github.com/colorgo/colorgo/internal/word"
)

// Node is a handle to an expression in a [Pool]. Zero means none. Operands have smaller
// handles than their users, and equal handles mean equal structure.
type Node uint32

// term is what identifies a node.
type term struct {
	op    Op
	width uint32
	args  [3]Node
	aux   uint64 // Const: value, or index into bigs; Var: id; Extract: low bit; Read: table
}

// node is a term with what is derived from it.
type node struct {
	term
	// hash is structural. With only one variable below, it leaves out which: see Shape.
	hash uint64
	// vars has bit id%64 set for each variable below.
	vars  uint64
	sole  Node // the only variable below; zero for none, manyVars for several
	flags flag
}

const manyVars = ^Node(0)

type flag uint8

const (
	hasWide flag = 1 << iota
	hasFloat
)

// Pool owns expressions. It belongs to one goroutine at a time.
type Pool struct {
	nodes []node
	facts []word.Facts
	slots []Node // open addressing; the length is a power of two
	// varNodes is indexed by id. Reset leaves stale entries, which FindVar sees through.
	varNodes []Node

	bigs     []bigConst
	bigIndex map[string]uint64
	bigBytes int
	tables   tableStore

	generation uint64
	peak       int // most nodes in any of the recent generations

	rules *[numOps][]rule          // nil when simplification is off
	depth int                      // nesting of rewrites in progress
	fired func(op Op, rule string) // for tests

	interrupt  Interrupt
	simplified uint // counts terms, to pace the interrupt
}

// bigConst is the value of the constants of more than 64 bits that have it.
type bigConst struct {
	*big.Int
	first Node
}

const (
	minSlots = 256
	// Every trimPeriod resets, the pool gives back what none of them needed.
	trimPeriod = 64
	keptNodes  = 1 << 14
)

// NewPool returns an empty pool that simplifies expressions as they are built.
func NewPool() *Pool {
	p := NewLiteralPool()
	p.rules = &rulesByOp
	return p
}

// NewLiteralPool returns an empty pool that builds expressions exactly as they are given.
func NewLiteralPool() *Pool {
	return &Pool{nodes: make([]node, 1), facts: make([]word.Facts, 1), slots: make([]Node, minSlots)}
}

// Reset forgets all nodes and tables, in time proportional to their number.
func (p *Pool) Reset() {
	used := len(p.nodes)
	p.generation++
	p.peak = max(p.peak, used)
	p.nodes, p.facts = p.nodes[:1], p.facts[:1]
	p.slots = p.slots[:min(len(p.slots), max(minSlots, 2<<bits.Len(uint(used))))]
	clear(p.slots)
	p.bigs, p.bigIndex, p.bigBytes = nil, nil, 0
	p.tables.reset()
	if p.generation%trimPeriod != 0 {
		return
	}
	if cap(p.nodes) > max(keptNodes, 4*p.peak) {
		p.nodes, p.facts = make([]node, 1), make([]word.Facts, 1)
		p.slots = make([]Node, minSlots)
	}
	p.peak = 0
}

// Generation counts the calls of Reset and Truncate. Whatever is remembered by Node holds for one generation.
func (p *Pool) Generation() uint64 { return p.generation }

// Len returns a bound on the pool's handles: all are smaller.
func (p *Pool) Len() int { return len(p.nodes) }

// Op returns the operation at the root of n.
func (p *Pool) Op(n Node) Op { return p.nodes[n].op }

// Width returns the number of bits in n.
func (p *Pool) Width(n Node) int { return int(p.nodes[n].width) }

// Args returns the operands of n. The caller must not change them.
func (p *Pool) Args(n Node) []Node {
	t := &p.nodes[n]
	return t.args[:ops[t.op].arity]
}

// ConstValue returns the value of n if it is a constant of at most 64 bits.
func (p *Pool) ConstValue(n Node) (uint64, bool) {
	t := &p.nodes[n]
	if t.op != Const || t.width > 64 {
		return 0, false
	}
	return t.aux, true
}

// BigValue returns the value of a constant of any width, or nil. The caller must not change it.
func (p *Pool) BigValue(n Node) *big.Int {
	t := &p.nodes[n]
	switch {
	case t.op != Const:
		return nil
	case t.width > 64:
		return p.bigs[t.aux].Int
	}
	return new(big.Int).SetUint64(t.aux)
}

// VarID returns the id of a Var node.
func (p *Pool) VarID(n Node) uint32 { return uint32(p.nodes[n].aux) }

// LowBit returns the position of the lowest bit that an Extract node takes.
func (p *Pool) LowBit(n Node) int { return int(p.nodes[n].aux) }

// SoleVar returns the variable of n if it has exactly one, and otherwise zero.
func (p *Pool) SoleVar(n Node) Node {
	if v := p.nodes[n].sole; v != manyVars {
		return v
	}
	return 0
}

// VarMask has bit id%64 set for each variable at or below n: disjoint masks mean disjoint variables.
func (p *Pool) VarMask(n Node) uint64 { return p.nodes[n].vars }

// IsWide reports whether n, or anything below it, has more than 64 bits.
func (p *Pool) IsWide(n Node) bool { return p.nodes[n].flags&hasWide != 0 }

// HasFloat reports whether there is a floating-point operation at or below n.
func (p *Pool) HasFloat(n Node) bool { return p.nodes[n].flags&hasFloat != 0 }

// Hash returns a hash of n's structure, the same in every pool and every process.
func (p *Pool) Hash(n Node) uint64 {
	t := &p.nodes[n]
	if t.sole == 0 || t.sole == manyVars {
		return t.hash
	}
	return word.Mix(t.hash, p.nodes[t.sole].aux)
}

// Shape is like Hash, but expressions that differ only in their sole variable have one shape.
func (p *Pool) Shape(n Node) uint64 { return p.nodes[n].hash }

// slotOf returns where t is in the index, or where it would go.
func (p *Pool) slotOf(t *term) *Node {
	const k1, k2 = 0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f
	h := (uint64(t.args[0])<<32|uint64(t.args[1]))*k1 ^ (t.aux+uint64(t.args[2]))*k2
	h = (h ^ h>>29 + uint64(t.width)<<8 + uint64(t.op)) * k1
	mask := uint64(len(p.slots) - 1)
	for i := h >> 32; ; i++ {
		slot := &p.slots[i&mask]
		if *slot == 0 || p.nodes[*slot].term == *t {
			return slot
		}
	}
}

// insert adds t, whose free slot the caller has just found.
func (p *Pool) insert(slot *Node, t *term, facts *word.Facts) Node {
	n := Node(len(p.nodes))
	*slot = n
	p.nodes = append(p.nodes, node{term: *t})
	p.facts = append(p.facts, *facts)
	p.derive(n)
	if 2*len(p.nodes) > len(p.slots) {
		p.growIndex()
	}
	return n
}

func (p *Pool) derive(n Node) {
	t := &p.nodes[n]
	if t.width > 64 {
		t.flags |= hasWide
	}
	if t.op.IsFloat() {
		t.flags |= hasFloat
	}
	aux := t.aux
	switch {
	case t.op == Var:
		t.sole, t.vars, aux = n, 1<<(t.aux%64), 0
	case t.op == Read:
		aux = p.tables.entries[t.aux].hash
	case t.op == Const && t.width > 64:
		aux = hashBytes(p.bigs[t.aux].Bytes())
	}
	args := t.args[:ops[t.op].arity]
	for _, arg := range args {
		a := &p.nodes[arg]
		t.flags |= a.flags
		t.vars |= a.vars
		if t.sole == 0 {
			t.sole = a.sole
		} else if a.sole != 0 && a.sole != t.sole {
			t.sole = manyVars
		}
	}
	// A shape must never equal the hash of an expression in several variables.
	header := uint64(t.width)<<16 | uint64(t.op)<<1
	if t.sole == manyVars {
		header |= 1
	}
	t.hash = word.Mix(header*0x9e3779b97f4a7c15, aux)
	for _, arg := range args {
		if t.sole == manyVars {
			t.hash = word.Mix(t.hash, p.Hash(arg))
		} else {
			t.hash = word.Mix(t.hash, p.nodes[arg].hash)
		}
	}
}

func (p *Pool) growIndex() {
	size := 4 * len(p.slots)
	if size <= cap(p.slots) {
		p.slots = p.slots[:size]
		clear(p.slots)
	} else {
		p.slots = make([]Node, size)
	}
	for n := 1; n < len(p.nodes); n++ {
		if t := &p.nodes[n].term; t.op != Var {
			*p.slotOf(t) = Node(n)
		}
	}
}
