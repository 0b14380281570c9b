package smtlib

import (
	"slices"

	"github.com/colorgo/colorgo/expr"
)

// environment holds what a script has declared, and turns its terms into expressions.
type environment struct {
	pool          *expr.Pool
	functions     map[string]*function
	sorts         map[string]sortAlias
	arrays        arrays
	uninterpreted []*uninterpreted
	variables     uint32
	model         *model // from the last check, while it is valid
	// undo holds, for everything declared, how to forget it when its scope is popped.
	undo   []func()
	limits limits
	// reclaims lets rollBack drop nodes from the pool.
	reclaims bool
	// sortsOnly is set while pool is scratch: see sortOf.
	sortsOnly   bool
	scratch     *expr.Pool
	elaboration elaboration
}

func newEnvironment(pool *expr.Pool) *environment {
	return &environment{pool: pool, functions: make(map[string]*function), sorts: make(map[string]sortAlias)}
}

// function is a declared or defined name. Without a body or parameters it is just its value.
type function struct {
	value      value // of a function with a body, only the sort
	parameters []parameter
	body       *sexp
	// native stands in for the body of a declared function, and of one that a hint has explained.
	native func(args []value) value
	calls  map[string]value
}

type parameter struct {
	name string
	sort sort
}

func (e *environment) define(name *sexp, f *function) {
	if e.functions[name.name()] != nil || name.text == "true" || name.text == "false" {
		name.fail("%v is already declared", name)
	}
	remember(e, &e.functions, name.text, f)
}

// record appends to a slice until the current scope is popped.
func record[T any](e *environment, to *[]T, item T) {
	*to = append(*to, item)
	e.undo = append(e.undo, func() { *to = (*to)[:len(*to)-1] })
}

// remember adds a new key to a map until the current scope is popped.
func remember[K comparable, V any](e *environment, in *map[K]V, key K, item V) {
	if *in == nil {
		*in = make(map[K]V)
	}
	(*in)[key] = item
	e.undo = append(e.undo, func() { delete(*in, key) })
}

// mark is a state to roll back to.
type mark struct{ undo, nodes, bytes int }

func (e *environment) mark() mark { return mark{len(e.undo), e.pool.Len(), e.pool.Bytes()} }

// rollBack forgets what was declared since the mark.
func (e *environment) rollBack(to mark) {
	for _, forget := range slices.Backward(e.undo[to.undo:]) {
		forget()
	}
	clear(e.undo[to.undo:])
	e.undo = e.undo[:to.undo]
	if e.reclaims && e.pool.Bytes()-to.bytes > reclaimedBytes {
		e.pool.Truncate(to.nodes)
	}
}

func (e *environment) fresh(s sort) value {
	if s.isArray() {
		return e.newArray(arrayTerm{sort: s})
	}
	e.variables++
	v := value{sort: s, node: e.pool.Var(e.variables-1, s.element.width())}
	if s.declared != nil && !e.sortsOnly {
		record(e, &s.declared.terms, v.node)
	}
	return v
}

// sortOf checks a term and returns its sort, in time proportional to its text: it expands no
// function, reads no array and simplifies nothing. What :named names is left to be expanded when it is used.
func (e *environment) sortOf(s *sexp, parameters ...parameter) sort {
	if e.scratch == nil {
		e.scratch = expr.NewLiteralPool()
	}
	defer func(pool *expr.Pool, variables uint32) {
		e.scratch.Reset()
		e.pool, e.variables, e.sortsOnly = pool, variables, false
	}(e.pool, e.variables)
	e.pool, e.variables, e.sortsOnly = e.scratch, 0, true
	return e.term(s, parameters...).sort
}
