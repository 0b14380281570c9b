package smtlib

import (
	"slices"

	"github.com/colorgo/colorgo/expr"
)

// arrayTerm is a store, a choice, a constant array or, with none of their fields, a declared one.
type arrayTerm struct {
	sort           sort
	index, element expr.Node // a store of element at index, into under; only element for a constant array
	condition      expr.Node // a choice between under and otherwise
	under          *array
	otherwise      *array
}

type array struct {
	arrayTerm
	serial  expr.Node
	reads   map[expr.Node]expr.Node // by index
	indexes []expr.Node             // of a declared array's reads, in order
}

// arrays holds what must be added to the assertions once arrays are replaced by their reads.
type arrays struct {
	count      expr.Node
	built      map[arrayTerm]*array // so that equal terms are one array, and share their reads and calls
	compared   map[[2]*array]expr.Node
	lemmas     []expr.Node
	equalities []arrayEquality
	indexes    []sortedIndex // of every read and store
	constants  bool          // some constant array has been built
}

type arrayEquality struct {
	holds expr.Node
	a, b  *array
}

type sortedIndex struct {
	sort scalar
	node expr.Node
}

func (e *environment) newArray(t arrayTerm) value {
	a := e.arrays.built[t]
	if a == nil || e.sortsOnly {
		e.arrays.count++
		a = &array{arrayTerm: t, serial: e.arrays.count}
		if isDeclared := t == (arrayTerm{sort: t.sort}); !isDeclared && !e.sortsOnly {
			remember(e, &e.arrays.built, t, a)
		}
	}
	return value{sort: t.sort, node: a.serial, array: a}
}

func (e *environment) constantArray(s *sexp, of sort, args []value) value {
	if !of.isArray() || len(args) != 1 {
		s.fail("a constant array takes an array sort and one element")
	}
	s.items[1].expect(args[0], sort{element: of.element})
	e.arrays.constants = e.arrays.constants || !e.sortsOnly
	return e.newArray(arrayTerm{sort: of, element: args[0].node})
}

// access elaborates select and store.
func (e *environment) access(s *sexp, args []value) value {
	a := args[0]
	if !a.sort.isArray() {
		s.items[1].fail("expected an array, not %v", a.sort)
	}
	if s.head() == "select" {
		s.arguments(2)
	} else {
		s.arguments(3)[2].expect(args[2], sort{element: a.sort.element})
	}
	s.items[2].expect(args[1], sort{element: a.sort.index})
	if e.sortsOnly && s.head() == "select" {
		return e.fresh(sort{element: a.sort.element})
	} else if e.sortsOnly {
		return a
	}
	index := args[1].node
	record(e, &e.arrays.indexes, sortedIndex{a.sort.index, index})
	if s.head() == "select" {
		return value{sort: sort{element: a.sort.element}, node: e.read(a.array, index)}
	}
	return e.newArray(arrayTerm{sort: a.sort, under: a.array, index: index, element: args[2].node})
}

// read returns the element of root at index.
func (e *environment) read(root *array, index expr.Node) expr.Node {
	for stack := []*array{root}; root.reads[index] == 0; {
		e.tick()
		a := stack[len(stack)-1]
		element, needed := e.readOne(a, index)
		if needed != nil {
			stack = append(stack, needed)
			continue
		}
		stack = stack[:len(stack)-1]
		remember(e, &a.reads, index, element)
	}
	return root.reads[index]
}

// readOne returns the element of a at index, or an array that must be read there first.
func (e *environment) readOne(a *array, index expr.Node) (element expr.Node, needed *array) {
	p := e.pool
	for a.index != 0 && p.Binary(expr.Eq, a.index, index) == p.Bool(false) {
		e.tick()
		if a = a.under; a.index == 0 && a.reads[index] == 0 {
			return 0, a
		}
	}
	switch {
	case a.reads[index] != 0:
		return a.reads[index], nil
	case a.index == index || a.under == nil && a.element != 0:
		return a.element, nil
	case a.under == nil:
		return e.readDeclared(a, index), nil
	case a.under.reads[index] == 0:
		return 0, a.under
	case a.index != 0:
		return p.Ite(p.Binary(expr.Eq, a.index, index), a.element, a.under.reads[index]), nil
	case a.otherwise.reads[index] == 0:
		return 0, a.otherwise
	}
	return p.Ite(a.condition, a.under.reads[index], a.otherwise.reads[index]), nil
}

