package smtlib

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/colorgo/colorgo/expr"
)

const queryVersion = 1

// Query is a list of assertions, and the values that solving starts from.
type Query struct {
	Pool       *expr.Pool
	Assertions []expr.Node // from a search: the path, and then the goal
	Current    *expr.Assignment
}

// WriteQuery writes q as a QF_BV script.
func WriteQuery(w io.Writer, q Query) error {
	printer := NewPrinter(q.Pool)
	if printer.current = q.Current; q.Current == nil {
		printer.current = new(expr.Assignment)
	}
	out := fmt.Appendf(nil, ";! (colorgo-query %d)\n(set-logic QF_BV)\n", queryVersion)
	for _, assertion := range q.Assertions {
		out = printer.Assert(out, assertion)
	}
	_, err := w.Write(append(out, "(check-sat)\n"...))
	return err
}

// ReadQuery reads a script, up to its first check, into pool. Of a script from [WriteQuery] it also
// restores the variables' ids and current values, the tables and the floating-point operations.
// Any other script's variables are numbered from zero, so the pool should then be empty.
func ReadQuery(in io.Reader, pool *expr.Pool) (Query, error) {
	return readQuery(in, newEnvironment(pool), 0)
}

// ReadQueryTimed is like [ReadQuery], but fails if the terms outgrow memory or,
// unless timeout is zero, take longer than that to read and expand.
func ReadQueryTimed(in io.Reader, pool *expr.Pool, timeout time.Duration) (Query, error) {
	e := newEnvironment(pool)
	e.limits.bytes = maxBytes
	return readQuery(in, e, timeout)
}

func readQuery(in io.Reader, e *environment, timeout time.Duration) (Query, error) {
	r := &queryReader{current: new(expr.Assignment)}
	r.environment, r.out, r.clock = e, io.Discard, newClock(timeout)
	r.scanner = newScanner(decode(untimedReader{in, r.clock}))
	const header = ";! (colorgo-query "
	start, _ := r.scanner.in.Peek(len(header))
	r.scanner.hints = string(start) == header

	var q Query
	r.check = func(_ context.Context, pool *expr.Pool, assertions []expr.Node) (Result, error) {
		q = Query{pool, assertions, r.current}
		return Result{}, nil
	}
	for q.Pool == nil {
		command, err := r.scanner.next()
		if errors.Is(err, io.EOF) {
			return q, errors.New("there is no check-sat")
		}
		if err == nil {
			err = catch(func() { r.read(command) })
		}
		if err != nil {
			return q, err
		}
		if r.overrun != "" {
			return q, fmt.Errorf("expanding the terms ran %w", r.overrun)
		}
	}
	return q, nil
}

type queryReader struct {
	session
	scanner *scanner
	current *expr.Assignment
}

// maxQueryID keeps a damaged file from asking for a huge assignment.
const maxQueryID = 1 << 26

func (r *queryReader) read(c *sexp) {
	if !r.scanner.hints {
		r.execute(c)
		return
	}
	switch c.head() {
	case "colorgo-query":
		if version := c.arguments(1)[0].numeral(); version != queryVersion {
			c.fail("query format %d is not supported: this version reads format %d", version, queryVersion)
		}
	case "current":
		number, _ := c.arguments(2)[1].constant()
		r.current.Apply(expr.BigChange(varID(c.items[1]), number))
	case "table":
		r.table(c.arguments(4))
	case "float":
		r.float(c)
	case "declare-fun":
		if name := c.arguments(3)[0]; r.functions[name.name()] == nil {
			r.variable(name, r.sort(c.items[3]))
		}
	case "define-fun":
		if r.functions[c.arguments(4)[0].name()] == nil {
			r.execute(c)
		}
	default:
		r.execute(c)
	}
}

func varID(name *sexp) uint32 {
	id, err := strconv.ParseUint(strings.TrimPrefix(name.name(), "v"), 10, 32)
	if err != nil || id >= maxQueryID {
		name.fail("expected a variable such as v7")
	}
	return uint32(id)
}

func (r *queryReader) variable(name *sexp, of sort) {
	id := varID(name)
	if known := r.pool.FindVar(id); of.isArray() || known != 0 && r.pool.Width(known) != of.element.width() {
		name.fail("%v cannot have the sort %v", name, of)
	}
	r.define(name, &function{value: value{sort: of, node: r.pool.Var(id, of.element.width())}})
}

// table reads "NAME OFFSET-BITS BYTES DATA".
func (r *queryReader) table(args []*sexp) {
	offsetWidth, bytes := args[1].width(), args[2].width()
	data, err := hex.DecodeString(strings.Trim(args[3].text, `"`))
	if err != nil || offsetWidth > 64 || bytes > 8 {
		args[0].fail("malformed table")
	}
	table := r.pool.Table(data)
	r.define(args[0], &function{
		value:      value{sort: sort{element: scalar(8 * bytes)}},
		parameters: []parameter{{sort: sort{element: scalar(offsetWidth)}}},
		native:     func(args []value) value { return r.vector(r.pool.Read(table, args[0].node, bytes)) },
	})
}

// float reads "(float NAME OPERATION WIDTH OPERAND...)".
func (r *queryReader) float(c *sexp) {
	op := expr.FAdd
	for op.IsFloat() && (len(c.items) < 3 || op.String() != c.items[2].text) {
		op++
	}
	if !op.IsFloat() {
		c.fail("unknown floating-point operation")
	}
	args := c.arguments(3 + op.Arity())
	a, b := args[3].vectorNode(r.term(args[3])), args[len(args)-1].vectorNode(r.term(args[len(args)-1]))
	from, to := r.pool.Width(a), args[2].width()
	fromInt, toInt := op == expr.SIntToFloat || op == expr.UIntToFloat, op == expr.FloatToSInt || op == expr.FloatToUInt
	fits := func(width int, isInt bool) bool { return width == 32 || width == 64 || isInt && width < 64 }
	if !fits(from, fromInt) || r.pool.Width(b) != from || op.IsConversion() && !fits(to, toInt) {
		c.fail("wrong widths for %v", op)
	}
	var n expr.Node
	switch {
	case op.IsConversion():
		n = r.pool.Convert(op, a, to)
	case op.Arity() == 1:
		n = r.pool.Unary(op, a)
	default:
		n = r.pool.Binary(op, a, b)
	}
	r.define(args[0], &function{value: r.vector(n)})
}

// Replies reads the responses of another solver.
type Replies struct{ scanner *scanner }

// NewReplies returns a reader of the responses in r.
func NewReplies(r io.Reader) *Replies { return &Replies{newScanner(r)} }

// Verdict reads the response to a check-sat: "sat", "unsat" or "unknown", or from a solver
// that has met a limit of its own, "timeout" or "memout".
func (r *Replies) Verdict() (string, error) {
	for {
		s, err := r.scanner.next()
		if err != nil {
			return "", err
		}
		switch s.text {
		case "sat", "unsat", "unknown", "timeout", "memout":
			return s.text, nil
		case "success", "unsupported": // about the options that came before
		default:
			return "", fmt.Errorf("unexpected response %.200v", s)
		}
	}
}

// Values reads the response to a get-value of count bit vectors.
func (r *Replies) Values(count int) ([]*big.Int, error) {
	s, err := r.scanner.next()
	if err != nil {
		return nil, err
	}
	var values []*big.Int
	err = catch(func() {
		for _, pair := range s.list() {
			_, constant := pair.pair()
			number, _ := constant.constant()
			values = append(values, number)
		}
	})
	if err != nil || len(values) != count {
		return nil, fmt.Errorf("unexpected response %.200v", s)
	}
	return values, nil
}
