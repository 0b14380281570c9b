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

// sort is a scalar, or with an index an array of them, or a declared sort whose elements a scalar numbers.
type sort struct {
	index, element scalar
	declared       *declaredSort
}

// format writes a value that is not an array.
func (s sort) format(value *big.Int) string {
	if s.declared != nil {
		return fmt.Sprintf("(as @%v %v)", value, s)
	}
	return s.element.format(value)
}

func (s sort) isArray() bool { return s.index != 0 }

func (s sort) String() string {
	if s.declared != nil {
		return s.declared.name.String()
	}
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

// sortAlias is a sort from define-sort or declare-sort.
type sortAlias struct {
	parameters []string
	body       *sexp
	declared   *declaredSort
}

// maxSortSteps bounds the expansion of one sort's aliases.
const maxSortSteps = 1000

func (e *environment) sort(s *sexp) sort { return e.sortWithin(s, nil, new(int)) }

func (e *environment) sortWithin(s *sexp, parameters map[string]sort, steps *int) sort {
	*steps++
	name, args := s.text, []*sexp(nil)
	if s.kind == list && len(s.items) > 0 {
		name, args = s.head(), s.items[1:]
	}
	if known, ok := parameters[name]; ok && args == nil {
		return known
	}
	alias := e.sorts[name]
	switch {
	case *steps > maxSortSteps:
		s.fail("sorts are nested too deeply")
	case name == "Bool" && args == nil:
		return sort{element: boolean}
	case name == "_" && len(args) == 2 && args[0].text == "BitVec":
		return sort{element: scalar(args[1].width())}
	case name == "Array" && len(args) == 2:
		index, element := e.sortWithin(args[0], parameters, steps), e.sortWithin(args[1], parameters, steps)
		if index.isArray() || element.isArray() {
			s.fail("nested arrays are not supported")
		}
		if index.declared != nil || element.declared != nil {
			s.fail("arrays of declared sorts are not supported")
		}
		return sort{index: index.element, element: element.element}
	case alias.declared != nil && args == nil:
		return sort{element: elementBits, declared: alias.declared}
	case alias.body != nil && len(args) == len(alias.parameters):
		bound := make(map[string]sort)
		for i, parameter := range alias.parameters {
			bound[parameter] = e.sortWithin(args[i], parameters, steps)
		}
		return e.sortWithin(alias.body, bound, steps)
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
	return s.number(digits, base), s.checkWidth(width)
}

// number splits a long decimal, over which SetString would take quadratic time.
func (s *sexp) number(digits string, base int) *big.Int {
	const short = 2000
	if half := len(digits) / 2; base == 10 && half > short {
		high, low := s.number(digits[:len(digits)-half], base), s.number(digits[len(digits)-half:], base)
		high.Mul(high, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(half)), nil))
		return high.Add(high, low)
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok || digits[0] == '-' || digits[0] == '+' {
		s.fail("malformed constant %.60v", s)
	}
	return n
}
