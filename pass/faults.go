package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// At -O0 a load or a division runs, and may crash, even if its result only goes to a variable that
// nothing reads. Promotion leaves such a result unused, and code generation would then drop it.

func (u *unit) keepLoads(f *function) {
	if !ir.HasAttr(f.Func, "optnone") {
		return
	}
	for _, inst := range instructions(f.Func) {
		if load, ok := inst.(*llir.InstLoad); ok {
			load.Volatile = true
		}
	}
}

// keepDivisions is for a lean body: a full one has a hook after each division. Assembly would cost
// a function AddressSanitizer's fake stack.
func (u *unit) keepDivisions(f *function) {
	if !ir.HasAttr(f.Func, "optnone") || ir.HasAttr(f.Func, "sanitize_address") {
		return
	}
	for _, block := range f.Blocks {
		for i, inst := range slices.Backward(block.Insts) {
			switch inst.(type) {
			case *llir.InstUDiv, *llir.InstSDiv, *llir.InstURem, *llir.InstSRem:
				if result := inst.(value.Value); isVariable(operandsOf(inst)[1]) && (result.Type().Equal(types.I32) || result.Type().Equal(types.I64)) {
					block.Insts = slices.Insert(block.Insts, i+1, u.newUse(result))
				}
			}
		}
	}
}

// newUse returns empty assembly that needs v.
func (u *unit) newUse(v value.Value) llir.Instruction {
	use := llir.NewCall(&llir.InlineAsm{Typ: types.NewPointer(types.NewFunc(types.Void, v.Type())), Constraint: "r", SideEffect: true}, v)
	use.FuncAttrs = []llir.FuncAttribute{enum.FuncAttrNoUnwind}
	ir.Attach(use, "nosanitize", u.tables.noSanitize)
	return use
}
