package smtlib

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/colorgo/colorgo/expr"
)

// scalar is the width of a bit-vector sort, or boolean.
type scalar int

const boolean scalar = -1

func (s scalar) width() int { return max(1, int(s)) }

func (s scalar) String() string {
	if s == boolean {
		return "Bool"
	}
	return fmt.Sprintf("(_ BitVec %d)", int(s))
}

// format writes a value of this sort.
func (s scalar) format(value *big.Int) string {
	switch {
	case s == boolean:
		return strconv.FormatBool(value.Sign() != 0)
	case s%4 == 0:
		return "#x" + padded(value.Text(16), int(s)/4)
	}
	return "#b" + padded(value.Text(2), int(s))
}

func padded(digits string, length int) string {
	return strings.Repeat("0", length-len(digits)) + digits
}

// sort is a scalar, or with an index an array of them.
type sort struct{ index, element scalar }

func (s sort) isArray() bool { return s.index != 0 }

func (s sort) String() string {
	if s.isArray() {
		return fmt.Sprintf("(Array %v %v)", s.index, s.element)
	}
	return s.element.String()
}

// value is an elaborated term.
type value struct {
	sort  sort
	node  expr.Node // for an array, only a serial number
	array *array
}

func (e *environment) truth(n expr.Node) value { return value{sort: sort{element: boolean}, node: n} }

func (e *environment) vector(n expr.Node) value {
	return value{sort: sort{element: scalar(e.pool.Width(n))}, node: n}
}

// sortAlias is a sort from define-sort.
type sortAlias struct {
	parameters []string
	body       *sexp
}

const maxSortDepth = 100

func (e *environment) sort(s *sexp) sort { return e.sortWithin(s, nil, 0) }

func (e *environment) sortWithin(s *sexp, parameters map[string]sort, depth int) sort {
	name, args := s.text, []*sexp(nil)
	if s.kind == list && len(s.items) > 0 {
		name, args = s.head(), s.items[1:]
	}
	if known, ok := parameters[name]; ok && args == nil {
		return known
	}
	alias, isAlias := e.sorts[name]
	switch {
	case depth > maxSortDepth:
		s.fail("sorts are nested too deeply")
	case name == "Bool" && args == nil:
		return sort{element: boolean}
	case name == "_" && len(args) == 2 && args[0].text == "BitVec":
		return sort{element: scalar(args[1].width())}
	case name == "Array" && len(args) == 2:
		index, element := e.sortWithin(args[0], parameters, depth+1), e.sortWithin(args[1], parameters, depth+1)
		if index.isArray() || element.isArray() {
			s.fail("nested arrays are not supported")
		}
		return sort{index.element, element.element}
	case isAlias && len(args) == len(alias.parameters):
		bound := make(map[string]sort)
		for i, parameter := range alias.parameters {
			bound[parameter] = e.sortWithin(args[i], parameters, depth+1)
		}
		return e.sortWithin(alias.body, bound, depth+1)
	}
	s.fail("sort %.60v is not supported: only Bool, BitVec and Array are", s)
	return sort{}
}

func (s *sexp) numeral() int {
	n, err := strconv.ParseUint(s.text, 10, 31)
	if s.kind != literal || err != nil {
		s.fail("expected a numeral below 2^31")
	}
	return int(n)
}

func (s *sexp) width() int { return s.checkWidth(s.numeral()) }

func (s *sexp) checkWidth(width int) int {
	if width < 1 || width > expr.MaxWidth {
		s.fail("a bit vector has from 1 to %d bits, not %d", expr.MaxWidth, width)
	}
	return width
}

// constant reads "#x...", "#b..." or "(_ bvN width)".
func (s *sexp) constant() (*big.Int, int) {
	var digits string
	var base, width int
	switch {
	case s.kind == literal && strings.HasPrefix(s.text, "#x"):
		digits, base, width = s.text[2:], 16, 4*len(s.text[2:])
	case s.kind == literal && strings.HasPrefix(s.text, "#b"):
		digits, base, width = s.text[2:], 2, len(s.text[2:])
	case s.head() == "_" && len(s.items) == 3 && strings.HasPrefix(s.items[1].text, "bv"):
		digits, base, width = s.items[1].text[2:], 10, s.items[2].numeral()
	default:
		s.fail("constant %.60v is not supported: only Booleans and bit vectors are", s)
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok || digits[0] == '-' || digits[0] == '+' {
		s.fail("malformed constant %.60v", s)
	}
	return n, s.checkWidth(width)
}
