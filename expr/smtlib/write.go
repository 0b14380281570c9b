package smtlib

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"strings"

	"github.com/colorgo/colorgo/expr"
)

// Printer renders expressions as SMT-LIB commands. It names each node that it defines, so that
// later assertions can share it. Variable 7 is called v7. A floating-point operation, which
// QF_BV lacks, becomes a constant about which nothing is asserted.
type Printer struct {
	pool   *expr.Pool
	walker expr.Walker
	names  map[expr.Node]string
	reads  map[readKey]string
	vars   []expr.Node
	// current is set when hints are wanted.
	current *expr.Assignment
}

// readKey identifies the reads that can share one function.
type readKey struct {
	table              expr.Table
	width, offsetWidth int
	offset             expr.Facts
}

// NewPrinter returns a printer that has defined nothing yet.
func NewPrinter(pool *expr.Pool) *Printer {
	return &Printer{pool: pool, names: make(map[expr.Node]string), reads: make(map[readKey]string)}
}

// Vars returns the variables declared so far.
func (w *Printer) Vars() []expr.Node { return w.vars }

// VarName returns the name under which a variable is declared.
func VarName(id uint32) string { return fmt.Sprintf("v%d", id) }

// Assert appends to out the commands that assert a condition, after any definitions that it needs.
func (w *Printer) Assert(out []byte, condition expr.Node) []byte {
	for _, n := range w.walker.Append(nil, w.pool, condition) {
		out = w.define(out, n)
	}
	return fmt.Appendf(out, "(assert %s)\n", w.asBool(condition))
}

// ErrTooLarge means that a script would outgrow memory.
var ErrTooLarge = errors.New("the script is too large")

// AssertContext is like Assert, but gives up with the context's error or [ErrTooLarge]. The printer is then spent.
func (w *Printer) AssertContext(ctx context.Context, out []byte, condition expr.Node) ([]byte, error) {
	for _, n := range w.walker.Append(nil, w.pool, condition) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if out = w.define(out, n); len(out) > maxBytes {
			return nil, ErrTooLarge
		}
	}
	return w.Assert(out, condition), nil
}

// isBool reports whether n is defined with the sort Bool. Other 1-bit nodes are vectors.
func (w *Printer) isBool(n expr.Node) bool {
	switch w.pool.Op(n) {
	case expr.Eq, expr.Ult, expr.Ule, expr.Slt, expr.Sle:
		return true
	case expr.Not, expr.And, expr.Or, expr.Xor:
		return w.pool.Width(n) == 1
	}
	return false
}

func (w *Printer) asBool(n expr.Node) string {
	if w.isBool(n) {
		return w.names[n]
	}
	return "(= " + w.names[n] + " #b1)"
}

func (w *Printer) asVector(n expr.Node) string {
	if w.isBool(n) {
		return "(ite " + w.names[n] + " #b1 #b0)"
	}
	return w.names[n]
}

func (w *Printer) define(out []byte, n expr.Node) []byte {
	p, name := w.pool, fmt.Sprintf("n%d", len(w.names))
	op, of := p.Op(n), scalar(p.Width(n))
	switch {
	case op == expr.Const:
		name = of.format(p.BigValue(n))
	case op == expr.Var:
		name, w.vars = VarName(p.VarID(n)), append(w.vars, n)
		out = fmt.Appendf(out, "(declare-fun %s () %v)\n", name, of)
		if w.current != nil {
			out = fmt.Appendf(out, ";! (current %s %s)\n", name, w.currentValue(n))
		}
	case op.IsFloat():
		if w.current != nil {
			out = fmt.Appendf(out, ";! (float %s %v %d%s)\n", name, op, int(of), w.operands(n, w.asVector))
		}
		out = fmt.Appendf(out, "(declare-fun %s () %v)\n", name, of)
	case op == expr.Read:
		var function string
		out, function = w.defineRead(out, n)
		out = fmt.Appendf(out, "(define-fun %s () %v (%s%s))\n", name, of, function, w.operands(n, w.asVector))
	case w.isBool(n):
		out = fmt.Appendf(out, "(define-fun %s () Bool %s)\n", name, w.application(n))
	default:
		out = fmt.Appendf(out, "(define-fun %s () %v %s)\n", name, of, w.application(n))
	}
	w.names[n] = name
	return out
}

func (w *Printer) currentValue(n expr.Node) string {
	width := w.pool.Width(n)
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(width))
	return scalar(width).format(modulus.Mod(w.current.GetBig(w.pool.VarID(n)), modulus))
}

// operands renders the operands of n, each after a space.
func (w *Printer) operands(n expr.Node, render func(expr.Node) string) (text string) {
	for _, arg := range w.pool.Args(n) {
		text += " " + render(arg)
	}
	return text
}

func (w *Printer) application(n expr.Node) string {
	p := w.pool
	op, args := p.Op(n), p.Args(n)
	operator := op.String()
	switch op {
	case expr.Not, expr.And, expr.Or, expr.Xor:
		if w.isBool(n) {
			return "(" + strings.TrimPrefix(operator, "bv") + w.operands(n, w.asBool) + ")"
		}
	case expr.Ite:
		return fmt.Sprintf("(ite %s %s %s)", w.asBool(args[0]), w.asVector(args[1]), w.asVector(args[2]))
	case expr.Extract:
		operator = fmt.Sprintf("(_ extract %d %d)", p.LowBit(n)+p.Width(n)-1, p.LowBit(n))
	case expr.ZeroExtend, expr.SignExtend:
		operator = fmt.Sprintf("(_ %v %d)", op, p.Width(n)-p.Width(args[0]))
	}
	return "(" + operator + w.operands(n, w.asVector) + ")"
}

// defineRead returns the name of a function from the offset of the read n to its value.
func (w *Printer) defineRead(out []byte, n expr.Node) ([]byte, string) {
	p, offset := w.pool, w.pool.Args(n)[0]
	key := readKey{p.TableOf(n), p.Width(n), p.Width(offset), p.Facts(offset)}
	if name, ok := w.reads[key]; ok {
		return out, name
	}
	name, from, to := fmt.Sprintf("table%d", len(w.reads)), scalar(key.offsetWidth), scalar(key.width)
	w.reads[key] = name
	if w.current != nil {
		out = fmt.Appendf(out, ";! (table %s %d %d \"%x\")\n", name, key.offsetWidth, key.width/8, p.TableData(key.table))
	}
	leaf := func(value uint64) string { return to.format(new(big.Int).SetUint64(value)) }
	tree := expr.FoldRead(p, n, leaf, func(bit int, ifOne, ifZero string) string {
		return fmt.Sprintf("(ite b%d %s %s)", bit, ifOne, ifZero)
	})
	out = fmt.Appendf(out, "(define-fun %s ((i %v)) %v (let (", name, from, to)
	for bit := range max(1, bits.Len64(key.offset.Max)) {
		out = fmt.Appendf(out, "(b%d (= ((_ extract %[1]d %[1]d) i) #b1))", bit)
	}
	return fmt.Appendf(out, ") %s))\n", tree), name
}
