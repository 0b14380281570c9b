package expr

import (
	"fmt"
	"strings"

	"github.com/colorgo/colorgo/internal/word"
)

// Beyond these bounds Format writes "..." for an operand.
const (
	formatBytes = 160
	formatDepth = 10
)

// Format renders n for people, in the manner of C and in a few hundred bytes at most.
// Extensions are left implicit, and {a, b} joins a above b. nameOfVar may be nil.
func (p *Pool) Format(n Node, nameOfVar func(id uint32) string) string {
	if nameOfVar == nil {
		nameOfVar = func(id uint32) string { return fmt.Sprintf("v%d", id) }
	}
	f := formatter{pool: p, nameOfVar: nameOfVar}
	f.write(n, 0, plain)
	return f.out.String()
}

type formatter struct {
	pool      *Pool
	nameOfVar func(uint32) string
	out       strings.Builder
}

// position says how the surrounding expression reads an operand.
type position uint8

const (
	plain    position = 0
	nested   position = 1 << iota // needs brackets around an infix operation
	signed                        // constants are signed
	floating                      // constants are floats
)

func (f *formatter) write(n Node, depth int, at position) {
	t := &f.pool.nodes[n].term
	a := t.args[0]
	switch {
	case t.op == Const:
		f.constant(n, at)
	case t.op == Var:
		f.out.WriteString(f.nameOfVar(uint32(t.aux)))
	case depth > formatDepth || f.out.Len() > formatBytes:
		f.out.WriteString("...")
	case t.op == ZeroExtend || t.op == SignExtend:
		f.write(a, depth+1, at)
	case t.op == Not && t.width == 1 && opposite(f.pool.Op(a)) != "":
		f.infix(&f.pool.nodes[a].term, opposite(f.pool.Op(a)), depth, at)
	case ops[t.op].symbol != "":
		f.infix(t, ops[t.op].symbol, depth, at)
	default:
		f.compound(t, depth+1)
	}
}

func (f *formatter) compound(t *term, depth int) {
	a := t.args[0]
	switch t.op {
	case Not, Neg:
		f.out.WriteString(prefix(t))
		f.write(a, depth, nested)
	case Concat:
		f.out.WriteString("{")
		for ; f.pool.Op(t.args[1]) == Concat && f.out.Len() <= formatBytes; t = &f.pool.nodes[t.args[1]].term {
			f.operands(t.args[:1], depth, plain, ", ")
		}
		f.operands(t.args[:2], depth, plain, ", ", "}")
	case Extract:
		f.write(a, depth, nested)
		fmt.Fprintf(&f.out, "<%d:%d>", t.aux+uint64(t.width)-1, t.aux)
	case Ite:
		f.out.WriteString("(")
		f.operands(t.args[:], depth, plain, " ? ", " : ", ")")
	case Read:
		f.out.WriteString("table[")
		f.operands(t.args[:1], depth, plain, "]")
	default:
		f.out.WriteString(callName(t) + "(")
		if t.op.Arity() == 2 {
			f.operands(t.args[:2], depth, floating, ", ", ")")
		} else {
			f.operands(t.args[:1], depth, plain, ")")
		}
	}
}

// operands writes each of args and, after it, the matching text.
func (f *formatter) operands(args []Node, depth int, at position, after ...string) {
	for i, arg := range args {
		f.write(arg, depth, at)
		f.out.WriteString(after[i])
	}
}

func (f *formatter) infix(t *term, symbol string, depth int, at position) {
	a, b, inner := t.args[0], t.args[1], nested
	switch {
	case t.op.IsFloat():
		inner |= floating
	case t.op == Slt || t.op == Sle || t.op == SDiv || t.op == SRem || t.op == Add:
		inner |= signed
	case t.width == 1 && (t.op == And || t.op == Or):
		symbol += symbol
	}
	if t.op.has(compares) && f.pool.Op(a) == Const {
		a, b = b, a
		symbol = strings.NewReplacer("<", ">", ">", "<").Replace(symbol)
	}
	closing := ""
	if at&nested != 0 {
		f.out.WriteString("(")
		closing = ")"
	}
	f.operands([]Node{a, b}, depth+1, inner, " "+symbol+" ", closing)
}

func (f *formatter) constant(n Node, at position) {
	value, ok := f.pool.ConstValue(n)
	width := uint(f.pool.Width(n))
	switch {
	case !ok && f.pool.BigValue(n).BitLen() > 128:
		f.out.WriteString("0x...")
	case !ok:
		fmt.Fprintf(&f.out, "%#x", f.pool.BigValue(n))
	case at&floating != 0:
		fmt.Fprintf(&f.out, "%g", word.Float(value, width))
	case at&signed != 0 && word.Signed(value, width) < 0:
		fmt.Fprint(&f.out, word.Signed(value, width))
	case value < 1<<16:
		fmt.Fprint(&f.out, value)
	default:
		fmt.Fprintf(&f.out, "%#x", value)
	}
}

// opposite returns the symbol of the negated integer comparison, or "".
func opposite(op Op) string {
	switch op {
	case Eq:
		return "!="
	case Ult, Slt:
		return ">="
	case Ule, Sle:
		return ">"
	}
	return ""
}

func prefix(t *term) string {
	switch {
	case t.op == Neg:
		return "-"
	case t.width == 1:
		return "!"
	}
	return "~"
}

func callName(t *term) string {
	switch {
	case !t.op.has(converts):
		return t.op.String()
	case t.op == FloatToSInt:
		return "int"
	case t.op == FloatToUInt:
		return "unsigned"
	case t.width == 32:
		return "float"
	}
	return "double"
}
