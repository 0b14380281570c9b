package wordlevel

import (
	"cmp"
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

// Verdict is what a method found out.
type Verdict uint8

// The verdicts.
const (
	Unknown Verdict = iota
	Sat
	Unsat
)

// keptNodes is how large the tables may stay when the pools have become much smaller.
const keptNodes = 1 << 16

// Engine holds one query, and what queries on one pool share. The zero value is ready for Load.
type Engine struct {
	pool       *expr.Pool
	generation uint64
	largest    int // the size of the largest pool that the tables have served
	oversized  int // generations in a row that needed far less
	atomStore  []atom
	atomsOf    memo[span]
	shapes     *shapeCache

	meter   *work.Meter
	path    []expr.Node
	goal    expr.Node
	current *expr.Assignment
	eval    expr.Evaluator

	goalAtoms span
	joint     []expr.Node // the atoms that are not in any domain, the goal's first
	jointGoal int         // how many of them are the goal's
	refuted   bool        // some domain is empty
	variables memo[variable]
	bytes     []expr.Node // the variables of at most 8 bits that have a state
	changes   []expr.Change

	facts   memo[word.Facts]
	pending []expr.Node
	lanes   lanes
	search  searchState
	walker  expr.Walker
	cone    []expr.Node
	free    []freeByte
	closed  []expr.Node
	probed  memo[uint64]
}

// variable is the state of a variable in one query.
type variable struct {
	domain byteSet // only if it has at most 8 bits
	change int     // where it may be in changes
}

// Load takes up a query and finds the domains of its bytes.
func (e *Engine) Load(pool *expr.Pool, path []expr.Node, goal expr.Node, current *expr.Assignment, meter *work.Meter) {
	if pool != e.pool || pool.Generation() != e.generation {
		e.adopt(pool)
	}
	e.meter, e.path, e.goal, e.current = meter, path, goal, current
	e.eval.Bind(pool, current)
	e.variables.clear()
	e.facts.clear()
	e.joint, e.bytes, e.changes, e.refuted = e.joint[:0], e.bytes[:0], e.changes[:0], false
	e.search = searchState{random: pool.Hash(goal)}

	e.goalAtoms = e.require(goal)
	e.jointGoal = len(e.joint)
	for _, condition := range path {
		if e.refuted {
			break
		}
		e.require(condition)
	}
	meter.Spend(len(path) + 1)
}

func (e *Engine) adopt(pool *expr.Pool) {
	e.largest = max(e.largest, len(e.atomsOf.cells))
	if e.oversized++; e.largest < keptNodes || 4*pool.Len() > e.largest {
		e.oversized = 0
	}
	if e.oversized > 64 {
		*e = Engine{shapes: e.shapes}
	}
	e.pool, e.generation = pool, pool.Generation()
	e.atomStore = e.atomStore[:0]
	e.atomsOf.clear()
	e.lanes.begin(0)
}

// require adds the atoms of a condition to the query.
func (e *Engine) require(condition expr.Node) span {
	atoms := e.atoms(condition)
	for i := atoms.start; i < atoms.end; i++ {
		a := &e.atomStore[i]
		if a.byteVar == 0 {
			e.joint = append(e.joint, a.node)
			continue
		}
		domain := &e.variable(a.byteVar).domain
		if domain.intersect(&a.values); domain.isEmpty() {
			e.refuted = true
		}
	}
	return atoms
}

func (e *Engine) variable(v expr.Node) *variable {
	state := e.variables.get(v)
	if state == nil {
		state = e.variables.put(v)
		state.domain = below(1 << min(e.pool.Width(v), 8))
		if e.isByte(v) {
			e.bytes = append(e.bytes, v)
		}
	}
	return state
}

func (e *Engine) isByte(v expr.Node) bool { return e.pool.Width(v) <= 8 }

// initial returns the value of a variable of at most 64 bits before any change.
func (e *Engine) initial(v expr.Node) uint64 {
	return e.current.Get(e.pool.VarID(v)) & word.Mask(uint(e.pool.Width(v)))
}

// assign changes a variable. The evaluator sees that after the next call of commit.
func (e *Engine) assign(v expr.Node, value uint64) {
	state, id := e.variable(v), e.pool.VarID(v)
	if state.change < len(e.changes) && e.changes[state.change].ID == id {
		e.changes[state.change].Value = value
	} else if value != e.initial(v) {
		state.change = len(e.changes)
		e.changes = append(e.changes, expr.Change{ID: id, Value: value})
	}
}

func (e *Engine) commit() { e.eval.Suppose(e.changes) }

// restart returns to the initial values, but with each byte moved into its domain.
func (e *Engine) restart() {
	e.changes = e.changes[:0]
	for _, v := range e.bytes {
		if value, domain := e.initial(v), &e.variable(v).domain; !domain.has(uint8(value)) {
			e.assign(v, domain.nearest(value))
		}
	}
	e.commit()
}

// spend records work, with that of the evaluator, and reports whether there may be more.
func (e *Engine) spend(units int) bool { return e.meter.Spend(units + 2*e.eval.TakeSteps()) }

// violated returns the first joint atom that does not hold, or zero.
func (e *Engine) violated() expr.Node {
	for _, atom := range e.joint {
		if !e.eval.Holds(atom) {
			return atom
		}
	}
	return 0
}

// verify asks the evaluator about the query as it was given.
func (e *Engine) verify() Verdict {
	defer e.spend(len(e.path))
	if !e.eval.Holds(e.goal) {
		return Unknown
	}
	for _, condition := range e.path {
		if !e.eval.Holds(condition) {
			return Unknown
		}
	}
	return Sat
}

// Try reports whether the changes are a model. If so, they become the result of Model.
func (e *Engine) Try(changes []expr.Change) Verdict {
	e.changes = append(e.changes[:0], changes...)
	e.commit()
	return e.verify()
}

// Model returns, in a new slice and by rising id, what the last Sat changed.
func (e *Engine) Model() []expr.Change {
	model := slices.DeleteFunc(slices.Clone(e.changes), func(c expr.Change) bool {
		v := e.pool.FindVar(c.ID)
		return v == 0 || e.pool.Width(v) <= 64 && c.Value == e.initial(v)
	})
	slices.SortFunc(model, func(a, b expr.Change) int { return cmp.Compare(a.ID, b.ID) })
	return model
}

// Bytes decides the query if a domain is empty, or if moving each byte into its domain is enough.
func (e *Engine) Bytes() Verdict {
	if e.refuted {
		return Unsat
	}
	e.restart()
	return e.verify()
}
