package smtlib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/expr"
)

// environment holds what a script has declared, and turns its terms into expressions.
type environment struct {
	pool      *expr.Pool
	functions map[string]*function
	sorts     map[string]sortAlias
	arrays    arrays
	variables uint32
	model     *model // from the last check, while it is valid
	// undo holds, for everything declared, how to forget it when its scope is popped.
	undo []func()
}

func newEnvironment(pool *expr.Pool) *environment {
	return &environment{pool: pool, functions: make(map[string]*function), sorts: make(map[string]sortAlias)}
}

// function is a declared or defined name. Without parameters it is just its value.
type function struct {
	value      value
	parameters []parameter
	body       *sexp
	// native stands in for the body when a hint has said what it computes.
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
	e.functions[name.text] = f
	e.undo = append(e.undo, func() { delete(e.functions, name.text) })
}

// rollBack forgets what was declared since undo had the given length.
func (e *environment) rollBack(mark int) {
	for _, forget := range slices.Backward(e.undo[mark:]) {
		forget()
	}
	clear(e.undo[mark:])
	e.undo = e.undo[:mark]
}

func (e *environment) fresh(s sort) value {
	if s.isArray() {
		return e.newArray(array{sort: s})
	}
	e.variables++
	return value{sort: s, node: e.pool.Var(e.variables-1, s.element.width())}
}

// binding is a name from let or a parameter. It is visible only in the call that made it.
type binding struct {
	value value
	call  int
}

// elaboration is the work on one term. It keeps its own stacks, since terms can be very deep.
type elaboration struct {
	*environment
	steps    []step
	values   []value
	bindings map[string][]binding
	call     int // how many function bodies are being expanded
}

type step struct {
	s  *sexp
	do func(*elaboration, *sexp)
}

// term elaborates s, in which each parameter stands for a fresh variable.
func (e *environment) term(s *sexp, parameters ...parameter) value {
	w := &elaboration{environment: e, bindings: make(map[string][]binding)}
	for _, p := range parameters {
		w.bind(p.name, e.fresh(p.sort))
	}
	for w.visit(s); len(w.steps) > 0; {
		next := w.steps[len(w.steps)-1]
		w.steps = w.steps[:len(w.steps)-1]
		next.do(w, next.s)
	}
	return w.values[0]
}

func (e *environment) condition(s *sexp) expr.Node {
	v := e.term(s)
	s.expect(v, sort{element: boolean})
	return v.node
}

func (s *sexp) expect(v value, want sort) {
	if v.sort != want {
		s.fail("expected %v, not %v", want, v.sort)
	}
}

// later schedules a step. The one scheduled last runs first.
func (w *elaboration) later(s *sexp, do func(*elaboration, *sexp)) {
	w.steps = append(w.steps, step{s, do})
}

// take removes the last count values. They are valid until the next is pushed.
func (w *elaboration) take(count int) []value {
	rest := len(w.values) - count
	taken := w.values[rest:]
	w.values = w.values[:rest]
	return taken
}

func (w *elaboration) bind(name string, v value) {
	w.bindings[name] = append(w.bindings[name], binding{v, w.call})
}

func (w *elaboration) unbind(name string) {
	w.bindings[name] = w.bindings[name][:len(w.bindings[name])-1]
}

// visit arranges for the value of s to be pushed.
func (w *elaboration) visit(s *sexp) {
	switch head := s.head(); {
	case s.kind == symbol:
		w.values = append(w.values, w.lookup(s))
	case s.kind == literal || head == "_":
		w.values = append(w.values, w.vector(w.pool.BigConst(s.constant())))
	case len(s.items) < 2:
		s.fail("expected a function and its arguments")
	case head == "let":
		w.later(s, (*elaboration).enterLet)
		pairs := s.arguments(2)[0].list()
		for i := range pairs {
			_, bound := pairs[len(pairs)-1-i].pair()
			w.later(bound, (*elaboration).visit)
		}
	case head == "!":
		w.later(s, (*elaboration).annotate)
		w.later(s.items[1], (*elaboration).visit)
	case head == "as":
		w.values = append(w.values, w.lookup(s.arguments(2)[0]))
		s.expect(w.values[len(w.values)-1], w.sort(s.items[2]))
	case head == "forall" || head == "exists" || head == "lambda" || head == "match":
		s.fail("%s is not supported", head)
	default:
		w.later(s, (*elaboration).apply)
		for i := len(s.items) - 1; i > 0; i-- {
			w.later(s.items[i], (*elaboration).visit)
		}
	}
}

func (w *elaboration) lookup(s *sexp) value {
	if bound := w.bindings[s.name()]; len(bound) > 0 && bound[len(bound)-1].call == w.call {
		return bound[len(bound)-1].value
	}
	if s.text == "true" || s.text == "false" {
		return w.truth(w.pool.Bool(s.text == "true"))
	}
	f := w.functions[s.text]
	if f == nil {
		s.fail("unknown constant %v", s)
	}
	if len(f.parameters) > 0 {
		s.fail("%v takes %d argument(s)", s, len(f.parameters))
	}
	return f.value
}

func (w *elaboration) enterLet(s *sexp) {
	pairs := s.items[1].items
	for i, v := range w.take(len(pairs)) {
		w.bind(pairs[i].items[0].text, v)
	}
	w.later(s, (*elaboration).leaveLet)
	w.later(s.items[2], (*elaboration).visit)
}

func (w *elaboration) leaveLet(s *sexp) {
	for _, pair := range s.items[1].items {
		w.unbind(pair.items[0].text)
	}
}

func (w *elaboration) annotate(s *sexp) {
	for i := 2; i+1 < len(s.items) && w.call == 0; i++ {
		if s.items[i].kind == literal && s.items[i].text == ":named" {
			w.define(s.items[i+1], &function{value: w.values[len(w.values)-1]})
		}
	}
}

func (w *elaboration) apply(s *sexp) {
	args := w.take(len(s.items) - 1)
	f := w.functions[s.head()]
	if f == nil || s.items[0].kind != symbol {
		w.values = append(w.values, w.builtin(s, args))
		return
	}
	s.arguments(len(f.parameters))
	var key strings.Builder
	for i, p := range f.parameters {
		s.items[i+1].expect(args[i], p.sort)
		fmt.Fprint(&key, args[i].node, " ")
	}
	if f.native != nil {
		w.values = append(w.values, f.native(args))
	} else if known, ok := f.calls[key.String()]; ok {
		w.values = append(w.values, known)
	} else {
		w.expand(f, args, key.String())
	}
}

// expand elaborates the body of f, and remembers the result so that nested calls stay linear.
func (w *elaboration) expand(f *function, args []value, key string) {
	if w.call > len(w.functions) {
		f.body.fail("recursive functions are not supported")
	}
	w.call++
	for i, p := range f.parameters {
		w.bind(p.name, args[i])
	}
	w.later(nil, func(w *elaboration, _ *sexp) {
		for _, p := range f.parameters {
			w.unbind(p.name)
		}
		w.call--
		f.calls[key] = w.values[len(w.values)-1]
		w.undo = append(w.undo, func() { delete(f.calls, key) })
	})
	w.later(f.body, (*elaboration).visit)
}
