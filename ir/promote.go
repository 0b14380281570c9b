package ir

import (
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// A variable is an alloca that is only loaded and stored whole.
type variable struct {
	alloca    *llir.InstAlloca
	escapes   bool
	written   []int            // the blocks that store to it, ascending
	readFirst []int            // the blocks that load it before any store of their own
	declares  []*llir.InstCall // its debug records
	current   value.Value      // its value at the point that renaming has reached
}

// variables finds the promotable allocas. The map also takes to its variable
// each bitcast that is made for lifetime markers alone.
func (m *Module) variables(g *flowGraph) ([]*variable, map[value.Value]*variable) {
	var list []*variable
	byAddress := map[value.Value]*variable{}
	for _, inst := range g.blocks[0].Insts {
		if alloca, ok := inst.(*llir.InstAlloca); ok && alloca.NElems == nil {
			byAddress[alloca] = &variable{alloca: alloca}
			list = append(list, byAddress[alloca])
		}
	}
	for i, block := range g.blocks {
		eachUser(block, func(inst value.User) {
			for _, slot := range Operands(inst) {
				if v := byAddress[*slot]; v != nil && !m.noteUse(v, inst, slot, i, byAddress) {
					v.escapes = true
				}
			}
		})
	}
	for address, v := range byAddress {
		if v.escapes {
			delete(byAddress, address)
		}
	}
	return slices.DeleteFunc(list, func(v *variable) bool { return v.escapes }), byAddress
}

// noteUse records one use of v's address, and reports whether promotion can remove it.
func (m *Module) noteUse(v *variable, inst value.User, slot *value.Value, block int, byAddress map[value.Value]*variable) bool {
	if isLifetimeMarker(inst) {
		return true
	}
	if *slot != value.Value(v.alloca) {
		return false
	}
	switch inst := inst.(type) {
	case *llir.InstLoad:
		if !endsWith(v.written, block) && !endsWith(v.readFirst, block) {
			v.readFirst = append(v.readFirst, block)
		}
		return !inst.Volatile && m.SameType(inst.ElemType, v.alloca.ElemType)
	case *llir.InstStore:
		if !endsWith(v.written, block) {
			v.written = append(v.written, block)
		}
		return !inst.Volatile && slot == unwrapSlot(&inst.Dst) && m.SameType(inst.Src.Type(), v.alloca.ElemType)
	case *llir.InstBitCast:
		byAddress[inst] = v
		return true
	case *llir.InstCall:
		if !IsDebugRecord(inst) {
			return false
		}
		if m.extras[inst].record.kind == "declare" {
			v.declares = append(v.declares, inst)
		}
		return true
	}
	return false
}

func endsWith(list []int, n int) bool { return len(list) > 0 && list[len(list)-1] == n }

func calleeName(inst any) string {
	if call, ok := CallOf(inst); ok {
		if f, ok := call.Callee().(*llir.Func); ok {
			return f.GlobalName
		}
	}
	return ""
}

func isLifetimeMarker(inst any) bool { return strings.HasPrefix(calleeName(inst), "llvm.lifetime.") }

// callsReturnsTwice reports whether f calls setjmp or a function like it.
func callsReturnsTwice(f *llir.Func) bool {
	found := false
	for _, block := range f.Blocks {
		eachUser(block, func(inst value.User) {
			if _, isCall := CallOf(inst); isCall && !found {
				found = HasAttr(inst, "returns_twice") || calleeName(inst) == "llvm.eh.sjlj.setjmp"
			}
		})
	}
	return found
}

// promote moves local variables from memory into registers, as LLVM's mem2reg
// does, after removing unreachable blocks. A variable that is read before it is
// written reads as zero. Volatile variables stay, and so do all those of a
// function that calls setjmp, whose values must survive the jump.
//
// A line such as `x = y;` is left with no instruction, so note lines beforehand.
func (m *Module) promote(f *llir.Func) {
	m.RemoveUnreachable(f)
	if len(f.Blocks) == 0 || callsReturnsTwice(f) {
		return
	}
	g := newFlowGraph(f)
	list, byAddress := m.variables(g)
	if len(list) == 0 {
		return
	}
	r := &renamer{
		Module: m, graph: g, byAddress: byAddress,
		children: make([][]int, len(g.blocks)),
		joins:    make([][]join, len(g.blocks)),
		loaded:   map[value.Value]value.Value{},
	}
	dominator := g.dominators()
	for block := 1; block < len(dominator); block++ {
		r.children[dominator[block]] = append(r.children[dominator[block]], block)
	}
	frontier := g.frontiers(dominator)
	checksInitialisation := HasAttr(f, "sanitize_memory")
	for _, v := range list {
		v.current = zeroValue(v.alloca.ElemType)
		if checksInitialisation {
			v.current = constant.NewUndef(v.alloca.ElemType)
		}
		r.placePhis(v, frontier)
	}
	r.rename(0)
	for _, block := range g.blocks {
		replaceOperands(block, r.loaded)
	}
}

func zeroValue(t types.Type) constant.Constant {
	switch t := t.(type) {
	case *types.IntType:
		return constant.NewInt(t, 0)
	case *types.PointerType:
		return constant.NewNull(t)
	}
	return constant.NewZeroInitializer(t)
}

// A join is a new phi and the variable that it merges.
type join struct {
	phi      *llir.InstPhi
	variable *variable
}

type renamer struct {
	*Module
	graph     *flowGraph
	byAddress map[value.Value]*variable
	children  [][]int // the dominator tree
	joins     [][]join
	loaded    map[value.Value]value.Value // what each removed load would have read
	undo      []assignment
}

type assignment struct {
	variable *variable
	previous value.Value
}

// placePhis makes a phi at each block of the stores' iterated frontier where v is live.
func (r *renamer) placePhis(v *variable, frontier [][]int) {
	if len(v.readFirst) == 0 || len(v.written) == 1 && v.written[0] == 0 {
		return
	}
	needsPhi := r.graph.liveIn(v)
	for work := slices.Clone(v.written); len(work) > 0; work = work[1:] {
		for _, block := range frontier[work[0]] {
			if needsPhi[block] {
				delete(needsPhi, block)
				r.joins[block] = append(r.joins[block], join{&llir.InstPhi{Typ: v.alloca.ElemType}, v})
				work = append(work, block)
			}
		}
	}
}

// rename rewrites a block and all that it dominates.
func (r *renamer) rename(index int) {
	block := r.graph.blocks[index]
	mark := len(r.undo)
	insts := make([]llir.Instruction, 0, len(block.Insts))
	var records []llir.Instruction // these may not come before a phi or a landingpad
	for _, j := range r.joins[index] {
		insts = append(insts, j.phi)
		records = r.assign(records, j.variable, j.phi)
	}
	opening := len(phis(block))
	if opening < len(block.Insts) {
		if _, ok := block.Insts[opening].(*llir.InstLandingPad); ok {
			opening++
		}
	}
	insts = append(append(insts, block.Insts[:opening]...), records...)
	for _, inst := range block.Insts[opening:] {
		insts = r.rewrite(insts, inst)
	}
	block.Insts = insts

	for _, next := range r.graph.succs[index] {
		for _, j := range r.joins[next] {
			j.phi.Incs = append(j.phi.Incs, llir.NewIncoming(j.variable.current, block))
		}
	}
	for _, child := range r.children[index] {
		r.rename(child)
	}
	for _, a := range slices.Backward(r.undo[mark:]) {
		a.variable.current = a.previous
	}
	r.undo = r.undo[:mark]
}

// rewrite appends to insts what remains of inst.
func (r *renamer) rewrite(insts []llir.Instruction, inst llir.Instruction) []llir.Instruction {
	switch inst := inst.(type) {
	case *llir.InstLoad:
		if v := r.byAddress[Unwrap(inst.Src)]; v != nil {
			r.loaded[inst] = v.current
			return insts
		}
	case *llir.InstStore:
		if v := r.byAddress[Unwrap(inst.Dst)]; v != nil {
			stored := Unwrap(inst.Src)
			if source, ok := r.loaded[stored]; ok {
				stored = source
			}
			return r.assign(insts, v, stored)
		}
	case *llir.InstAlloca, *llir.InstBitCast:
		if r.byAddress[inst.(value.Value)] != nil {
			return insts
		}
	case *llir.InstCall: // a lifetime marker or a debug record
		if n := len(inst.Args); n > 0 && r.byAddress[Unwrap(inst.Args[n-1])] != nil {
			return insts
		}
	}
	return append(insts, inst)
}

// assign makes val the variable's value, and appends the debug records that say so.
func (r *renamer) assign(insts []llir.Instruction, v *variable, val value.Value) []llir.Instruction {
	r.undo = append(r.undo, assignment{v, v.current})
	v.current = val
	for _, declare := range v.declares {
		insts = append(insts, r.valueRecord(declare, val))
	}
	return insts
}
