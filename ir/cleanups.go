package ir

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"
)

// threadCleanups gives each way out of a scope its own copy of the scope's
// cleanup code, after removing unreachable blocks. It must run before promote.
//
// clang sends break, return and falling off the end through one run of
// destructors, and then switches on a hidden variable to part them again:
//
//	store 1, %dest; br %cleanup        br %cleanup.1
//	store 2, %dest; br %cleanup   =>   br %cleanup.2
//	cleanup: ...; switch (load %dest)  cleanup.1: ...; br %return
//	                                   cleanup.2: ...; br %loop.end
//
// In the graph on the left, every way in seems to lead to every way out. A
// function is left as it is if the copies would be large.
func (m *Module) threadCleanups(f *llir.Func) {
	m.RemoveUnreachable(f)
	slot := cleanupSlot(f)
	if slot == nil {
		return
	}
	g := newFlowGraph(f)
	_, byAddress := m.variables(g)
	if byAddress[slot] == nil {
		return
	}
	// The markers of variables that will be promoted make up most cleanups.
	for _, block := range f.Blocks {
		block.Insts = slices.DeleteFunc(block.Insts, func(inst llir.Instruction) bool {
			if cast, ok := inst.(*llir.InstBitCast); ok {
				return byAddress[cast] != nil
			}
			call, ok := inst.(*llir.InstCall)
			return ok && isLifetimeMarker(call) && byAddress[Unwrap(call.Args[len(call.Args)-1])] != nil
		})
	}
	t := &threader{Module: m, f: f, slot: slot, region: map[*llir.Block]bool{}, copies: map[int64]map[value.Value]value.Value{}}
	for index := range g.liveIn(byAddress[slot]) {
		if m.addressed[f] && !g.blocks[index].IsUnnamed() { // a blockaddress may mention it
			return
		}
		t.region[g.blocks[index]] = true
	}
	if t.region[f.Blocks[0]] || !t.storesConstants() || !t.affordable() || !demote(f, t.region) {
		return
	}
	t.thread()
	m.RemoveUnreachable(f)
}

// cleanupSlot finds the hidden variable: the one read by a switch that is on no line.
func cleanupSlot(f *llir.Func) *llir.InstAlloca {
	if _, hasLines := Attachment(f, "dbg"); !hasLines {
		return nil
	}
	for _, block := range f.Blocks {
		term, ok := block.Term.(*llir.TermSwitch)
		if !ok {
			continue
		}
		if load, ok := term.X.(*llir.InstLoad); ok && len(load.Metadata) == 0 {
			if slot, ok := load.Src.(*llir.InstAlloca); ok {
				return slot
			}
		}
	}
	return nil
}

type threader struct {
	*Module
	f      *llir.Func
	slot   *llir.InstAlloca
	region map[*llir.Block]bool // the blocks entered while the slot's value matters
	// copies takes the region's blocks and values to their copies for each destination.
	copies map[int64]map[value.Value]value.Value
	added  map[*llir.Block][]*llir.Block // each block's copies, in order
}

// stored returns the last value that a block stores in the slot, or nil.
func (t *threader) stored(block *llir.Block) value.Value {
	for _, inst := range slices.Backward(block.Insts) {
		if store, ok := inst.(*llir.InstStore); ok && store.Dst == value.Value(t.slot) {
			return store.Src
		}
	}
	return nil
}

// storesConstants reports whether the slot's value is known after every store.
func (t *threader) storesConstants() bool {
	return !slices.ContainsFunc(t.f.Blocks, func(block *llir.Block) bool {
		stored := t.stored(block)
		_, isConstant := stored.(*constant.Int)
		return stored != nil && !isConstant
	})
}

// A visit is a block of the region together with the slot's value on entering it.
type visit struct {
	block       *llir.Block
	destination int64
}

// next returns the blocks that follow a visit, and the slot's value by then.
func (t *threader) next(v visit) (targets []*llir.Block, destination int64) {
	if stored := t.stored(v.block); stored != nil {
		return Successors(v.block), stored.(*constant.Int).X.Int64()
	}
	if target := t.switchTarget(v); target != nil {
		return []*llir.Block{target}, v.destination
	}
	return Successors(v.block), v.destination
}

