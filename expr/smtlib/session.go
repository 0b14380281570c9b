package smtlib

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/expr"
)

// Result is the answer to a check-sat. The zero value means unknown.
type Result struct {
	Model  *expr.Assignment // not nil if the assertions are satisfiable
	Unsat  bool
	Reason string // why the answer is unknown
}

// Checker decides whether the assertions can hold together. An error ends the session.
type Checker func(pool *expr.Pool, assertions []expr.Node) (Result, error)

// Run executes the commands of in until exit or the end of the input, and writes each response to
// out as soon as it is known. A faulty command gets an error response and the session goes on,
// but while an assertion is missing for that reason, sat is answered as unknown.
//
// Run returns the first such fault as an [*Error], unless something worse ended the session.
func Run(in io.Reader, out io.Writer, check Checker) error {
	s := &session{environment: newEnvironment(expr.NewPool()), out: out, check: check}
	var first error
	for scanner := newScanner(in); !s.exited && s.broken == nil; {
		command, err := scanner.next()
		if err == nil {
			err = s.attempt(command)
		}
		if _, isFault := errors.AsType[*Error](err); isFault {
			s.respond(`(error "%s")`, strings.ReplaceAll(err.Error(), `"`, `""`))
			first = cmp.Or(first, err)
		} else if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return cmp.Or(s.broken, first)
}

type session struct {
	*environment
	out   io.Writer
	check Checker

	assertions []expr.Node
	dropped    []*sexp // assertions that could not be read
	declared   []declaration
	scopes     []scope

	printSuccess bool
	reason       string
	responded    bool
	exited       bool
	broken       error
}

type declaration struct {
	name  string
	value value
}

// scope is one push, of any number of levels.
type scope struct{ undoMark, levels int }

func (s *session) respond(format string, args ...any) {
	s.responded = true
	if _, err := fmt.Fprintf(s.out, format+"\n", args...); err != nil {
		s.broken = err
	}
}

// attempt executes a command, which has no effect if it fails.
func (s *session) attempt(command *sexp) error {
	mark := len(s.undo)
	s.responded = false
	err := catch(func() { s.execute(command) })
	if err == nil {
		if s.printSuccess && !s.responded {
			s.respond("success")
		}
		return nil
	}
	s.rollBack(mark)
	if command.head() == "assert" {
		record(s.environment, &s.dropped, command)
	}
	return err
}

func (s *session) execute(c *sexp) {
	switch name := c.head(); name {
	case "set-logic":
		c.arguments(1) // any logic will do: it is each unsupported construct that is refused
	case "set-info":
	case "set-option":
		s.setOption(c.arguments(2)[0], c.items[2])
	case "get-info":
		s.getInfo(c.arguments(1)[0])
	case "echo":
		s.respond("%v", c.arguments(1)[0])
	case "exit":
		s.exited = true
	case "check-sat":
		s.checkSat(c.arguments(0))
	case "check-sat-assuming":
		s.checkSat(c.arguments(1)[0].list())
	case "get-model":
		s.getModel(c)
	case "get-value":
		s.getValue(c)
	default:
		s.model = nil
		s.change(c)
	}
}

// change executes the commands that change what is declared or asserted.
func (s *session) change(c *sexp) {
	switch name := c.head(); name {
	case "assert":
		record(s.environment, &s.assertions, s.condition(c.arguments(1)[0]))
	case "declare-const":
		s.declare(c.arguments(2)[0], c.items[2])
	case "declare-fun":
		if len(c.arguments(3)[1].list()) > 0 {
			c.items[2].fail("uninterpreted functions are not supported")
		}
		s.declare(c.items[1], c.items[3])
	case "define-const":
		s.defineFun(c.arguments(3)[0], nil, c.items[2], c.items[3])
	case "define-fun":
		s.defineFun(c.arguments(4)[0], c.items[2].list(), c.items[3], c.items[4])
	case "define-sort":
		s.defineSort(c.arguments(3)[0], c.items[2].list(), c.items[3])
	case "push":
		s.scopes = append(s.scopes, scope{len(s.undo), levels(c)})
	case "pop":
		s.pop(c)
	case "reset", "reset-assertions":
		s.pool.Reset()
		*s = session{environment: newEnvironment(s.pool), out: s.out, check: s.check, printSuccess: s.printSuccess}
	case "":
		c.fail("expected a command")
	default:
		c.fail("command %s is not supported", name)
	}
}

func (s *session) declare(name, of *sexp) {
	v := s.fresh(s.sort(of))
	s.define(name, &function{value: v})
	record(s.environment, &s.declared, declaration{name.text, v})
}

func (e *environment) defineFun(name *sexp, parameters []*sexp, result, body *sexp) {
	f := &function{body: body}
	for _, p := range parameters {
		name, of := p.pair()
		f.parameters = append(f.parameters, parameter{name, e.sort(of)})
	}
	mark := len(e.undo)
	f.value = e.term(body, f.parameters...)
	body.expect(f.value, e.sort(result))
	if len(parameters) > 0 {
		e.rollBack(mark) // the body was elaborated only to check it
		f.calls = make(map[string]value)
	}
	e.define(name, f)
}

func (s *session) defineSort(name *sexp, parameters []*sexp, body *sexp) {
	if _, exists := s.sorts[name.name()]; exists {
		name.fail("sort %v is already defined", name)
	}
	alias := sortAlias{body: body}
	for _, p := range parameters {
		alias.parameters = append(alias.parameters, p.name())
	}
	s.sorts[name.text] = alias
	s.undo = append(s.undo, func() { delete(s.sorts, name.text) })
}

func levels(c *sexp) int {
	if len(c.items) == 1 {
		return 1
	}
	return c.arguments(1)[0].numeral()
}

func (s *session) pop(c *sexp) {
	count, open := levels(c), 0
	for _, scope := range s.scopes {
		open += scope.levels
	}
	if count > open {
		c.fail("cannot pop %d level(s): %d pushed", count, open)
	}
	for count > 0 {
		top := &s.scopes[len(s.scopes)-1]
		s.rollBack(top.undoMark)
		popped := min(count, top.levels)
		count, top.levels = count-popped, top.levels-popped
		if top.levels == 0 {
			s.scopes = s.scopes[:len(s.scopes)-1]
		}
	}
}

func (s *session) setOption(option, setting *sexp) {
	switch option.text {
	case ":print-success":
		s.printSuccess = setting.text == "true"
	case ":produce-models", ":incremental", ":random-seed", ":verbosity", ":diagnostic-output-channel":
	default:
		s.respond("unsupported")
	}
}

func (s *session) getInfo(flag *sexp) {
	switch flag.text {
	case ":name":
		s.respond(`(:name "colorgo")`)
	case ":error-behavior":
		s.respond("(:error-behavior continued-execution)")
	case ":reason-unknown":
		s.respond(`(:reason-unknown "%s")`, strings.ReplaceAll(s.reason, `"`, `""`))
	default:
		s.respond("unsupported")
	}
}

func (s *session) checkSat(assumptions []*sexp) {
	s.model = nil
	defer s.rollBack(len(s.undo))
	conditions := slices.Clone(s.assertions)
	for _, a := range assumptions {
		conditions = append(conditions, s.condition(a))
	}
	others := s.instantiate()
	result, err := s.check(s.pool, slices.Concat(s.arrays.lemmas, conditions))
	s.reason = result.Reason
	switch {
	case err != nil:
		s.broken = err
	case result.Unsat:
		s.respond("unsat")
	case result.Model == nil:
		s.respond("unknown")
	case len(s.dropped) > 0:
		s.reason = fmt.Sprintf("the assertion on line %d could not be read", s.dropped[0].line)
		s.respond("unknown")
	default:
		s.model = newModel(s.pool, result.Model, s.declared, others)
		s.respond("sat")
	}
}

func (s *session) needModel(c *sexp) {
	if s.model == nil {
		c.fail("there is no model: %s must follow a check that answered sat", c.head())
	}
}

func (s *session) getModel(c *sexp) {
	s.needModel(c)
	var out strings.Builder
	for _, d := range s.declared {
		fmt.Fprintf(&out, "  (define-fun %s () %v %s)\n", quote(d.name), d.value.sort, s.model.format(d.value))
	}
	s.respond("(\n%s)", out.String())
}

func (s *session) getValue(c *sexp) {
	s.needModel(c)
	defer s.rollBack(len(s.undo))
	var pairs []string
	for _, term := range c.arguments(1)[0].list() {
		pairs = append(pairs, fmt.Sprintf("(%v %s)", term, s.model.format(s.term(term))))
	}
	s.respond("(%s)", strings.Join(pairs, "\n "))
}
