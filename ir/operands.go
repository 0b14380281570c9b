package ir

import (
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// A Const is a constant that llir would reject or alter: a float, an aggregate,
// a constant expression, a block's address or a metadata argument.
type Const struct {
	Typ  types.Type
	Text string
	// Expr is the equivalent instruction of a constant getelementptr or cast, and
	// otherwise nil. It is in no block and is for reading only.
	Expr llir.Instruction
	// Symbols lists the functions and globals that the constant mentions.
	Symbols []constant.Constant
}

// IsConstant makes Const an llir constant.
func (*Const) IsConstant() {}

// Type returns the constant's type.
func (c *Const) Type() types.Type { return c.Typ }

// Ident returns the constant's text.
func (c *Const) Ident() string { return c.Text }

func (c *Const) String() string { return c.Typ.String() + " " + c.Text }

// retyped shows llir a pointer under the type that one use of it needs.
type retyped struct {
	value.Value
	typ types.Type
}

func (r *retyped) Type() types.Type { return r.typ }

func (r *retyped) String() string { return r.typ.String() + " " + r.Ident() }

// Unwrap returns the value itself, given an argument or a callee that may be wrapped.
func Unwrap(v value.Value) value.Value { return *unwrapSlot(&v) }

func unwrapSlot(slot *value.Value) *value.Value {
	for {
		switch wrapper := (*slot).(type) {
		case *llir.Arg:
			slot = &wrapper.Value
		case *retyped:
			slot = &wrapper.Value
		default:
			return slot
		}
	}
}

// StripCasts unwraps v and looks through constant bitcasts.
func StripCasts(v value.Value) value.Value {
	v = Unwrap(v)
	switch c := v.(type) {
	case *constant.ExprBitCast:
		return StripCasts(c.From)
	case *Const:
		if cast, ok := c.Expr.(*llir.InstBitCast); ok {
			return StripCasts(cast.From)
		}
	}
	return v
}

// Operands returns the places of all the operands of an instruction or
// terminator, blocks and operand bundles included, inside any wrappers.
func Operands(inst value.User) []*value.Value {
	slots := inst.Operands()
	if call, ok := CallOf(inst); ok {
		for _, bundle := range *call.bundles {
			for i := range bundle.Inputs {
				slots = append(slots, &bundle.Inputs[i])
			}
		}
	}
	for i, slot := range slots {
		slots[i] = unwrapSlot(slot)
	}
	return slots
}

// A Call is a view of a call, invoke or callbr.
type Call struct {
	callee      *value.Value
	args        *[]value.Value
	returnAttrs *[]llir.ReturnAttribute
	funcAttrs   *[]llir.FuncAttribute
	bundles     *[]*llir.OperandBundle
}

// CallOf views inst as a call, if it is one.
func CallOf(inst any) (Call, bool) {
	switch c := inst.(type) {
	case *llir.InstCall:
		return Call{&c.Callee, &c.Args, &c.ReturnAttrs, &c.FuncAttrs, &c.OperandBundles}, true
	case *llir.TermInvoke:
		return Call{&c.Invokee, &c.Args, &c.ReturnAttrs, &c.FuncAttrs, &c.OperandBundles}, true
	case *llir.TermCallBr:
		return Call{&c.Callee, &c.Args, &c.ReturnAttrs, &c.FuncAttrs, &c.OperandBundles}, true
	}
	return Call{}, false
}

// Callee returns what is called, without wrappers or constant casts: a function,
// the stub of an alias or ifunc, inline assembly or a computed pointer.
func (c Call) Callee() value.Value { return StripCasts(*c.callee) }

// Sig returns the call site's function type, which need not be the callee's.
func (c Call) Sig() *types.FuncType {
	return (*c.callee).Type().(*types.PointerType).ElemType.(*types.FuncType)
}

// Args returns a new slice of the unwrapped arguments.
func (c Call) Args() []value.Value {
	args := make([]value.Value, len(*c.args))
	for i, arg := range *c.args {
		args[i] = Unwrap(arg)
	}
	return args
}

// ArgAttrs returns the attributes of argument i.
func (c Call) ArgAttrs(i int) []llir.ParamAttribute {
	if arg, ok := (*c.args)[i].(*llir.Arg); ok {
		return arg.Attrs
	}
	return nil
}

// calleeOfType wraps callee unless it is a function of type sig.
func (m *Module) calleeOfType(callee value.Value, sig *types.FuncType) value.Value {
	if f, ok := callee.(*llir.Func); ok && m.sameSig(f.Sig, sig) {
		return f
	}
	return &retyped{Value: callee, typ: types.NewPointer(sig)}
}

func (m *Module) sameSig(a, b *types.FuncType) bool {
	if a.Variadic != b.Variadic || len(a.Params) != len(b.Params) || !m.SameType(a.RetType, b.RetType) {
		return false
	}
	for i := range a.Params {
		if !m.SameType(a.Params[i], b.Params[i]) {
			return false
		}
	}
	return true
}

// eachUser visits the instructions of a block and then its terminator.
func eachUser(block *llir.Block, visit func(value.User)) {
	for _, inst := range block.Insts {
		visit(inst)
	}
	visit(block.Term)
}
