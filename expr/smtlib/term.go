package smtlib

import (
	"encoding/binary"
	"slices"

	"github.com/colorgo/colorgo/expr"
)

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
	lets     []*sexp // those whose bodies are being elaborated
	call     int     // how many function bodies are being expanded
}

type step struct {
	s  *sexp
	do func(*elaboration, *sexp)
}

// begin returns an empty elaboration, with the last one's stacks.
func (e *environment) begin() *elaboration {
	w := &e.elaboration
	*w = elaboration{environment: e, steps: w.steps[:0], values: w.values[:0]}
	return w
}

// term elaborates s, in which each parameter stands for a fresh variable.
func (e *environment) term(s *sexp, parameters ...parameter) value {
	w := e.begin()
	for _, p := range parameters {
		w.bind(p.name, e.fresh(p.sort))
	}
	w.visit(s)
	return w.finish()
}

// force elaborates a function without parameters.
func (e *environment) force(f *function) value {
	w := e.begin()
	w.callFunction(f, nil)
	return w.finish()
}

func (w *elaboration) finish() value {
	for len(w.steps) > 0 {
		next := w.steps[len(w.steps)-1]
		w.steps = w.steps[:len(w.steps)-1]
		w.tick()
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
	if w.bindings == nil {
		w.bindings = make(map[string][]binding)
	}
	w.bindings[name] = append(w.bindings[name], binding{v, w.call})
}

func (w *elaboration) unbind(name string) {
	w.bindings[name] = w.bindings[name][:len(w.bindings[name])-1]
}

// visit arranges for the value of s to be pushed.
func (w *elaboration) visit(s *sexp) {
	switch head := s.reservedHead(); {
	case s.kind == symbol:
		w.lookup(s)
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
		w.later(s, func(w *elaboration, s *sexp) { s.expect(w.values[len(w.values)-1], w.sort(s.items[2])) })
		w.lookup(s.arguments(2)[0])
	case head == "forall" || head == "exists" || head == "lambda" && w.functions[head] == nil || head == "match":
		s.fail("%s is not supported", head)
	default:
		w.later(s, (*elaboration).apply)
		for i := len(s.items) - 1; i > 0; i-- {
			w.later(s.items[i], (*elaboration).visit)
		}
	}
}

// lookup arranges for the value of a name to be pushed.
func (w *elaboration) lookup(s *sexp) {
	if bound := w.bindings[s.name()]; len(bound) > 0 && bound[len(bound)-1].call == w.call {
		w.values = append(w.values, bound[len(bound)-1].value)
		return
	}
	switch f := w.functions[s.text]; {
	case s.text == "true" || s.text == "false":
		w.values = append(w.values, w.truth(w.pool.Bool(s.text == "true")))
	case f == nil:
		s.fail("unknown constant %v", s)
	case len(f.parameters) > 0:
		s.fail("%v takes %d argument(s)", s, len(f.parameters))
	default:
		w.callFunction(f, nil)
	}
}

func (w *elaboration) enterLet(s *sexp) {
	pairs := s.items[1].items
	for i, v := range w.take(len(pairs)) {
		w.bind(pairs[i].items[0].text, v)
	}
	w.lets = append(w.lets, s)
	w.later(s, (*elaboration).leaveLet)
	w.later(s.items[2], (*elaboration).visit)
}

func (w *elaboration) leaveLet(s *sexp) {
	w.lets = w.lets[:len(w.lets)-1]
	for _, pair := range s.items[1].items {
		w.unbind(pair.items[0].text)
	}
}

func (w *elaboration) annotate(s *sexp) {
	for i := 2; i+1 < len(s.items) && w.call == 0; i++ {
		if s.items[i].kind != literal || s.items[i].text != ":named" {
			continue
		}
		f := &function{value: w.values[len(w.values)-1]}
		if w.sortsOnly {
			f.body = w.withLets(s.items[1])
		}
		w.define(s.items[i+1], f)
	}
}

// withLets returns a term that means by itself what s means here.
func (w *elaboration) withLets(s *sexp) *sexp {
	for _, let := range slices.Backward(w.lets) {
		s = &sexp{items: []*sexp{let.items[0], let.items[1], s}, line: let.line, column: let.column}
	}
	return s
}

func (w *elaboration) apply(s *sexp) {
	args := w.take(len(s.items) - 1)
	f := w.functions[s.head()]
	if f == nil || s.items[0].kind != symbol {
		w.values = append(w.values, w.builtin(s, args))
		return
	}
	s.arguments(len(f.parameters))
	for i, p := range f.parameters {
		s.items[i+1].expect(args[i], p.sort)
	}
	w.callFunction(f, args)
}

// callFunction arranges for the value of f at args to be pushed.
func (w *elaboration) callFunction(f *function, args []value) {
	switch {
	case w.sortsOnly:
		w.values = append(w.values, w.fresh(f.value.sort))
	case f.native != nil:
		w.values = append(w.values, f.native(args))
	case f.body == nil:
		w.values = append(w.values, f.value)
	default:
		w.expand(f, args)
	}
}

func callKey(args []value) string {
	key := make([]byte, 0, 64)
	for _, arg := range args {
		key = binary.LittleEndian.AppendUint32(key, uint32(arg.node))
	}
	return string(key)
}

// expand elaborates the body of f once for each list of arguments, so that nested calls share their work.
func (w *elaboration) expand(f *function, args []value) {
	key := callKey(args)
	if known, ok := f.calls[key]; ok {
		w.values = append(w.values, known)
		return
	}
	if w.call > len(w.functions)+1 {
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
		remember(w.environment, &f.calls, key, w.values[len(w.values)-1])
	})
	w.later(f.body, (*elaboration).visit)
}