// switchTarget returns where the block's switch on the slot goes, or nil if it has none.
func (t *threader) switchTarget(v visit) *llir.Block {
	term, ok := v.block.Term.(*llir.TermSwitch)
	if !ok || !t.region[v.block] || t.stored(v.block) != nil {
		return nil
	}
	load, ok := term.X.(*llir.InstLoad)
	if !ok || load.Src != value.Value(t.slot) || !slices.Contains(v.block.Insts, llir.Instruction(load)) {
		return nil
	}
	for _, c := range term.Cases {
		if c.X.(*constant.Int).X.Int64() == v.destination {
			return c.Target.(*llir.Block)
		}
	}
	return term.TargetDefault.(*llir.Block)
}

// visits lists the copies that threading needs.
func (t *threader) visits() []visit {
	var list []visit
	seen := map[visit]bool{}
	var follow func(visit)
	follow = func(from visit) {
		targets, destination := t.next(from)
		for _, target := range targets {
			if v := (visit{target, destination}); t.region[target] && !seen[v] {
				seen[v] = true
				list = append(list, v)
				follow(v)
			}
		}
	}
	for _, block := range t.f.Blocks {
		if !t.region[block] {
			follow(visit{block: block})
		}
	}
	return list
}

// affordable reports whether threading at most about doubles the function.
func (t *threader) affordable() bool {
	budget := 200
	for _, block := range t.f.Blocks {
		budget += len(block.Insts) + 1
	}
	for _, v := range t.visits() {
		budget -= len(v.block.Insts) + 1
	}
	return budget >= 0
}

func (t *threader) thread() {
	visits := t.visits()
	t.added = map[*llir.Block][]*llir.Block{}
	for _, v := range visits {
		t.copyFor(v)
	}
	for _, v := range visits {
		t.replaceValues(v)
	}
	for _, v := range visits {
		t.connect(v, t.copies[v.destination][v.block].(*llir.Block), t.copies[v.destination])
	}
	var blocks []*llir.Block
	for _, block := range t.f.Blocks {
		if !t.region[block] {
			t.connect(visit{block: block}, block, nil)
		}
		blocks = append(append(blocks, block), t.added[block]...)
	}
	t.f.Blocks = blocks // the region itself is now unreachable
}

// copyFor makes the block of a visit, as yet with no edges of its own.
func (t *threader) copyFor(v visit) {
	if t.copies[v.destination] == nil {
		t.copies[v.destination] = map[value.Value]value.Value{}
	}
	twin := t.copyBlock(v.block, t.f, t.copies[v.destination])
	t.added[v.block] = append(t.added[v.block], twin)
	twin.SetName("")
	eachUser(twin, func(inst value.User) {
		if named, ok := inst.(local); ok {
			named.SetName("")
		}
	})
	for _, phi := range phis(twin) {
		phi.Incs = nil
	}
	if target := t.switchTarget(v); target != nil {
		branch := llir.NewBr(target)
		CopyLocation(branch, twin.Term)
		twin.Term = branch
	}
}

// replaceValues points a visit's copy at the copied values; connect sees to the blocks.
func (t *threader) replaceValues(v visit) {
	copies := t.copies[v.destination]
	eachUser(copies[v.block].(*llir.Block), func(inst value.User) {
		for _, slot := range Operands(inst) {
			if _, isBlock := (*slot).(*llir.Block); !isBlock && copies[*slot] != nil {
				*slot = copies[*slot]
			}
		}
	})
}

// connect aims the edges of from, which stands for v, at the right copies, and completes their phis.
func (t *threader) connect(v visit, from *llir.Block, values map[value.Value]value.Value) {
	_, destination := t.next(v)
	for _, slot := range from.Term.Operands() {
		original, ok := (*slot).(*llir.Block)
		if !ok || !t.region[original] && from == v.block {
			continue
		}
		target := original
		if t.region[original] {
			target = t.copies[destination][original].(*llir.Block)
		}
		*slot = target
		targetPhis := phis(target)
		for i, phi := range phis(original) {
			at := slices.IndexFunc(phi.Incs, func(in *llir.Incoming) bool { return in.Pred == value.Value(v.block) })
			incoming := phi.Incs[at].X
			if twin := values[incoming]; twin != nil {
				incoming = twin
			}
			targetPhis[i].Incs = append(targetPhis[i].Incs, llir.NewIncoming(incoming, from))
		}
	}
	forgetSuccessors(from.Term)
}
