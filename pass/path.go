package pass

import (
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// From one call to the next, the path's length is kept in a register and only written to the
// trace. Reading it back in every block would chain all blocks on the latency of memory.

// declarePathLengths gives a phi for the length to each block where ways meet with no call between.
func (t *tracer) declarePathLengths() {
	t.pathLengths = map[*llir.Block]value.Value{}
	if t.f.coroutine {
		return
	}
	count := predecessors(t.f.full)
	for _, block := range t.f.full.Blocks {
		if callOf(block) != nil {
			continue
		}
		for _, next := range ir.Successors(block) {
			if count[next] > 1 && t.pathLengths[next] == nil && !neverRuns(next) {
				t.pathLengths[next] = &llir.InstPhi{Typ: types.I64}
			}
		}
	}
}

// enterBlock counts the block, logs it unless the path is full, and stops the run if the block is dead.
func (t *tracer) enterBlock() {
	id, position := t.blockID(), t.position[t.block]
	if t.f.counted[position] {
		t.printf("incb %s", t.symbolAt(t.tables.counters, int(id)))
	}
	if position == 0 {
		t.stopAtStepLimit()
	}
	var length value.Value
	if before := t.pathLengths[t.block]; before != nil {
		length = t.block.NewAdd(before, i64(1))
		t.logBlockAt(length)
	} else {
		t.logBlockAfterCall()
	}
	if t.f.coroutine {
		return
	}
	// Other blocks follow these with no choice made, so a test there would save little.
	if t.f.counted[position] || position == 0 {
		t.printf("testb $$%d,%d($%d)", colourDead, id, t.operand(t.colours, "r"))
		t.slowPath(do(stepStop), false)
	}
	if next := ir.Successors(t.block); len(next) > 0 && !t.endsInCall() {
		t.passPathLength(length, next)
	}
}

func (t *tracer) stopAtStepLimit() {
	t.loadPathLength()
	t.printf("cmpl %%gs:%d,${0:k}\nsetae %%r11b\ntestb %%r11b,%%r11b", hotStepLimit)
	t.slowPath(do(stepStop), false)
}

func (t *tracer) endsInCall() bool { return t.graph.Blocks[t.blockID()].End == graph.EndCall }

const lastPathEntry = rt.TraceHeaderSize - 4 // added to the header and four times the length

func (t *tracer) logBlockAt(length value.Value) {
	n := t.operand(length, "r")
	t.printf("cmpq %%gs:%d,$%d\nja 1f\nmovq %%gs:%d,%%r11", hotMaxPath, n, hotHeader)
	t.loadBlockNumber()
	t.printf("movl ${0:k},%d(%%r11,$%d,4)\nmovl ${%[2]d:k},%d(%%r11)\n1:", lastPathEntry, n, headerPathLength)
}

func (t *tracer) logBlockAfterCall() {
	t.loadPathLength()
	t.printf("cmpq %%gs:%d,${0:q}\njae 1f\nincl %d(%%r11)\nleaq (%%r11,${0:q},4),%%r11", hotMaxPath, headerPathLength)
	t.loadBlockNumber()
	t.printf("movl ${0:k},%d(%%r11)\n1:", rt.TraceHeaderSize)
}

func (t *tracer) loadPathLength() {
	t.printf("movq %%gs:%d,%%r11\nmovl %d(%%r11),${0:k}", hotHeader, headerPathLength)
}

func (t *tracer) loadBlockNumber() {
	t.printf("movl %s,${0:k}\naddl $$%d,${0:k}", t.moduleField(moduleFirstBlock), t.blockID())
}

func (t *tracer) passPathLength(length value.Value, successors []*llir.Block) {
	if length == nil {
		t.loadPathLength()
		length = t.finish(types.I64)
	}
	for _, next := range successors {
		if phi, ok := t.pathLengths[next].(*llir.InstPhi); ok {
			phi.Incs = append(phi.Incs, llir.NewIncoming(length, t.block))
		} else {
			t.pathLengths[next] = length
		}
	}
}

// linesThatMustFollow counts the lines that begin before the first instruction that may crash.
func (t *tracer) linesThatMustFollow(insts []llir.Instruction) (lines int) {
	for _, inst := range insts {
		if t.isMarker(inst) {
			lines++
			continue
		}
		switch inst.(type) {
		case *llir.InstAdd, *llir.InstSub, *llir.InstMul, *llir.InstAnd, *llir.InstOr, *llir.InstXor, *llir.InstShl, *llir.InstLShr,
			*llir.InstAShr, *llir.InstICmp, *llir.InstSelect, *llir.InstGetElementPtr, *llir.InstBitCast, *llir.InstTrunc,
			*llir.InstZExt, *llir.InstSExt, *llir.InstPtrToInt, *llir.InstIntToPtr:
		default:
			if !strings.HasPrefix(calleeName(inst), "llvm.dbg.") {
				return lines
			}
		}
	}
	return lines
}

// setProbes sets several in one store where it can.
func (t *tracer) setProbes(first int32, count int) {
	t.printf("movq %s,%%r11", t.moduleField(moduleProbes))
	for _, store := range []struct {
		size int
		text string
	}{{4, "movl $$0x01010101"}, {2, "movw $$0x0101"}, {1, "movb $$1"}} {
		for ; count >= store.size; first, count = first+int32(store.size), count-store.size {
			t.printf("%s,%d(%%r11)", store.text, first)
		}
	}
}

func (t *tracer) moduleField(offset int) string { return t.symbolAt(t.tables.descriptor, offset) }
