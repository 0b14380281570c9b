package smtlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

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

// TimedChecker is a [Checker] that answers unknown when ctx ends. The nodes are valid until it returns.
type TimedChecker func(ctx context.Context, pool *expr.Pool, assertions []expr.Node) (Result, error)

// Run executes the commands of in until exit or the end of the input, and writes each response to
// out as soon as it is known. A faulty command gets an error response and the session goes on,
// but while an assertion is missing for that reason, sat is answered as unknown.
//
// Run returns the first such fault as an [*Error], unless something worse ended the session.
func Run(in io.Reader, out io.Writer, check Checker) error {
	s := &session{environment: newEnvironment(expr.NewPool()), out: out, clock: new(clock)}
	s.check = func(_ context.Context, pool *expr.Pool, assertions []expr.Node) (Result, error) {
		return check(pool, assertions)
	}
	return s.run(in)
}

// RunTimed is like [Run], but bounds the memory of terms and, unless timeout is zero, the time of each check.
// That time covers the commands since the last check, but not the wait for them. A check that meets a bound
// is unknown, and nothing is lost: a term that took too long is expanded again when a check needs it.
func RunTimed(in io.Reader, out io.Writer, timeout time.Duration, check TimedChecker) error {
	s := &session{environment: newEnvironment(expr.NewPool()), out: out, check: check, clock: newClock(timeout)}
	s.limits.bytes, s.reclaims = maxBytes, true
	return s.run(untimedReader{in, s.clock})
}

func (s *session) run(in io.Reader) error {
	var first error
	for scanner := newScanner(decode(in)); !s.exited && s.broken == nil; {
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
	check TimedChecker
	clock *clock

	assertions []expr.Node
	postponed  []*function // assertions that are left for a check to expand
	expanded   int         // how many of those are in assertions
	dropped    []*sexp     // assertions that could not be read
	declared   []declaration
	scopes     []scope

	printSuccess bool
	reason       string
	overrun      overrun // what kept the last check from its checker
	responded    bool
	exited       bool
	broken       error
}

type declaration struct {
	name     *sexp
	value    value
	function *uninterpreted // in place of a value
}

// scope is one push, of any number of levels.
type scope struct {
	start  mark
	levels int
}

func (s *session) respond(format string, args ...any) {
	defer s.clock.skip(time.Now())
	s.responded = true
	if _, err := fmt.Fprintf(s.out, format+"\n", args...); err != nil {
		s.broken = err
	}
}

// attempt executes a command, which has no effect if it fails.
func (s *session) attempt(command *sexp) error {
	start, model := s.mark(), s.model
	s.responded = false
	err := catch(func() { s.execute(command) })
	if err == nil {
		if s.printSuccess && !s.responded {
			s.respond("success")
		}
		return nil
	}
	s.rollBack(start)
	s.model = model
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
		s.change(c)
	}
}

// change executes the commands that change what is declared or asserted. A new name leaves the model valid.
func (s *session) change(c *sexp) {
	switch c.head() {
	case "assert":
		s.model = nil
		s.assert(c.arguments(1)[0])
	case "declare-const":
		s.declare(c.arguments(2)[0], c.items[2])
	case "declare-fun":
		if parameters := c.arguments(3)[1].list(); len(parameters) > 0 {
			s.declareFunction(c.items[1], parameters, c.items[3])
		} else {
			s.declare(c.items[1], c.items[3])
		}
	case "declare-sort":
		s.declareSort(c.arguments(2)[0], c.items[2])
	case "define-const":
		s.defineFun(c.arguments(3)[0], nil, c.items[2], c.items[3])
	case "define-fun":
		s.defineFun(c.arguments(4)[0], c.items[2].list(), c.items[3], c.items[4])
	case "define-sort":
		s.defineSort(c.arguments(3)[0], c.items[2].list(), c.items[3])
	case "push":
		count := levels(c)
		s.model = nil
		_ = s.catchUp() // now, or each pop would undo it; the next check tells of an overrun
		s.scopes = append(s.scopes, scope{s.mark(), count})
	case "pop":
		s.model = nil
		s.pop(c)
	case "reset", "reset-assertions":
		s.pool.Reset()
		empty := newEnvironment(s.pool)
		empty.limits, empty.reclaims = s.limits, s.reclaims
		*s = session{environment: empty, out: s.out, check: s.check, clock: s.clock, printSuccess: s.printSuccess}
	case "":
		c.fail("expected a command")
	default:
		c.fail("command %v is not supported", c.items[0])
	}
}

func (s *session) declare(name, of *sexp) {
	v := s.fresh(s.sort(of))
	s.define(name, &function{value: v})
	record(s.environment, &s.declared, declaration{name: name, value: v})
}

// elaborate returns a term as a function without parameters. If that takes more time or memory
// than it may have ahead of a check, the function has a body, which is expanded when it is needed.
func (s *session) elaborate(term *sexp, want sort) *function {
	f := new(function)
	if s.within(s.clock.after(s.clock.ahead), func() { f.value = s.term(term) }) != "" {
		f.value.sort, f.body = s.sortOf(term), term
	}
	term.expect(f.value, want)
	return f
}

func (s *session) assert(term *sexp) {
	if f := s.elaborate(term, sort{element: boolean}); f.body != nil {
		record(s.environment, &s.postponed, f)
	} else {
		record(s.environment, &s.assertions, f.value.node)
	}
}

func (s *session) defineFun(name *sexp, parameters []*sexp, result, body *sexp) {
	if len(parameters) == 0 {
		s.define(name, s.elaborate(body, s.sort(result)))
		return
	}
	f := &function{value: value{sort: s.sort(result)}, body: body}
	for _, p := range parameters {
		name, of := p.pair()
		f.parameters = append(f.parameters, parameter{name, s.sort(of)})
	}
	start := s.mark()
	body.expect(value{sort: s.sortOf(body, f.parameters...)}, f.value.sort)
	s.rollBack(start) // forgets what :named has named
	s.define(name, f)
}

func (s *session) defineSort(name *sexp, parameters []*sexp, body *sexp) {
	alias := sortAlias{body: body}
	for _, p := range parameters {
		alias.parameters = append(alias.parameters, p.name())
	}
	s.addSort(name, alias)
}

func (s *session) addSort(name *sexp, alias sortAlias) {
	if _, exists := s.sorts[name.name()]; exists {
		name.fail("sort %v is already defined", name)
	}
	remember(s.environment, &s.sorts, name.text, alias)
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
		s.rollBack(top.start)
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