// readDeclared makes a variable for a new read, which equals any earlier read at an equal index.
func (e *environment) readDeclared(a *array, index expr.Node) expr.Node {
	p, element := e.pool, e.fresh(sort{element: a.sort.element}).node
	for _, earlier := range a.indexes {
		if e.tick(); p.Op(index) != expr.Const || p.Op(earlier) != expr.Const {
			e.implies(p.Binary(expr.Eq, index, earlier), p.Binary(expr.Eq, element, a.reads[earlier]))
		}
	}
	record(e, &a.indexes, index)
	if e.model != nil {
		e.model.assignRead(element, a, index)
	}
	return element
}

func (e *environment) implies(premise, conclusion expr.Node) {
	e.tick()
	if lemma := e.pool.Binary(expr.Or, e.pool.Not(premise), conclusion); lemma != e.pool.Bool(true) {
		record(e, &e.arrays.lemmas, lemma)
	}
}

// arraysEqual returns a variable that is false only if a and b differ at a witness index.
// That it is true only if they agree everywhere is left to instantiate.
func (e *environment) arraysEqual(a, b *array) expr.Node {
	if a == b || e.sortsOnly {
		return e.pool.Bool(true)
	}
	if holds := e.arrays.compared[[2]*array{a, b}]; holds != 0 {
		return holds
	}
	holds, witness := e.fresh(sort{element: boolean}).node, e.fresh(sort{element: a.sort.index}).node
	record(e, &e.arrays.indexes, sortedIndex{a.sort.index, witness})
	remember(e, &e.arrays.compared, [2]*array{a, b}, holds)
	record(e, &e.arrays.equalities, arrayEquality{holds, a, b})
	e.implies(e.pool.Binary(expr.Eq, e.read(a, witness), e.read(b, witness)), holds)
	if e.model != nil {
		e.model.assignEquality(holds, a, b)
	}
	return holds
}

// instantiate makes equal arrays agree at every index that matters. It returns,
// by sort, the index that stands for all those which the script never names.
func (e *environment) instantiate() (others map[scalar]expr.Node) {
	others = make(map[scalar]expr.Node)
	indexes := make(map[scalar][]expr.Node)
	for _, equality := range e.arrays.equalities {
		of := equality.a.sort.index
		if indexes[of] == nil {
			indexes[of], others[of] = e.relevantIndexes(of)
		}
		for _, index := range indexes[of] {
			e.implies(equality.holds, e.pool.Binary(expr.Eq, e.read(equality.a, index), e.read(equality.b, index)))
		}
	}
	return others
}

// relevantIndexes returns the indexes in use. Declared arrays can all be zero elsewhere, but
// a constant array cannot, so with those there is one more index that differs from the rest.
func (e *environment) relevantIndexes(of scalar) (indexes []expr.Node, other expr.Node) {
	p := e.pool
	for _, index := range e.arrays.indexes {
		if index.sort == of {
			indexes = append(indexes, index.node)
		}
	}
	slices.Sort(indexes)
	indexes = slices.Compact(indexes)
	if !e.arrays.constants {
		return indexes, 0
	}
	if width := of.width(); width < 31 && 1<<width <= len(indexes) {
		for i := range uint64(1) << width {
			indexes = append(indexes, p.Const(i, width))
		}
		return indexes, 0
	}
	other = e.fresh(sort{element: of}).node
	for _, index := range indexes {
		e.implies(p.Binary(expr.Eq, index, other), p.Bool(false))
	}
	return append(indexes, other), other
}
