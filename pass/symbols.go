package pass

import (
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// eachSymbol visits the functions and globals that an operand is or mentions.
func eachSymbol(operand value.Value, visit func(value.Value)) {
	switch operand := operand.(type) {
	case *llir.Func, *llir.Global:
		visit(operand)
	case *constant.ExprBitCast:
		eachSymbol(operand.From, visit)
	case *ir.Const:
		for _, symbol := range operand.Symbols {
			visit(symbol)
		}
	}
}

func (u *unit) linkerName(symbol value.Named) string {
	var name string
	switch symbol := symbol.(type) {
	case *llir.Func:
		if name = u.borrowed[symbol]; name == "" {
			name = symbol.GlobalName
		}
	case *llir.Global:
		name = symbol.GlobalName
	}
	return strings.TrimPrefix(name, "\x01") // LLVM's sign for a name that is not to be decorated
}

// symbolID returns the number in the graph of a function or global, and lists it if it is new.
func (u *unit) symbolID(symbol value.Value) int32 {
	if id, known := u.symbolIDs[symbol]; known {
		return id
	}
	entry := graph.Symbol{Name: u.linkerName(symbol.(value.Named)), Func: graph.None}
	if f := u.definitionOf(symbol); f != nil {
		entry.Func = f.id
	}
	f, isFunc := symbol.(*llir.Func)
	if isFunc && isLocal(f.Linkage) || !isFunc && isLocal(symbol.(*llir.Global).Linkage) {
		entry.Flags = graph.Local
	}
	u.symbolIDs[symbol] = int32(len(u.graph.Symbols))
	u.graph.Symbols = append(u.graph.Symbols, entry)
	return u.symbolIDs[symbol]
}

// definitionOf returns the function that a symbol names, directly or through aliases, or nil.
func (u *unit) definitionOf(symbol value.Value) *function {
	switch symbol := symbol.(type) {
	case *llir.Func:
		return u.functionOf[symbol]
	case *llir.Global:
		if alias := u.SymbolOf(symbol); alias != nil && alias.Kind == ir.Alias && len(alias.Refs) == 1 {
			return u.definitionOf(alias.Refs[0].Target)
		}
	}
	return nil
}

// flag notes a use of a symbol by which more than a direct call may enter a function.
func (u *unit) flag(symbol value.Value, flags graph.SymbolFlags) {
	f := u.definitionOf(symbol)
	if f != nil {
		f.entered = true
	}
	if _, isFunc := symbol.(*llir.Func); isFunc || f != nil {
		id := u.symbolID(symbol)
		u.graph.Symbols[id].Flags |= flags
	}
}

func (u *unit) escapes(symbol value.Value) {
	u.flag(symbol, graph.Escapes)
	if f, ok := symbol.(*llir.Func); ok && u.functionOf[f] == nil && !slices.Contains(u.pointedToModels, f) {
		if _, isModelled := rt.Model(u.linkerName(f)); isModelled {
			u.pointedToModels = append(u.pointedToModels, f)
		}
	}
}

func (u *unit) listSymbols() {
	for _, f := range u.functions {
		u.symbolID(f.Func)
		if f.Section != "" && !strings.HasPrefix(f.Section, ".text.") {
			u.escapes(f.Func)
		}
	}
	for _, symbol := range u.Symbols {
		u.listInitialiser(symbol)
	}
	for _, f := range u.LLIR.Funcs {
		eachSymbol(f.Personality, u.escapes)
		for _, inst := range instructions(f) {
			u.listUses(u.functionOf[f], inst)
		}
	}
	u.listAssembly(strings.Join(u.Assembly, "\n"))
}

func (u *unit) listInitialiser(symbol *ir.Symbol) {
	flags := graph.Escapes
	switch {
	case symbol.Kind == ir.Alias:
		flags = 0
		u.flag(symbol.Global, 0)
	case symbol.GlobalName == "llvm.global_ctors":
		flags = graph.Startup
	case symbol.GlobalName == "llvm.global_dtors":
		flags = graph.Shutdown
	}
	for _, ref := range symbol.Refs {
		u.flag(ref.Target, flags)
	}
}

// listUses notes the symbols in an instruction of caller, which is nil for a body outside the graph.
func (u *unit) listUses(caller *function, inst value.User) {
	call, ok := ir.CallOf(inst)
	if !ok {
		for _, slot := range ir.Operands(inst) {
			eachSymbol(*slot, u.escapes)
		}
		return
	}
	if ir.IsDebugRecord(inst) {
		return
	}
	for _, arg := range call.Args() {
		eachSymbol(arg, u.escapes)
	}
	switch callee := call.Callee().(type) {
	case *llir.InlineAsm:
		u.listAssembly(callee.Asm)
	case *llir.Func, *llir.Global:
		if caller == nil && !isIntrinsic(inst) {
			u.escapes(callee)
		} else if f := u.definitionOf(callee); f != nil && caller.untraced {
			f.entered = true
		}
	default:
		eachSymbol(callee, u.escapes)
	}
}

// listAssembly takes every word of some assembly for the name of a function that it may call.
func (u *unit) listAssembly(text string) {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r >= 0x80 || !startsName(byte(r)) && (r < '0' || r > '9') && r != '.' && r != '%'
	})
	for _, word := range words {
		if symbol := u.Lookup(word); symbol != nil {
			u.escapes(symbol)
		} else if startsName(word[0]) && !u.assemblyWords[word] {
			u.assemblyWords[word] = true
			u.graph.Symbols = append(u.graph.Symbols, graph.Symbol{Name: word, Func: graph.None, Flags: graph.Escapes})
		}
	}
}
