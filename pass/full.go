package pass

import (
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// A tracer instruments one full body.
type tracer struct {
	*unit
	site
	f        *function
	position map[*llir.Block]int

	uses       map[value.Value][]use
	labellable map[value.Value]bool
	// labels holds the i32 label of each value that has one computed. deferred holds the others'
	// terms, which become part of the hooks that use them.
	labels    map[value.Value]value.Value
	deferred  map[value.Value]term
	phiLabels map[*llir.InstPhi]*llir.InstPhi
	loadedIn  map[*llir.InstLoad]*llir.Block

	// colours points at the colours of the module's blocks, or at zeros if a frame below is live. A coroutine has none.
	colours       value.Value
	outerDead     value.Value // nil in a function without calls
	objectMark    value.Value // nil in a function without arrays
	variadicImage value.Value
	shared        map[*llir.InstAlloca]bool
	pathLengths   map[*llir.Block]value.Value // on entering each block, where a register has it
	// onEntry holds what is left to do, for an invoke, in the block that it returns to.
	onEntry map[*llir.Block]func()
}

func (u *unit) instrumentFull(f *function) {
	if f.untraced {
		return
	}
	t := &tracer{
		unit: u, f: f, position: map[*llir.Block]int{},
		site:   site{converted: map[word]value.Value{}, clobbersAVX: usesAVX(f.full), noSanitize: u.tables.noSanitize},
		labels: map[value.Value]value.Value{}, deferred: map[value.Value]term{},
		shared: sharedVariables(f), loadedIn: map[*llir.InstLoad]*llir.Block{},
		phiLabels: map[*llir.InstPhi]*llir.InstPhi{}, onEntry: map[*llir.Block]func(){},
	}
	t.findUses()
	t.findLabellable()
	t.declarePathLengths()
	afterTailCall := followsTransfer(f.full)
	for i, block := range f.full.Blocks {
		t.position[block] = i
		t.declarePhiLabels(block)
		if isMustTail(callOf(block)) {
			afterTailCall[ir.Successors(block)[0]] = true
		}
	}
	for _, block := range reversePostorder(f.full) {
		if afterTailCall[block] {
			block.Insts = slices.DeleteFunc(block.Insts, u.isMarker)
		} else if !neverRuns(block) {
			t.traceBlock(block)
		}
	}
	rejoinTailCalls(f.full)
}

func usesAVX(f *llir.Func) bool {
	return slices.ContainsFunc(ir.Attrs(f), func(attr string) bool {
		return strings.HasPrefix(attr, `"target-features"`) && strings.Contains(attr, "+avx")
	})
}

func (t *tracer) blockID() int32 { return t.graph.Funcs[t.f.id].Entry + int32(t.position[t.block]) }

func (t *tracer) emit(inst llir.Instruction) { t.block.Insts = append(t.block.Insts, inst) }

// emitInOrder emits an instruction that may crash or have effects, after the hooks that precede it.
func (t *tracer) emitInOrder(inst llir.Instruction) {
	t.flush()
	t.emit(inst)
}

func (t *tracer) traceBlock(block *llir.Block) {
	t.block = block
	phis, head := phisOf(block), headLength(block)
	body := block.Insts[head:]
	block.Insts = slices.Clone(block.Insts[:head])
	for _, phi := range phis {
		if label := t.phiLabels[phi]; label != nil {
			block.Insts = slices.Insert(block.Insts, 0, llir.Instruction(label))
		}
	}
	if length, ok := t.pathLengths[block].(*llir.InstPhi); ok {
		block.Insts = slices.Insert(block.Insts, 0, llir.Instruction(length))
	}
	if t.position[block] == 0 {
		body = t.enterFunction(body)
	} else {
		if finishInvoke := t.onEntry[block]; finishInvoke != nil {
			finishInvoke()
		}
		t.enterBlock()
	}
	probe := t.graph.Blocks[t.blockID()].FirstLine
	for i, ahead := 0, 0; i < len(body); i++ {
		if !t.isMarker(body[i]) {
			t.traceInstruction(body[i])
			continue
		}
		if ahead == 0 {
			ahead = t.linesThatMustFollow(body[i:])
			t.setProbes(probe, ahead)
		}
		probe, ahead = probe+1, ahead-1
	}
	t.passPhiLabels()
	t.traceTerminator()
	t.flush()
}

// enterFunction emits what a call of the function starts with, and returns the rest of the block.
func (t *tracer) enterFunction(body []llir.Instruction) []llir.Instruction {
	var rest []llir.Instruction
	var frame []*llir.InstAlloca
	for _, inst := range body {
		if alloca, ok := inst.(*llir.InstAlloca); ok && (alloca.NElems == nil || !isVariable(alloca.NElems)) {
			frame = append(frame, alloca)
			t.emit(alloca)
		} else {
			rest = append(rest, inst)
		}
	}
	if !t.f.coroutine {
		t.chooseColours()
	}
	t.enterBlock()
	t.receiveArguments()
	t.addFrameObjects(frame)
	return rest
}

func (t *tracer) chooseColours() {
	if slices.ContainsFunc(t.f.Blocks, func(block *llir.Block) bool { return callOf(block) != nil }) {
		t.printf("movl %%gs:%d,$0", hotOuterDead)
		t.outerDead = t.finish(types.I32)
	}
	t.printf("movl %s,${0:k}\naddq ($%d),$0", t.moduleField(moduleFirstBlock), t.operand(t.tables.colours, "r"))
	t.printf("testb $$%d,%%gs:%d\ncmovzq %%gs:%d,$0", colourDeadAfterCall, hotOuterDead, hotZeros)
	t.colours = t.finish(types.I8Ptr)
}

func (t *tracer) traceInstruction(inst llir.Instruction) {
	switch inst := inst.(type) {
	case *llir.InstAlloca:
		t.traceDynamicAlloca(inst)
	case *llir.InstLoad:
		t.loadedIn[inst] = t.block
		t.traceLoad(inst)
	case *llir.InstStore:
		t.traceStore(inst.Dst, inst.Src)
		t.emitInOrder(inst)
	case *llir.InstAtomicRMW:
		t.traceAtomicUpdate(inst)
	case *llir.InstCmpXchg:
		t.traceCompareExchange(inst)
	case *llir.InstFence, *llir.InstVAArg:
		t.emitInOrder(inst)
	case *llir.InstUDiv, *llir.InstSDiv, *llir.InstURem, *llir.InstSRem:
		t.traceDivision(inst)
	case *llir.InstCall:
		t.traceCallInstruction(inst)
	default:
		t.emit(inst)
		t.traceValue(inst, rt.LossInstruction)
	}
}

// traceDivision reports the divisor before it can trap, and keeps later probes after the division.
func (t *tracer) traceDivision(inst llir.Instruction) {
	divisor := operandsOf(inst)[1]
	width := scalarWidth(divisor.Type())
	if width > 0 && width <= 64 && isVariable(divisor) {
		t.run(join(t.leaf(divisor).code, do(stepEvent, uint64(rt.EventDivisor))))
		t.emitInOrder(inst)
		t.printf("# after $%d", t.operand(t.convert(word{operand: inst.(value.Value), role: asValue}), "r"))
	} else {
		t.emitInOrder(inst)
	}
	t.traceValue(inst, rt.LossInstruction)
}

func (t *tracer) traceTerminator() {
	switch term := t.block.Term.(type) {
	case *llir.TermCondBr:
		t.runWatched(join(t.termOf(term.Cond).code, do(stepEvent, uint64(rt.EventBranch))), t.watchCondition(term.Cond))
	case *llir.TermSwitch:
		if width := scalarWidth(term.X.Type()); width > 0 && width <= 64 {
			t.runWatched(join(t.termOf(term.X).code, do(stepEvent, uint64(rt.EventSwitch))), t.watch(rt.OpConstant, term.X, nil))
		} else {
			t.lose(rt.LossInstruction, term.X)
		}
	case *llir.TermIndirectBr:
		t.pin(rt.UseCallee, term.Addr)
		t.redirectComputedGoto(term)
	case *llir.TermCallBr:
		call, _ := ir.CallOf(term)
		t.lose(rt.LossAssembly, call.Args()...)
	case *llir.TermInvoke:
		t.onEntry[term.NormalRetTarget.(*llir.Block)] = t.traceCall(term)
	case *llir.TermRet:
		t.returnResult(term.X)
		t.leaveFunction()
	case *llir.TermResume:
		t.leaveFunction()
	}
}

func (t *tracer) leaveFunction() {
	t.releaseFrameObjects()
	if t.outerDead != nil {
		t.makeRoom(1)
		t.printf("movl $%d,%%gs:%d", t.operand(t.outerDead, "r"), hotOuterDead)
	}
}

// redirectComputedGoto turns the jump into a switch, since the program's label addresses are those
// of the lean body.
func (t *tracer) redirectComputedGoto(jump *llir.TermIndirectBr) {
	if len(jump.ValidTargets) == 0 {
		return
	}
	var index value.Value = i32(0)
	var cases []*llir.Case
	for i := 1; i < len(jump.ValidTargets); i++ {
		target := jump.ValidTargets[i].(*llir.Block)
		address := constant.NewBlockAddress(t.f.Func, t.f.Blocks[t.position[target]])
		index = t.block.NewSelect(t.block.NewICmp(enum.IPredEQ, jump.Addr, address), i32(i), index)
		cases = append(cases, llir.NewCase(i32(i), target))
	}
	t.block.Term = llir.NewSwitch(index, jump.ValidTargets[0].(*llir.Block), cases...)
	ir.CopyLocation(t.block.Term, jump)
}
