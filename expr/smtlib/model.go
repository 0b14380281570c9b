package smtlib

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/expr"
)

// model is the result of a satisfiable check.
type model struct {
	pool     *expr.Pool
	tick     func()
	values   *expr.Assignment
	eval     expr.Evaluator
	declared map[*array]arrayValue
	tables   map[*uninterpreted]table
}

// arrayValue holds elements by index, both as they are printed.
type arrayValue struct {
	elements  map[string]*big.Int
	elsewhere *big.Int
}

func (v arrayValue) at(index string) *big.Int {
	if element, ok := v.elements[index]; ok {
		return element
	}
	return v.elsewhere
}

// newModel fixes the value of each declared array and function from the reads and applications that the check knew.
func newModel(e *environment, values *expr.Assignment, declared []declaration, others map[scalar]expr.Node) *model {
	m := &model{pool: e.pool, tick: e.tick, values: values, declared: make(map[*array]arrayValue), tables: make(map[*uninterpreted]table)}
	m.separateElements(e.sorts)
	for _, d := range declared {
		if m.fixArray(d.value.array, others); d.function == nil {
			continue
		}
		for _, a := range d.function.applications {
			m.fixArray(a.result.array, others)
		}
		m.tables[d.function] = m.tabulate(d.function)
	}
	return m
}

// fixArray does nothing for nil.
func (m *model) fixArray(a *array, others map[scalar]expr.Node) {
	if a == nil {
		return
	}
	v := arrayValue{make(map[string]*big.Int), new(big.Int)}
	for _, index := range a.indexes {
		v.elements[a.sort.index.format(m.number(index))] = m.number(a.reads[index])
	}
	if element := a.reads[others[a.sort.index]]; element != 0 {
		v.elsewhere = m.number(element)
	}
	m.declared[a] = v
}

func (m *model) number(n expr.Node) *big.Int {
	m.tick()
	m.eval.Bind(m.pool, m.values)
	return m.eval.Big(n)
}

// The methods below give values to the variables of terms that are elaborated after the check.

func (m *model) assignRead(element expr.Node, a *array, index expr.Node) {
	m.assign(element, m.array(a).at(a.sort.index.format(m.number(index))))
}

func (m *model) assignEquality(holds expr.Node, a, b *array) {
	x, y := m.array(a), m.array(b)
	indexes := maps.Clone(x.elements)
	maps.Copy(indexes, y.elements)
	width := a.sort.index.width()
	equal := x.elsewhere.Cmp(y.elsewhere) == 0 || width < 31 && len(indexes) == 1<<width
	for index := range indexes {
		equal = equal && x.at(index).Cmp(y.at(index)) == 0
	}
	if equal {
		m.assign(holds, big.NewInt(1))
	}
}

func (m *model) assign(variable expr.Node, value *big.Int) {
	m.values.Apply(expr.BigChange(m.pool.VarID(variable), value))
}

func (m *model) array(a *array) arrayValue {
	v := arrayValue{make(map[string]*big.Int), new(big.Int)}
	keep := func(index string, element *big.Int) {
		if v.elements[index] == nil {
			v.elements[index] = element
		}
	}
	for a.under != nil {
		switch {
		case a.index != 0:
			keep(a.sort.index.format(m.number(a.index)), m.number(a.element))
			a = a.under
		case m.number(a.condition).Sign() != 0:
			a = a.under
		default:
			a = a.otherwise
		}
	}
	if a.element != 0 {
		v.elsewhere = m.number(a.element)
	} else if base, ok := m.declared[a]; ok {
		v.elsewhere = base.elsewhere
		for index, element := range base.elements {
			keep(index, element)
		}
	}
	return v
}

func (m *model) format(v value) string {
	if v.sort.isArray() {
		return formatArray(v.sort, m.array(v.array))
	}
	return v.sort.format(m.number(v.node))
}

func formatArray(of sort, a arrayValue) string {
	indexes := slices.DeleteFunc(slices.Sorted(maps.Keys(a.elements)), func(i string) bool { return a.elements[i].Cmp(a.elsewhere) == 0 })
	var out strings.Builder
	fmt.Fprintf(&out, "%s((as const %v) %s)", strings.Repeat("(store ", len(indexes)), of, of.element.format(a.elsewhere))
	for _, index := range indexes {
		fmt.Fprintf(&out, " %s %s)", index, of.element.format(a.elements[index]))
	}
	return out.String()
}
