package pass

import (
	"fmt"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// A statement is one piece of inline assembly in each body. full is nil in an untraced function.
type statement struct{ lean, full value.User }

// noteStatements finds the assembly to move.
func (u *unit) noteStatements(f *function) {
	if f.keepsAssembly || !u.hasAssembly {
		return
	}
	var copies []value.User
	if f.full != nil {
		for _, inst := range instructions(f.full) {
			if assemblyOf(inst) != nil {
				copies = append(copies, inst)
			}
		}
	}
	for _, inst := range instructions(f.Func) {
		assembly := assemblyOf(inst)
		if assembly == nil {
			continue
		}
		s := statement{lean: inst}
		if copies != nil {
			s.full, copies = copies[0], copies[1:]
		}
		if isAssembledOnce(assembly) {
			f.statements = append(f.statements, s)
		}
	}
}

// relabel sets the addresses by which clang 14 names the targets of an asm goto. They are its last such arguments.
func relabel(jump *llir.TermCallBr, f *llir.Func) {
	targets := jump.OtherRetTargets
	for _, slot := range slices.Backward(ir.Operands(jump)) {
		if len(targets) > 0 && !isVariable(*slot) && strings.HasPrefix((*slot).Ident(), "blockaddress(") {
			*slot, targets = constant.NewBlockAddress(f, targets[len(targets)-1].(*llir.Block)), targets[:len(targets)-1]
		}
	}
}

// moveAssembly comes after the hooks, which see a statement for what it is.
func (u *unit) moveAssembly(f *function) {
	for i, s := range f.statements {
		name := fmt.Sprintf("%s.asm.%d", strings.TrimPrefix(f.GlobalName, "\x01"), i)
		home, passed := u.newHome(f, s.lean, name)
		callInstead(f.Func, s.lean, home, passed)
		if s.full != nil {
			callInstead(f.full, s.full, home, passed)
		}
	}
}

// newHome returns a function that runs a statement, and the positions of the arguments that it takes.
// For an asm goto it returns the number of the way out, and then any result.
func (u *unit) newHome(f *function, inst value.User, name string) (home *llir.Func, passed []int) {
	result := inst.(value.Value).Type()
	moved := u.CopyInstruction(inst)
	jump, jumps := moved.(*llir.TermCallBr)
	if jumps && types.IsVoid(result) {
		result = types.NewStruct(types.I32)
	} else if jumps {
		result = types.NewStruct(types.I32, result)
	}
	home = u.Declare(name, types.NewFunc(result)).(*llir.Func)
	entry := home.NewBlock("")
	call, _ := ir.CallOf(moved)
	slots := ir.Operands(moved)[1:] // after the callee
	for i, arg := range call.Args() {
		if isFoldable(arg) {
			*slots[i] = u.recompute(arg, &entry.Insts)
			continue
		}
		param := llir.NewParam("", arg.Type())
		home.Params, home.Sig.Params = append(home.Params, param), append(home.Sig.Params, arg.Type())
		*slots[i], passed = param, append(passed, i)
	}
	folds := len(entry.Insts) > 0
	if jumps {
		returnWayOut(home, jump)
	} else if entry.Insts = append(entry.Insts, moved.(llir.Instruction)); types.IsVoid(result) {
		entry.NewRet(nil)
	} else {
		entry.NewRet(moved.(value.Value))
	}
	home.Linkage = enum.LinkageInternal
	u.AddAttrs(home, append(codeAttrs(f.Func), "nounwind", "noredzone")...)
	if folds && !jumps { // the inliner folds constants, even at -O0
		u.AddAttrs(u.moveBody(home, name+".inner"), "alwaysinline")
	}
	u.AddAttrs(home, "noinline")
	if ir.HasAttr(f.Func, "noinline") {
		home.Comdat = f.Comdat
	}
	return home, passed
}

// codeAttrs returns those of f's attributes that say what machine code it may use and how it is unwound.
func codeAttrs(f *llir.Func) []string {
	return slices.DeleteFunc(slices.Clone(ir.Attrs(f)), func(attr string) bool {
		return !slices.ContainsFunc([]string{`"target-`, `"min-legal-vector-width"`, `"frame-pointer"`, "uwtable"},
			func(prefix string) bool { return strings.HasPrefix(attr, prefix) })
	})
}

func returnWayOut(home *llir.Func, jump *llir.TermCallBr) {
	home.Blocks[0].Term = jump
	result := home.Sig.RetType.(*types.StructType)
	exit := func(way int) value.Value {
		block := home.NewBlock(fmt.Sprint("way", way))
		var both value.Value = block.NewInsertValue(constant.NewZeroInitializer(result), i32(way), 0)
		// clang 14, which is the one to name labels by address, has no result on a jump.
		if len(result.Fields) > 1 && (way == 0 || strings.Contains(assemblyOf(jump).Constraint, "!i")) {
			both = block.NewInsertValue(both, jump, 1)
		}
		block.NewRet(both)
		return block
	}
	jump.NormalRetTarget = exit(0)
	for i := range jump.OtherRetTargets {
		jump.OtherRetTargets[i] = exit(i + 1)
	}
	relabel(jump, home)
}

func callInstead(body *llir.Func, inst value.User, home *llir.Func, passed []int) {
	original, _ := ir.CallOf(inst)
	call := &llir.InstCall{Callee: home, Typ: home.Sig.RetType}
	for _, i := range passed {
		call.Args = append(call.Args, original.Args()[i])
	}
	ir.CopyLocation(call, inst)
	var result value.Value = call
	for _, block := range body.Blocks {
		if jump, ok := block.Term.(*llir.TermCallBr); ok && value.User(jump) == inst {
			block.Insts = append(block.Insts, call)
			var cases []*llir.Case
			for i, target := range jump.OtherRetTargets {
				cases = append(cases, llir.NewCase(i32(i+1), target.(*llir.Block)))
			}
			if !types.IsVoid(jump.Type()) {
				result = block.NewExtractValue(call, 1)
			}
			block.NewSwitch(block.NewExtractValue(call, 0), jump.NormalRetTarget.(*llir.Block), cases...)
		} else if i := slices.IndexFunc(block.Insts, func(x llir.Instruction) bool { return value.User(x) == inst }); i >= 0 {
			block.Insts[i] = call
		}
	}
	substituteIn(body, map[value.Value]value.Value{inst.(value.Value): result})
}
