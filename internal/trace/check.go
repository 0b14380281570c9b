package trace

import (
	"errors"
	"fmt"
	"math"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
	"github.com/colorgo/colorgo/rt"
)

// Check reports the first record that does not evaluate to the value the run saw,
// or the first event whose value is not that of its label. It is for tests, and slow.
func (t *Trace) Check() error {
	var l checker
	l.Reset(t, expr.NewLiteralPool())
	l.FocusAll(true, math.MaxInt)
	for label := Label(1); int(label) < t.NumLabels(); label++ {
		if err := l.checkRecord(label); err != nil {
			return fmt.Errorf("%s: %w%s", t.describe(label), err, t.describeOperands(label))
		}
	}
	for _, e := range t.Events {
		if e.Kind != Loss && e.Value&word.Mask(uint(min(t.Width(e.Label), 64))) != t.Value(e.Label) {
			return fmt.Errorf("%v at step %d, block %d: the run saw %#x for %s",
				e.Kind, e.Step, t.Path[e.Step], e.Value, t.describe(e.Label))
		}
	}
	return nil
}

type checker struct {
	Lifter
	evaluator expr.Evaluator
}

// checkRecord evaluates one record on the values of its operands, and then stands for its own.
// If each record is right on those terms, so is every expression built from them.
func (l *checker) checkRecord(label Label) error {
	r := l.trace.record(label)
	a, b, c := l.trace.Operands(label)
	n := l.build(&r, [3]expr.Node{l.node(a), l.node(b), l.node(c)})
	if n == 0 {
		return errors.New("malformed")
	}
	if r.Width > 64 {
		l.nodes.put(label, n)
	} else {
		l.nodes.put(label, l.pool.Const(r.Value, int(r.Width)))
	}
	l.evaluator.Bind(l.pool, &l.current)
	if got := l.evaluator.Value(n); got != r.Value && !l.unspecified(&r, got) {
		return fmt.Errorf("evaluates to %#x", got)
	}
	return nil
}

// unspecified reports whether LLVM leaves a record's result open.
func (l *checker) unspecified(r *rt.Record, got uint64) bool {
	switch r.Op {
	case rt.OpShl, rt.OpLShr, rt.OpAShr:
		count := r.Constant
		if r.B != 0 {
			count = l.trace.Value(Label(r.B))
		}
		return count >= uint64(r.Width)
	case rt.OpFToSI, rt.OpFToUI:
		value, limit := floatOf(l.trace.Value(Label(r.A)), l.trace.Width(Label(r.A))), math.Ldexp(1, int(r.Width))
		if r.Op == rt.OpFToSI {
			return math.IsNaN(value) || math.Abs(value) >= limit/2
		}
		return math.IsNaN(value) || value <= -1 || value >= limit
	}
	if r.Op < rt.OpFAdd || r.Op >= rt.OpFCmp {
		return false
	}
	x, y := floatOf(got, int(r.Width)), floatOf(r.Value, int(r.Width))
	return math.IsNaN(x) && math.IsNaN(y) || x == y && (r.Op == rt.OpFMin || r.Op == rt.OpFMax)
}

func floatOf(bits uint64, width int) float64 {
	if width == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (t *Trace) describe(l Label) string {
	r := t.record(l)
	return fmt.Sprintf("record %d = op %d/%d bits (%d, %d, %d; constant %#x) = %#x",
		l, r.Op, r.Width, r.A, r.B, r.C, r.Constant, r.Value)
}

func (t *Trace) describeOperands(l Label) (text string) {
	a, b, c := t.Operands(l)
	for _, operand := range [...]Label{a, b, c} {
		if operand != 0 {
			text += "\n\t" + t.describe(operand)
		}
	}
	return text
}
