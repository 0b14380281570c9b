package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// scopedVariable returns the variable of a lifetime marker, or nil.
func scopedVariable(inst any) *llir.InstAlloca {
	if !isLifetimeMarker(inst) {
		return nil
	}
	call, _ := ir.CallOf(inst)
	args := call.Args()
	alloca, _ := objectOf(args[len(args)-1]).(*llir.InstAlloca)
	return alloca
}

// shareSlots has a full body optimised if its frame would otherwise be much larger than the lean
// one's. Only then do variables of different scopes share a place.
func (u *unit) shareSlots(f *function) {
	if ir.HasAttr(f.Func, "optnone") || ir.HasAttr(f.Func, "sanitize_address") || f.coroutine {
		return
	}
	var total, peak int64
	counted, liveOnEntry := map[*llir.InstAlloca]bool{}, map[*llir.Block]int64{}
	for _, block := range reversePostorder(f.Func) {
		live := liveOnEntry[block]
		for _, inst := range block.Insts {
			variable := scopedVariable(inst)
			if variable == nil {
				continue
			}
			size := int64(u.Size(variable.ElemType))
			if intrinsicName(inst) == "lifetime.end" {
				live -= size
				continue
			}
			if !counted[variable] {
				counted[variable], total = true, total+size
			}
			live += size
			peak = max(peak, live)
		}
		for _, next := range ir.Successors(block) {
			liveOnEntry[next] = live
		}
	}
	const worthSaving = 512
	if saved := total - peak; saved >= worthSaving && saved >= peak/2 {
		f.sharesSlots, f.optimisesFull = true, true
	}
}

func (t *tracer) traceLifetimeMarker(inst *llir.InstCall) {
	// Without markers no two objects share a place, so bounds hold for the whole call.
	if !t.f.sharesSlots && !t.f.coroutine && !ir.HasAttr(t.f.full, "sanitize_address") && !ir.HasAttr(t.f.full, "sanitize_memory") {
		return
	}
	t.emitInOrder(inst)
	if variable := scopedVariable(inst); t.f.sharesSlots && variable != nil && holdsArray(variable.ElemType) && intrinsicName(inst) == "lifetime.start" {
		t.run(join(concrete(variable).code, number(64, t.Size(variable.ElemType)).code, do(stepReplaceObject)), ifLabelling)
	}
}

// sharedVariables returns those that may share a place. Their bounds are told as their scopes begin.
func sharedVariables(f *function) map[*llir.InstAlloca]bool {
	if !f.sharesSlots {
		return nil
	}
	shared := map[*llir.InstAlloca]bool{}
	for _, inst := range instructions(f.full) {
		shared[scopedVariable(inst)] = true
	}
	return shared
}

// addFrameObjects tells the runtime the bounds of the frame's arrays. Those of a coroutine lie in a block of the heap.
func (t *tracer) addFrameObjects(frame []*llir.InstAlloca) {
	if t.f.coroutine {
		return
	}
	arrays := slices.DeleteFunc(slices.Clone(frame), func(a *llir.InstAlloca) bool {
		return a.NElems == nil && !holdsArray(a.ElemType) || t.shared[a]
	})
	if len(arrays) == 0 && (t.f.sharesSlots || countAllocas(t.f.Func) > len(frame)) {
		// Arrays of variable size or in shared slots come later, and need a mark to be released to.
		arrays = append(arrays, t.block.NewAlloca(types.I8))
	}
	for group := range slices.Chunk(arrays, maxOperands) {
		var program code
		for _, alloca := range group {
			program = join(program, t.addObject(alloca))
		}
		if t.objectMark == nil {
			t.objectMark = t.ask(program, ifLabelling)
		} else {
			t.run(program, ifLabelling)
		}
	}
}

func countAllocas(f *llir.Func) int {
	count := 0
	for _, inst := range instructions(f) {
		if _, ok := inst.(*llir.InstAlloca); ok {
			count++
		}
	}
	return count
}

func (t *tracer) addObject(alloca *llir.InstAlloca) code {
	size := number(64, t.Size(alloca.ElemType))
	if alloca.NElems != nil {
		size = apply(rt.OpMul, 64, resize(concrete(alloca.NElems), 64, rt.OpZExt), size)
	}
	return join(concrete(alloca).code, size.code, do(stepAddObject))
}

func (t *tracer) traceDynamicAlloca(inst *llir.InstAlloca) {
	if inst.NElems != nil {
		count := resize(t.termOf(inst.NElems), 64, rt.OpZExt)
		size := apply(rt.OpMul, 64, count, number(64, t.Size(inst.ElemType)))
		t.run(join(size.code, do(stepPin, uint64(rt.UseAllocation))))
	}
	t.emitInOrder(inst)
	t.run(t.addObject(inst), ifLabelling)
}

func (t *tracer) releaseFrameObjects() {
	t.run(join(bareLabel(t.objectMark), do(stepRelease)))
}
