package pass

import (
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// tag is what labels for or from f are marked with: its address, unless all its callers are known.
func (f *function) tag() term {
	if f.dispatchesAtSymbol() {
		return concrete(f.Func)
	}
	return number(64, modelTag+1+uint64(f.id))
}

func (t *tracer) traceCallInstruction(inst *llir.InstCall) {
	call, _ := ir.CallOf(inst)
	if assembly, ok := call.Callee().(*llir.InlineAsm); ok {
		t.traceAssembly(inst, assembly, call.Args())
		return
	}
	if name := libraryName(call); name != "" {
		t.traceLibraryIntrinsic(inst, name)
		return
	}
	if isIntrinsic(inst) && !isCall(inst) {
		t.traceIntrinsic(inst)
		return
	}
	if isMustTail(inst) {
		t.releaseFrameObjects()
	}
	finish := t.traceCall(inst)
	t.emitInOrder(inst)
	if !isMustTail(inst) {
		finish()
	}
}

func (t *tracer) traceAssembly(inst *llir.InstCall, assembly *llir.InlineAsm, args []value.Value) {
	if strings.TrimSpace(assembly.Asm) != "" {
		t.lose(rt.LossAssembly, args...)
	} else if len(args) == 1 && strings.Contains(assembly.Constraint, ",0") && t.SameType(args[0].Type(), inst.Type()) {
		t.share(inst, args[0]) // a barrier that only hides a value from the optimiser
	}
	t.emitInOrder(inst)
}

// traceCall adds the hooks that precede a call or invoke, and returns what adds those that follow it.
func (t *tracer) traceCall(inst value.User) (finish func()) {
	if !isCall(inst) {
		return func() {}
	}
	t.passOuterDead()
	if runsCoroutine(calleeName(inst)) {
		t.aimAtAwaiter(inst)
		return func() {}
	}
	call, _ := ir.CallOf(inst)
	callee := directCallee(inst)
	// Aiming redirects a call to its model, so this is asked first.
	mayBeOutside := callee != nil && t.functionOf[callee] == nil && !t.hasModel(inst)
	if mayBeOutside && isSink(callee.GlobalName) {
		return func() {}
	}
	tag := t.aim(inst)
	passed := t.passArguments(call, tag)
	if mayBeOutside && !isMustTail(inst) {
		passed = t.watchPointers(call, tag) || passed
	}
	if isMustTail(inst) && t.variadicImage != nil { // a thunk hands on what it was given
		t.run(join(bareLabel(t.variadicImage), tag.code, do(stepArgument, variadicSlot)))
	}
	result := inst.(value.Value)
	return func() {
		collect := join(tag.code, do(stepReturned))
		switch {
		case ir.HasAttr(inst, "noreturn"):
		case len(t.uses[result]) > 0:
			t.labels[result] = t.ask(collect, ifPending)
		case passed || !types.IsVoid(result.Type()):
			t.run(collect, ifPending)
		}
	}
}

// passOuterDead tells the callee whether any frame below it is live.
func (t *tracer) passOuterDead() {
	if t.f.coroutine {
		t.printf("movl $$0,%%gs:%d", hotOuterDead)
		return
	}
	t.makeRoom(1)
	t.printf("movzbl %d($%d),${0:k}\nmovl ${0:k},%%gs:%d", t.blockID(), t.operand(t.colours, "r"), hotOuterDead)
}

// aim sends a call to a model or a full body where there is one, and returns the callee's tag.
func (t *tracer) aim(inst value.User) term {
	call, _ := ir.CallOf(inst)
	if t.hasModel(inst) {
		return t.aimAtModel(inst)
	}
	f := t.functionOf[directCallee(inst)]
	if f == nil || f.untraced || !f.inlinesFull {
		t.keepDispatch(inst)
	}
	if f != nil && !f.untraced {
		if f.inlinesFull || !f.dispatchesAtSymbol() {
			t.redirect(inst, f.full)
		}
		return f.tag()
	}
	t.pin(rt.UseCallee, call.Callee())
	if isVariable(call.Callee()) && !isMustTail(inst) {
		return t.aimThroughPointer(inst, call)
	}
	return concrete(call.Callee())
}

// passArguments reports whether any argument may be labelled.
func (t *tracer) passArguments(call ir.Call, tag term) bool {
	args := call.Args()
	var program code
	passed := false
	for i, arg := range args[:min(len(args), variadicSlot)] {
		label := t.passable(arg)
		if copied := ir.FindAttr(call.ArgAttrs(i), "byval"); copied != nil {
			label = bareLabel(t.loadImage(arg, copied.Type))
		}
		if !label.isLabelled() {
			continue
		}
		argument := join(label, tag.code, do(stepArgument, uint64(i)))
		if len(join(program, argument).operands()) > maxOperands {
			t.run(program)
			program = nil
		}
		program, passed = join(program, argument), true
	}
	t.run(program)
	if passed && call.Sig().Variadic {
		t.run(join(t.variadicLayout(call), tag.code, do(stepArgument, variadicSlot)), ifPending)
	}
	return passed
}

func (t *tracer) loadImage(address value.Value, of types.Type) value.Value {
	return t.loadLabel(address, types.NewArray(t.Size(of), types.I8))
}

// variadicLayout pushes an image of the register save area and the stack, as va_arg will read them.
func (t *tracer) variadicLayout(call ir.Call) code {
	const firstFloat = 6 * 8
	var puts code
	var integers, floats, stack, named uint64 = 0, firstFloat, 0, 0
	for i, arg := range call.Args() {
		if i == len(call.Sig().Params) {
			named = stack
		}
		argType, copied := arg.Type(), ir.FindAttr(call.ArgAttrs(i), "byval")
		if copied != nil {
			argType = copied.Type
		}
		size := roundUp(t.Size(argType), 8)
		isInteger := types.IsInt(argType) || types.IsPointer(argType)
		var place uint64
		switch {
		case copied == nil && isInteger && integers+size <= firstFloat:
			place, integers = integers, integers+size
		case copied == nil && !isInteger && !argType.Equal(types.X86_FP80) && size <= 16 && floats < registerSaveSize:
			place, floats = floats, floats+16
		default:
			stack = roundUp(stack, t.Align(argType))
			place, stack = registerSaveSize+stack-named, stack+size
		}
		if i >= len(call.Sig().Params) && i < variadicSlot {
			puts = join(puts, do(stepPutArgument, uint64(i), place))
		}
	}
	return join(do(stepNewImage, registerSaveSize+stack-named), puts, do(stepEndImage))
}

func roundUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }

