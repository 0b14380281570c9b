package smtlib

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/expr"
)

// elementBits numbers the elements of a declared sort. No script has so many terms.
const elementBits = 32

// declaredSort is a sort from declare-sort.
type declaredSort struct {
	name     *sexp
	terms    []expr.Node // its variables
	compared bool        // some term compares or chooses between its elements
}

// uninterpreted is a declared function with parameters. Each application becomes a
// variable, and lemmas tie together those with equal arguments (Ackermann's reduction).
type uninterpreted struct {
	parameters   []sort
	result       sort
	applications []application
}

type application struct {
	args   []value
	result value
}

func (s *session) declareSort(name, arity *sexp) {
	if arity.numeral() != 0 {
		arity.fail("sorts with parameters are not supported")
	}
	s.addSort(name, sortAlias{declared: &declaredSort{name: name}})
}

func (s *session) declareFunction(name *sexp, parameters []*sexp, result *sexp) {
	u := &uninterpreted{result: s.sort(result)}
	f := &function{value: value{sort: u.result}}
	for _, p := range parameters {
		of := s.sort(p)
		if of.isArray() {
			p.fail("a declared function of an array is not supported")
		}
		u.parameters, f.parameters = append(u.parameters, of), append(f.parameters, parameter{sort: of})
	}
	e := s.environment
	f.native = func(args []value) value {
		key := callKey(args)
		if _, known := f.calls[key]; !known {
			remember(e, &f.calls, key, e.applyUninterpreted(u, args))
		}
		return f.calls[key]
	}
	s.define(name, f)
	record(e, &e.uninterpreted, u)
	record(e, &s.declared, declaration{name: name, function: u})
}

func (e *environment) applyUninterpreted(u *uninterpreted, args []value) value {
	a := application{slices.Clone(args), e.fresh(u.result)}
	record(e, &u.applications, a)
	if e.model != nil {
		e.model.assignApplication(u, a)
	}
	return a.result
}

// noteComparison records that the elements of a sort can be told apart.
func (e *environment) noteComparison(of sort) {
	if d := of.declared; d != nil && !d.compared && !e.sortsOnly {
		d.compared = true
		e.undo = append(e.undo, func() { d.compared = false })
	}
}

// isFree reports whether nothing can make two terms of the sort equal, so that they may all be taken
// as distinct. That spares all lemmas for the states of a model checker.
func (s sort) isFree() bool { return s.declared != nil && !s.declared.compared }

// addCongruence makes each function give equal results for equal arguments.
func (e *environment) addCongruence() {
	isTied := func(of sort) bool { return !of.isFree() }
	for changed := true; changed; {
		changed = false
		for _, u := range e.uninterpreted {
			if e.tick(); u.result.isFree() && slices.ContainsFunc(u.parameters, isTied) {
				e.noteComparison(u.result)
				changed = true
			}
		}
	}
	for _, u := range e.uninterpreted {
		if !slices.ContainsFunc(u.parameters, isTied) {
			continue
		}
		for i, a := range u.applications {
			for _, b := range u.applications[:i] {
				if same := e.sameArguments(a, b); same != e.pool.Bool(false) {
					e.implies(same, e.equal(a.result, b.result))
				}
			}
		}
	}
}

func (e *environment) sameArguments(a, b application) expr.Node {
	same := e.pool.Bool(true)
	for i, x := range a.args {
		if e.tick(); x.sort.isFree() && x.node != b.args[i].node {
			return e.pool.Bool(false)
		}
		same = e.pool.Binary(expr.And, same, e.pool.Binary(expr.Eq, x.node, b.args[i].node))
	}
	return same
}

// table is the value of an uninterpreted function. Where it has no row, the result is zero.
type table struct {
	rows []row
	find map[string]int // by the printed arguments
}

type row struct {
	args   []string
	number *big.Int
	array  arrayValue
}

// separateElements gives each term of a free sort an element of its own.
func (m *model) separateElements(sorts map[string]sortAlias) {
	for _, alias := range sorts {
		if d := alias.declared; d != nil && !d.compared {
			for i, term := range d.terms {
				m.assign(term, big.NewInt(int64(i)))
			}
		}
	}
}

func (m *model) arguments(a application) (printed []string, key string) {
	for _, arg := range a.args {
		printed = append(printed, m.format(arg))
	}
	return printed, strings.Join(printed, " ")
}

func (m *model) tabulate(u *uninterpreted) table {
	t := table{find: make(map[string]int)}
	for _, a := range u.applications {
		args, key := m.arguments(a)
		if _, known := t.find[key]; known {
			continue
		}
		r := row{args: args, array: m.declared[a.result.array]}
		if !u.result.isArray() {
			r.number = m.number(a.result.node)
		}
		t.find[key], t.rows = len(t.rows), append(t.rows, r)
	}
	return t
}

// assignApplication gives a value to an application that is elaborated after the check.
func (m *model) assignApplication(u *uninterpreted, a application) {
	_, key := m.arguments(a)
	t := m.tables[u]
	if i, ok := t.find[key]; ok && u.result.isArray() {
		m.declared[a.result.array] = t.rows[i].array
	} else if ok {
		m.assign(a.result.node, t.rows[i].number)
	}
}

// formatFunction writes what follows the name in a define-fun.
func (m *model) formatFunction(u *uninterpreted) string {
	format := func(r row) string {
		if u.result.isArray() {
			return formatArray(u.result, r.array)
		}
		return u.result.format(r.number)
	}
	var parameters []string
	for i, of := range u.parameters {
		parameters = append(parameters, fmt.Sprintf("(x%d %v)", i, of))
	}
	var out strings.Builder
	fmt.Fprintf(&out, "(%s) %v ", strings.Join(parameters, " "), u.result)
	rows := m.tables[u].rows
	for _, r := range rows {
		condition := fmt.Sprintf("(= x0 %s)", r.args[0])
		for i := 1; i < len(r.args); i++ {
			condition = fmt.Sprintf("(and %s (= x%d %s))", condition, i, r.args[i])
		}
		fmt.Fprintf(&out, "(ite %s %s ", condition, format(r))
	}
	zero := new(big.Int)
	return out.String() + format(row{number: zero, array: arrayValue{elsewhere: zero}}) + strings.Repeat(")", len(rows))
}
