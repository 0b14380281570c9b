package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// propagateConstants gives a lean body the numbers that all its callers pass. The optimiser would
// do so, and remove what they rule out, but the dispatch hides from it that it knows all the callers.
func (u *unit) propagateConstants() {
	sites := u.callSites()
	for _, f := range u.functions {
		if f.dispatchesAtSymbol() || len(sites[f]) == 0 || ir.HasAttr(f.Func, "optnone") ||
			slices.ContainsFunc(sites[f], func(s callSite) bool { return !s.call.Sig().Equal(f.Sig) }) {
			continue
		}
		known := map[value.Value]value.Value{}
		for i, arg := range sites[f][0].call.Args()[:len(f.Params)] {
			n, ok := arg.(*constant.Int)
			if ok && !slices.ContainsFunc(sites[f], func(s callSite) bool {
				other, ok := s.call.Args()[i].(*constant.Int)
				return !ok || other.X.Cmp(n.X) != 0
			}) {
				known[f.Params[i]] = n
			}
		}
		substituteIn(f.Func, known)
	}
}

// findConstants finds the module's own variables that are only ever read. Their addresses must not
// go to hooks, or the optimiser would not know their values in lean bodies either.
func (u *unit) findConstants() {
	if u.hasAssembly {
		return
	}
	mayChange := map[value.Value]bool{}
	for _, symbol := range u.Symbols {
		for _, ref := range symbol.Refs {
			mayChange[ref.Target] = true
		}
	}
	note := func(symbol value.Value) { mayChange[symbol] = true }
	for _, f := range u.LLIR.Funcs {
		for _, inst := range instructions(f) {
			if load, ok := inst.(*llir.InstLoad); !ok || load.Volatile {
				for _, slot := range ir.Operands(inst) {
					eachSymbol(*slot, note)
				}
			}
		}
	}
	for _, symbol := range u.Symbols {
		if isPlainVariable(symbol) && isLocal(symbol.Linkage) && symbol.Section == "" && !mayChange[symbol.Global] {
			symbol.Immutable = true // in the stub alone
		}
	}
}
