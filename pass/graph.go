package pass

import (
	"fmt"
	"hash/fnv"
	"io"
	"math/big"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/pass/internal/valueflow"
)

// extractGraph numbers f's blocks and adds them to the module's graph.
func (u *unit) extractGraph(f *function) {
	entry := int32(len(u.graph.Blocks))
	f.blockIDs = make(map[*llir.Block]int32, len(f.Blocks))
	for i, block := range f.Blocks {
		f.blockIDs[block] = entry + int32(i)
	}
	description := graph.Func{
		Name: u.linkerName(f.Func), File: graph.None, Entry: entry, NumBlocks: int32(len(f.Blocks)),
		Signature: signatureOf(f.Sig), Untraced: f.untraced, Reason: f.reason, Coroutine: f.coroutine,
	}
	if _, at := u.Source(f.Func); at.Line > 0 {
		header := u.lineAt(at)
		description.File, description.Line = header.File, header.Number
	}
	u.graph.Funcs = append(u.graph.Funcs, description)
	for _, block := range f.Blocks {
		u.extractBlock(f, block)
	}
	f.counted = u.countedBlocks(f)
}

func (u *unit) extractBlock(f *function, block *llir.Block) {
	g := &u.graph
	b := graph.Block{Func: f.id, FirstEdge: int32(len(g.Edges)), FirstLine: int32(len(g.Lines)), Callee: graph.None}
	for _, inst := range block.Insts {
		if line, ok := u.markerLine(inst); ok {
			g.Lines = append(g.Lines, line)
		}
	}
	b.End = endOf(block)
	if call, ok := ir.CallOf(callOf(block)); ok {
		b.Signature = signatureOf(call.Sig())
		if name := libraryName(call); name != "" {
			b.Callee = u.symbolID(u.librarySymbol(name))
		} else if isSymbol(call.Callee()) && !isIntrinsic(callOf(block)) {
			b.Callee = u.symbolID(call.Callee())
		}
	}
	g.Edges = append(g.Edges, f.edgesOf(block)...)
	b.NumEdges, b.NumLines = int32(len(g.Edges))-b.FirstEdge, int32(len(g.Lines))-b.FirstLine
	g.Blocks = append(g.Blocks, b)
}

// extractFlow adds what points-to analysis and blame need to know of the module's values.
func (u *unit) extractFlow() {
	funcs := make([]*llir.Func, len(u.functions))
	for i, f := range u.functions {
		funcs[i] = f.Func
	}
	u.graph.Flow = valueflow.Extract(u.Module, funcs, valueflow.Numbering{
		Block: func(block *llir.Block) int32 {
			if f := u.functionOf[block.Parent]; f != nil {
				if id, ok := f.blockIDs[block]; ok {
					return id
				}
			}
			return graph.None
		},
		Symbol: func(symbol constant.Constant) int32 { return u.symbolID(symbol) },
		EndsBlock: func(call ir.Call) bool {
			callee, named := call.Callee().(*llir.Func)
			return endsBlock(call) && (!named || !strings.HasPrefix(callee.GlobalName, "llvm."))
		},
	}).Encode()
}

func isSymbol(v value.Value) bool {
	switch v.(type) {
	case *llir.Func, *llir.Global:
		return true
	}
	return false
}

func endOf(block *llir.Block) graph.End {
	if callOf(block) != nil {
		return graph.EndCall
	}
	if suspends(block) {
		return graph.EndJump
	}
	switch block.Term.(type) {
	case *llir.TermCondBr:
		return graph.EndBranch
	case *llir.TermSwitch:
		return graph.EndSwitch
	case *llir.TermRet:
		return graph.EndReturn
	case *llir.TermResume:
		return graph.EndResume
	case *llir.TermUnreachable:
		return graph.EndUnreachable
	}
	return graph.EndJump
}

func (f *function) edgesOf(block *llir.Block) []graph.Edge {
	to := func(target value.Value) int32 { return f.blockIDs[target.(*llir.Block)] }
	var edges []graph.Edge
	if term, ok := block.Term.(*llir.TermSwitch); ok {
		edges = append(edges, graph.Edge{To: to(term.TargetDefault)})
		for _, c := range term.Cases {
			edges = append(edges, graph.Edge{To: to(c.Target), Case: lowBits(c.X.(*constant.Int))})
		}
		return edges
	}
	for _, next := range ir.Successors(block) {
		edges = append(edges, graph.Edge{To: to(next)})
	}
	return edges
}

// lowBits returns an integer zero-extended, or cut, to 64 bits.
func lowBits(c *constant.Int) uint64 {
	mask := ^uint64(0) >> (64 - min(c.Typ.BitSize, 64))
	if c.X.IsInt64() {
		return uint64(c.X.Int64()) & mask
	}
	return new(big.Int).And(c.X, new(big.Int).SetUint64(mask)).Uint64()
}

// countedBlocks picks the blocks whose counts cannot be told from those of others.
func (u *unit) countedBlocks(f *function) []bool {
	counted := make([]bool, len(f.Blocks))
	entry := f.blockIDs[f.Blocks[0]]
	// A count at the entry of every C++ inline function would slow the loops that call them.
	counted[0] = f.entered || !isLocal(f.Linkage) && f.Linkage != enum.LinkageLinkOnceODR
	for _, block := range f.Blocks {
		edges := u.graph.Successors(f.blockIDs[block])
		if endOf(block) == graph.EndCall {
			edges = edges[1:]
		} else if _, isJump := block.Term.(*llir.TermBr); isJump {
			continue
		}
		for _, edge := range edges {
			counted[edge.To-entry] = !neverRuns(f.Blocks[edge.To-entry])
		}
	}
	return counted
}

func neverRuns(block *llir.Block) bool {
	_, unreachable := block.Term.(*llir.TermUnreachable)
	return unreachable && len(block.Insts) == 0
}

func signatureOf(sig *types.FuncType) uint32 {
	hash := fnv.New32a()
	writeShape(hash, sig)
	return hash.Sum32()
}

// writeShape spells a type without the names and pointee types that differ between modules.
func writeShape(w io.Writer, t types.Type) {
	var parts []types.Type
	text := "("
	switch t := t.(type) {
	case *types.PointerType:
		text += "ptr"
	case *types.StructType:
		parts = t.Fields
	case *types.FuncType:
		parts = append([]types.Type{t.RetType}, t.Params...)
		if t.Variadic {
			text += "..."
		}
	default:
		text += t.String()
	}
	fmt.Fprint(w, text)
	for _, part := range parts {
		writeShape(w, part)
	}
	fmt.Fprint(w, ")")
}
