package pass

import (
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
)

// evidence says what an instruction's location proves. clang gives jumps, returns and cleanups
// whatever location is at hand, which is often that of a line that did not run.
type evidence int

const (
	noEvidence evidence = iota
	// closing is code at the end of a scope. It stands for a line that has nothing else.
	closing
	// jumping may be a statement such as break. It stands for a line that computes nothing.
	jumping
	// computing is the line's own work.
	computing
)

// A witness is an instruction that may stand for its line.
type witness struct {
	inst     value.User
	at       ir.Location
	evidence evidence
}

func newLineMarker() *llir.Func {
	return llir.NewFunc("llvm.colorgo.line", types.Void, llir.NewParam("", types.I32))
}

// markerLine returns the line that inst marks, if it is a marker.
func (u *unit) markerLine(inst any) (graph.Line, bool) {
	if call, ok := inst.(*llir.InstCall); ok && call.Callee == value.Value(u.lineMarker) {
		return u.lines[call.Args[0].(*constant.Int).X.Int64()], true
	}
	return graph.Line{}, false
}

func (u *unit) isMarker(inst llir.Instruction) bool {
	_, ok := u.markerLine(inst)
	return ok
}

func (u *unit) newMarker(line graph.Line) llir.Instruction {
	u.lines = append(u.lines, line)
	index := constant.NewInt(types.I32, int64(len(u.lines)-1))
	return &llir.InstCall{Callee: u.lineMarker, Args: []value.Value{index}, Typ: types.Void}
}

func (u *unit) lineAt(place ir.Location) graph.Line {
	id, known := u.fileIDs[place.File]
	if !known {
		id = int32(len(u.graph.Files))
		u.fileIDs[place.File] = id
		u.graph.Files = append(u.graph.Files, place.File)
		u.graph.Checksums = append(u.graph.Checksums, u.sources.file(place.File).checksum)
	}
	return graph.Line{File: id, Number: int32(place.Line)}
}

// markLines puts a marker wherever a line starts to run. Markers later become probes.
func (u *unit) markLines(f *function) {
	if u.Verbatim(f.Func) != "" {
		u.describeUnread(f)
		return
	}
	proven := u.provenLines(f.Func)
	for i, block := range f.Blocks {
		var marked []llir.Instruction
		var current graph.Line
		mark := func(line graph.Line) {
			if line.Number > 0 && line != current {
				marked, current = append(marked, u.newMarker(line)), line
			}
		}
		if _, header := u.Source(f.Func); i == 0 && header.Line > 0 {
			mark(u.lineAt(header))
		}
		for _, inst := range block.Insts {
			mark(proven[inst])
			marked = append(marked, inst)
			// A call ends its block, and what follows needs a line of its own.
			if isCall(inst) {
				current = graph.Line{}
			}
		}
		mark(proven[block.Term])
		block.Insts = marked
	}
}

// provenLines returns the instructions whose running shows that their line runs.
func (u *unit) provenLines(f *llir.Func) map[value.User]graph.Line {
	witnesses := u.witnesses(f)
	best := map[graph.Line]evidence{}
	for _, w := range witnesses {
		line := u.lineAt(w.at)
		best[line] = max(best[line], w.evidence)
	}
	proven := map[value.User]graph.Line{}
	for _, w := range witnesses {
		if line := u.lineAt(w.at); w.evidence == best[line] {
			proven[w.inst] = line
		}
	}
	// A branch is on the line of its condition: its own location may be that of a later operand.
	for _, block := range f.Blocks {
		if condition, ok := conditionOf(block.Term).(value.User); ok {
			proven[block.Term] = proven[condition]
		}
	}
	return proven
}

func conditionOf(term llir.Terminator) value.Value {
	switch term := term.(type) {
	case *llir.TermCondBr:
		return term.Cond
	case *llir.TermSwitch:
		return term.X
	}
	return nil
}

func (u *unit) witnesses(f *llir.Func) []witness {
	var list []witness
	plumbing := findPlumbing(f)
	jumps := map[ir.Location]bool{}
	for block, inst := range instructions(f) {
		w := witness{inst: inst, evidence: evidenceOf(inst, block)}
		if w.evidence == noEvidence || plumbing[inst] {
			continue
		}
		var located bool
		if w.at, located = u.Location(inst); !located {
			continue
		}
		if w.evidence = weigh(w, u.sources.at(w.at)); w.evidence == jumping {
			// A later jump with the same location is the way out of a loop whose body ends here.
			if jumps[w.at] {
				continue
			}
			jumps[w.at] = true
		}
		if w.evidence != noEvidence {
			list = append(list, w)
		}
	}
	return u.withoutDoubtfulJumps(list)
}

