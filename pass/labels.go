package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// Limits on a deferred term. They bound the registers of its hook and the runtime's stack.
const (
	maxTermOperands = 6
	maxTermWords    = 64
)

type use struct {
	inst  value.User
	block *llir.Block
}

func (t *tracer) findUses() {
	t.uses = map[value.Value][]use{}
	for block, inst := range instructions(t.f.full) {
		if ir.IsDebugRecord(inst) {
			continue
		}
		for _, slot := range ir.Operands(inst) {
			if _, isBlock := (*slot).(*llir.Block); !isBlock && isVariable(*slot) {
				t.uses[*slot] = append(t.uses[*slot], use{inst, block})
			}
		}
	}
}

// findLabellable finds the values that can depend on the input. The rest need no code at all.
func (t *tracer) findLabellable() {
	t.labellable = map[value.Value]bool{}
	var work []value.Value
	add := func(x any) {
		if v, ok := x.(value.Value); ok && !t.labellable[v] {
			t.labellable[v] = true
			work = append(work, v)
		}
	}
	for _, param := range t.f.full.Params {
		add(param)
	}
	for _, inst := range instructions(t.f.full) {
		if bringsLabels(inst) {
			add(inst)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, u := range t.uses[v] {
			add(u.inst)
		}
	}
}

func bringsLabels(inst value.User) bool {
	switch inst := inst.(type) {
	case *llir.InstLoad:
		return !isReadOnly(inst.Src)
	case *llir.InstAtomicRMW, *llir.InstCmpXchg:
		return true
	}
	return isCall(inst)
}

func isReadOnly(address value.Value) bool {
	global, ok := objectOf(address).(*llir.Global)
	return ok && global.Immutable
}

// scalarWidth returns the bits of a type that has a plain label, or zero for one that has an image.
func scalarWidth(t types.Type) uint64 {
	switch t := t.(type) {
	case *types.IntType:
		if t.BitSize <= 128 {
			return t.BitSize
		}
	case *types.PointerType:
		return 64
	case *types.FloatType:
		switch t.Kind {
		case types.FloatKindHalf:
			return 16
		case types.FloatKindFloat:
			return 32
		case types.FloatKindDouble:
			return 64
		}
	}
	return 0
}

func isScalar(v value.Value) bool { return scalarWidth(v.Type()) > 0 }

// concrete pushes a scalar without its label.
func concrete(v value.Value) term {
	width := scalarWidth(v.Type())
	switch c := v.(type) {
	case *constant.Int:
		if width <= 64 || c.X.IsUint64() {
			return number(width, lowBits(c))
		}
	case *constant.Null, *constant.Undef, *constant.Poison, *constant.ZeroInitializer:
		return number(width, 0)
	}
	c := join(do(stepValue, width), slot(v, asValue))
	if width > 64 {
		c = join(c, slot(v, asHighHalf))
	}
	return term{c, width}
}

// withLabel pushes a scalar with a label, which may be nil.
func withLabel(v, label value.Value) term {
	result := concrete(v)
	if label != nil {
		result.code = join(result.code, do(stepLabel), slot(label, asLabel))
	}
	return result
}

// termOf returns the code that pushes a scalar, with all the operations still to be recorded for it.
func (t *tracer) termOf(v value.Value) term {
	v = ir.Unwrap(v)
	if deferred, ok := t.deferred[v]; ok {
		return deferred
	}
	return withLabel(v, t.labels[v])
}

// labelOf returns the label or image of v, or nil if it is certainly concrete.
func (t *tracer) labelOf(v value.Value) value.Value {
	v = ir.Unwrap(v)
	deferred, ok := t.deferred[v]
	if !ok {
		return t.labels[v]
	}
	label := t.ask(join(deferred.code, do(stepAnswer)))
	// A value with other uses keeps its term, since this block may not come before them.
	if len(t.uses[v]) == 1 {
		t.labels[v] = label
		delete(t.deferred, v)
	}
	return label
}

// leaf is termOf in the fewest registers, for a term that is used more than once or is too large.
func (t *tracer) leaf(v value.Value) term { return withLabel(ir.Unwrap(v), t.labelOf(v)) }

// termsOf returns the terms of some scalars, made to fit in a number of registers if they can.
func (t *tracer) termsOf(registers int, values ...value.Value) []term {
	terms := make([]term, len(values))
	for i, v := range values {
		terms[i] = t.termOf(v)
	}
	shrunk := make([]bool, len(values))
	for {
		var all code
		largest := -1
		for i, v := range values {
			all = append(all, terms[i].code...)
			_, isDeferred := t.deferred[ir.Unwrap(v)]
			if isDeferred && !shrunk[i] && (largest < 0 || len(terms[i].code) > len(terms[largest].code)) {
				largest = i
			}
		}
		if largest < 0 || len(all.operands()) <= registers && len(all) <= maxTermWords {
			return terms
		}
		terms[largest], shrunk[largest] = t.leaf(values[largest]), true
	}
}

// passable pushes any value so that its label can be handed on, or counted as lost.
func (t *tracer) passable(v value.Value) code {
	if deferred, ok := t.deferred[ir.Unwrap(v)]; ok {
		return deferred.code
	}
	return bareLabel(t.labels[ir.Unwrap(v)])
}

// define gives v a term. The term waits for its user, so that a whole expression costs one test,
// unless that would record it twice or keep its operands alive beyond the block.
func (t *tracer) define(v value.Value, definition term) {
	uses := t.uses[v]
	switch {
	case !definition.isLabelled() || len(uses) == 0:
	case len(uses) == 1 && uses[0].block == t.block, isFieldAddress(v) && len(definition.operands()) <= 2:
		t.deferred[v] = definition
	default:
		t.labels[v] = t.ask(join(definition.code, do(stepAnswer)))
	}
}

// isFieldAddress reports whether v is a pointer plus a constant. Such a pointer is seldom labelled
// and needs no register of its own, so each use may as well record it.
func isFieldAddress(v value.Value) bool {
	switch v := v.(type) {
	case *llir.InstGetElementPtr:
		return !slices.ContainsFunc(v.Indices, isVariable)
	case *llir.InstBitCast:
		return types.IsPointer(v.To)
	}
	return false
}

// share gives v the very label of another value.
func (t *tracer) share(v, same value.Value) {
	if label := t.labelOf(same); label != nil {
		t.labels[v] = label
	}
}

func (t *tracer) pin(use rt.Use, v value.Value) {
	t.run(join(t.termOf(v).code, do(stepPin, uint64(use))))
}

// lose counts a loss of tracking for each of the values that turns out to be labelled.
func (t *tracer) lose(cause rt.Cause, values ...value.Value) {
	for _, v := range values {
		t.run(join(t.passable(v), do(stepLose, uint64(cause))))
	}
}

func (t *tracer) declarePhiLabels(block *llir.Block) {
	for _, phi := range phisOf(block) {
		if t.labellable[phi] {
			label := &llir.InstPhi{Typ: types.I32}
			for _, in := range phi.Incs {
				label.Incs = append(label.Incs, &llir.Incoming{X: i32(0), Pred: in.Pred})
			}
			t.phiLabels[phi], t.labels[phi] = label, label
		}
	}
}

// passPhiLabels fills in the current block's entries in the phis that follow it.
func (t *tracer) passPhiLabels() {
	passed := map[value.Value]value.Value{}
	for _, next := range ir.Successors(t.block) {
		for _, phi := range phisOf(next) {
			labelPhi := t.phiLabels[phi]
			for i, in := range phi.Incs {
				if labelPhi == nil || in.Pred != value.Value(t.block) {
					continue
				}
				if passed[in.X] == nil {
					passed[in.X] = t.labelOf(in.X)
				}
				if label := passed[in.X]; label != nil {
					labelPhi.Incs[i].X = label
				}
			}
		}
	}
}