// receiveArguments takes the labels that the caller left, or zeros if it left none for this function.
func (t *tracer) receiveArguments() {
	f := t.f.full
	if len(f.Params) == 0 && !f.Sig.Variadic && types.IsVoid(f.Sig.RetType) {
		return
	}
	t.printf("movq %%gs:%d,${0:q}\ncmpl $$0,%%gs:%d", hotZeros, hotPending)
	t.slowPath(join(t.f.tag().code, do(stepEnter)), true)
	received := t.finish(types.I32Ptr)
	labelAt := func(i int) value.Value {
		label := t.block.NewLoad(types.I32, t.block.NewGetElementPtr(types.I32, received, i32(i)))
		label.Volatile = true // the next call overwrites it
		ir.Attach(label, "nosanitize", t.tables.noSanitize)
		return label
	}
	if f.Sig.Variadic {
		t.variadicImage = labelAt(variadicSlot)
	}
	for i, param := range f.Params[:min(len(f.Params), variadicSlot)] {
		if copied := ir.FindAttr(param.Attrs, "byval"); copied != nil {
			t.storeImage(param, labelAt(i), t.Size(copied.Type))
		} else if len(t.uses[param]) > 0 {
			t.labels[param] = labelAt(i)
		}
	}
}

func (t *tracer) returnResult(result value.Value) {
	if result != nil {
		t.runWatched(join(t.passable(result), t.f.tag().code, do(stepLeave)), t.watchResult(result))
	}
}

// isSink reports whether an outside function only sends its arguments out of the program.
func isSink(name string) bool {
	for _, prefix := range []string{"__ubsan_handle_", "_ZNSolsE", "_ZNSo3put", "_ZNSo5write", "_ZNSo9_M_insert", "_ZSt16__ostream_insert", "_ZStlsI"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	switch strings.TrimSuffix(name, "_unlocked") {
	case "printf", "fprintf", "dprintf", "vprintf", "vfprintf", "__printf_chk", "__fprintf_chk", "__vfprintf_chk",
		"puts", "fputs", "putc", "fputc", "putchar", "__overflow", "perror",
		"exit", "_exit", "_Exit", "abort", "__assert_fail":
		return true
	}
	return false
}