// weigh corrects a witness's evidence by the source character that it points at, if that is known.
func weigh(w witness, c byte) evidence {
	_, isBranch := w.inst.(*llir.TermBr)
	switch {
	case c == 0:
		return w.evidence
	case c == '}' && !isBranch:
		return closing
	case w.evidence == closing, isBranch && !startsName(c):
		return noEvidence
	}
	return w.evidence
}

// withoutDoubtfulJumps drops the jumps of a line that has several and whose text is not at hand:
// nothing tells a statement from a closing brace there.
func (u *unit) withoutDoubtfulJumps(list []witness) []witness {
	isBlind := func(w witness) bool {
		_, isBranch := w.inst.(*llir.TermBr)
		return isBranch && u.sources.at(w.at) == 0
	}
	count := map[graph.Line]int{}
	for _, w := range list {
		if isBlind(w) {
			count[u.lineAt(w.at)]++
		}
	}
	return slices.DeleteFunc(list, func(w witness) bool { return isBlind(w) && count[u.lineAt(w.at)] > 1 })
}

func evidenceOf(inst value.User, block *llir.Block) evidence {
	switch inst := inst.(type) {
	case *llir.InstPhi, *llir.InstLandingPad, *llir.InstAlloca, *llir.InstExtractValue, *llir.InstInsertValue,
		*llir.InstBitCast, *llir.InstZExt, *llir.InstSExt, *llir.InstTrunc,
		*llir.TermCondBr, *llir.TermSwitch, *llir.TermIndirectBr, *llir.TermResume, *llir.TermUnreachable:
		return noEvidence
	case *llir.TermBr:
		return jumping
	case *llir.TermRet:
		if n := len(block.Insts); n > 0 && (isMustTail(block.Insts[n-1]) || n > 1 && isMustTail(block.Insts[n-2])) {
			return noEvidence
		}
		return jumping
	case *llir.InstLoad:
		if ret, ok := block.Term.(*llir.TermRet); ok && ret.X == value.Value(inst) {
			return jumping
		}
	}
	name := calleeName(inst)
	switch {
	case ir.IsDebugRecord(inst), isLifetimeMarker(inst), strings.HasPrefix(name, "llvm.stack"), name == "llvm.fake.use",
		strings.HasPrefix(name, "llvm.coro.") && !runsCoroutine(name):
		return noEvidence
	case isDestructor(name):
		return closing
	}
	return computing
}

func isDestructor(name string) bool {
	return strings.HasPrefix(name, "_Z") && (strings.HasSuffix(name, "D1Ev") || strings.HasSuffix(name, "D2Ev") ||
		strings.Contains(name, "D1B") || strings.Contains(name, "D2B"))
}

// findPlumbing returns the instructions with which clang routes exceptions and cleanups.
func findPlumbing(f *llir.Func) map[value.User]bool {
	plumbing := map[value.User]bool{}
	holds := func(v value.Value) bool {
		inst, ok := v.(value.User)
		return ok && plumbing[inst]
	}
	for _, inst := range instructions(f) {
		if slot := hiddenVariable(inst); slot != nil {
			plumbing[slot] = true
		}
	}
	for _, inst := range instructions(f) {
		switch calleeName(inst) {
		case "__cxa_begin_catch", "__cxa_end_catch", "__cxa_get_exception_ptr", "__cxa_free_exception", "__cxa_guard_abort":
			plumbing[inst] = true
		default:
			isTypeTest := strings.HasPrefix(calleeName(inst), "llvm.eh.typeid.for")
			if isTypeTest || len(plumbing) > 0 && slices.ContainsFunc(operandsOf(inst), holds) {
				plumbing[inst] = true
			}
		}
	}
	return plumbing
}

// hiddenVariable returns the variable of clang's own that inst gives away, or nil: one that holds
// the exception in flight, the way out of a cleanup, or whether a cleanup is due.
func hiddenVariable(inst value.User) *llir.InstAlloca {
	var address value.Value
	switch inst := inst.(type) {
	case *llir.InstAlloca:
		if inst.ElemType.Equal(types.I1) {
			return inst
		}
	case *llir.InstStore:
		if part, ok := inst.Src.(*llir.InstExtractValue); ok {
			if _, ok := part.X.(*llir.InstLandingPad); ok {
				address = inst.Dst
			}
		}
	case *llir.TermSwitch:
		if load, ok := inst.X.(*llir.InstLoad); ok && len(load.Metadata) == 0 {
			address = load.Src
		}
	}
	slot, _ := ir.Unwrap(address).(*llir.InstAlloca)
	return slot
}
