package pass

import (
	"fmt"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/colorgo/colorgo/ir"
)

// The names of private copies end in these.
const (
	fullSuffix     = ".full"
	borrowedSuffix = ".borrowed"
)

// dispatchesAtSymbol reports whether the lean body tests the mode. Otherwise only this module's
// bodies call f: lean ones go straight to the lean body, and the full body makes the test.
func (f *function) dispatchesAtSymbol() bool { return f.entered || !isLocal(f.Linkage) }

// isForcedInline reports whether f must be inlined, as its builtins and assembly may depend on it.
// It then runs whichever body its caller runs.
func (f *function) isForcedInline() bool {
	return ir.HasAttr(f.Func, "alwaysinline") && !isInterposable(f.Linkage) && !f.coroutine
}

// withdrawEffectAttrs stops the optimiser from merging or dropping calls of functions declared pure,
// which now count and trace. Names reserved to the C library keep their promises.
func (u *unit) withdrawEffectAttrs() {
	mayBeOurs := func(f *llir.Func) bool {
		isReserved := f != nil && (strings.HasPrefix(f.GlobalName, "llvm.") || strings.HasPrefix(f.GlobalName, "__"))
		return !isReserved || u.functionOf[f] != nil
	}
	for _, f := range u.LLIR.Funcs {
		if mayBeOurs(f) {
			u.RemoveEffectAttrs(f)
		}
		for _, block := range f.Blocks {
			if call := callOf(block); call != nil && mayBeOurs(directCallee(call)) {
				u.RemoveEffectAttrs(call)
			}
		}
	}
}

func (u *unit) cloneFull(f *function) {
	if f.untraced {
		return
	}
	f.inlinesFull = f.inlinesFull || f.isForcedInline()
	f.full = u.clone(f.Func, strings.TrimPrefix(f.GlobalName, "\x01")+fullSuffix)
	f.full.UnnamedAddr = enum.UnnamedAddrNone
	u.keepNameInLineTables(f.full)
	// Hooks put their operands below the stack pointer.
	u.AddAttrs(f.full, "noredzone")
	if f.Section == "" && !ir.HasAttr(f.Func, `"implicit-section-name"`) {
		u.placeWithFullBodies(f.full)
	}
	if f.inlinesFull {
		u.AddAttrs(f.full, "alwaysinline")
		return
	}
	f.full.Comdat = f.Comdat
	u.RemoveAttrs(f.full, "alwaysinline", "inlinehint", "optsize", "minsize", "optdebug")
	u.AddAttrs(f.full, "noinline")
	if f.coroutine || f.optimisesFull || f.awaitsInlining {
		// LLVM's call graph does not see into a prologue, and the passes that follow it would miss this body.
		u.Keep(f.full)
	}
	if !f.optimisesFull {
		// Hooks leave the optimiser little to gain. Registers are still allocated as the user's level has it.
		u.AddAttrs(f.full, "optnone")
	}
}

// placeWithFullBodies keeps code that a program does not run alone apart from the code that it does.
func (u *unit) placeWithFullBodies(f *llir.Func) {
	if f.Section = FullSection; u.options.FunctionSections {
		f.Section += "." + f.GlobalName
	}
}

// keepNameInLineTables makes line tables name a private function, which has no symbol to name it.
// Otherwise LLVM leaves out of them any function that has nothing inlined.
func (u *unit) keepNameInLineTables(f *llir.Func) {
	subprogram, ok := ir.Attachment(f, "dbg")
	if !ok {
		return
	}
	var compileUnit ir.Node
	if _, err := fmt.Sscanf(u.NodeField(subprogram, "unit"), "!%d", &compileUnit); err != nil {
		return
	}
	if u.NodeField(compileUnit, "emissionKind") != "LineTablesOnly" {
		return
	}
	u.addNodeField(compileUnit, "debugInfoForProfiling", "true")
	if name, _, _ := strings.Cut(f.GlobalName, "."); strings.HasPrefix(name, "_Z") {
		u.addNodeField(subprogram, "linkageName", ir.Quote(name))
	}
}

func (u *unit) addNodeField(n ir.Node, name, text string) {
	if u.NodeField(n, name) == "" {
		u.SetNodeText(n, strings.TrimSuffix(u.NodeText(n), ")")+", "+name+": "+text+")")
	}
}

// addDispatch puts the test of f's mode in front of one body, as raw code:
//
//	cmpb $0, modes+id(%rip)
//	jne  f.full
//
// A jump before the frame is built suits every signature, variadic ones too, and leaves no trace in
// a backtrace. The inliner leaves such a prologue behind, so lean code is optimised as usual.
func (u *unit) addDispatch(f *function) {
	const jumpIfZero, jumpIfNotZero = 0x84, 0x85
	switch {
	case f.untraced:
	case f.dispatchesAtSymbol():
		u.setPrologue(f.Func, f.id, jumpIfNotZero, f.full)
	case !f.inlinesFull:
		u.setPrologue(f.full, f.id, jumpIfZero, f.Func)
	}
}

func (u *unit) setPrologue(body *llir.Func, id int32, jump byte, other *llir.Func) {
	var parts []constant.Constant
	if body.Prologue != nil {
		parts = append(parts, body.Prologue) // clang 14's -fsanitize=function
	}
	if u.marksBranchTargets {
		const endbr64 = "\xf3\x0f\x1e\xfa"
		parts = append(parts, constant.NewCharArrayFromString(endbr64))
	}
	var start int64
	for _, part := range parts {
		start += int64(u.Size(part.Type()))
	}
	const compareEnd, jumpEnd = 7, 13
	parts = append(parts,
		constant.NewCharArray([]byte{0x80, 0x3d}), displacement(u.tables.modes, body, int64(id)-start-compareEnd),
		constant.NewCharArray([]byte{0, 0x0f, jump}), displacement(other, body, -start-jumpEnd))
	prologue := structOf(parts...)
	prologue.Typ.Packed = true
	body.Prologue = prologue
}

// displacement returns to - from + offset in 32 bits.
func displacement(to, from constant.Constant, offset int64) constant.Constant {
	distance := constant.NewSub(constant.NewPtrToInt(to, types.I64), constant.NewPtrToInt(from, types.I64))
	return constant.NewTrunc(constant.NewAdd(distance, i64(offset)), types.I32)
}
