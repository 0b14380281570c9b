package pass

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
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
	// What one module declares as data, another may define as a function.
	if global, isData := symbol.(*llir.Global); !isData || f != nil || global.Init == nil {
		id := u.symbolID(symbol)
		u.graph.Symbols[id].Flags |= flags
	}
}

func (u *unit) unseen(symbol value.Value) { u.flag(symbol, graph.Escapes|graph.Unseen) }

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
		if isRunByLoader(f.Section) || ir.HasAttr(f.Func, `"implicit-section-name"`) {
			u.unseen(f.Func)
		} else if f.Section != "" && !strings.HasPrefix(f.Section, ".text.") {
			u.escapes(f.Func)
		}
	}
	for _, symbol := range u.Symbols {
		u.listInitialiser(symbol)
	}
	for _, f := range u.LLIR.Funcs {
		eachSymbol(f.Personality, u.unseen)
		u.listAttributes(f)
		u.checkName(f.GlobalName)
		for _, inst := range instructions(f) {
			u.listUses(u.functionOf[f], inst)
		}
	}
	u.listAssembly(strings.Join(u.Assembly, "\n"), "an object has top-level assembly")
}

func (u *unit) listInitialiser(symbol *ir.Symbol) {
	u.checkName(symbol.GlobalName)
	flags := graph.Escapes
	switch {
	case symbol.Kind == ir.Alias:
		flags = 0
		u.flag(symbol.Global, 0)
	case symbol.Kind == ir.IFunc: // a call of it goes through a pointer, whatever its name
		id := u.symbolID(symbol.Global)
		u.graph.Symbols[id].Flags |= graph.Unseen
		flags |= graph.Startup
	case isRunByLoader(symbol.Section):
		flags |= graph.Unseen
	case symbol.GlobalName == "llvm.global_ctors":
		flags = graph.Startup
	case symbol.GlobalName == "llvm.global_dtors":
		flags = graph.Shutdown
	}
	for _, ref := range symbol.Refs {
		u.flag(ref.Target, flags)
	}
}

// isRunByLoader reports whether a section holds constructors or destructors.
func isRunByLoader(section string) bool {
	return slices.ContainsFunc([]string{".preinit_array", ".init", ".fini", ".ctors", ".dtors"}, func(prefix string) bool {
		return strings.HasPrefix(section, prefix)
	})
}

// checkName looks for a version in a name, by which the linker takes it for another.
func (u *unit) checkName(name string) {
	if strings.Contains(name, "@") {
		u.markUnaccounted("the symbol " + name + " has a version")
	}
}

// listAttributes notes the functions that the back end is told to call, as by -ftrap-function.
func (u *unit) listAttributes(owner any) {
	for _, attr := range ir.Attrs(owner) {
		switch key, name, _ := strings.Cut(attr, "="); {
		case key == `"trap-func-name"`, strings.HasPrefix(key, `"instrument-function-`), key == `"probe-stack"` && name != `"inline-asm"`:
			u.listUnseenName(strings.Trim(name, `"`))
		}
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
	if isIntrinsic(inst) {
		u.listAttributes(inst)
	}
	switch callee := call.Callee().(type) {
	case *llir.InlineAsm:
		if strings.TrimSpace(callee.Asm) != "" {
			for _, arg := range call.Args() {
				eachSymbol(arg, u.unseen)
			}
			u.listAssembly(callee.Asm, u.placeOf(inst)+" has assembly")
		}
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

func (u *unit) placeOf(inst value.User) string {
	if at, ok := u.Location(inst); ok {
		return fmt.Sprintf("%s:%d", filepath.Base(at.File), at.Line)
	}
	return "a function"
}

// listAssembly takes every word of some assembly for the name of a function that it may enter.
func (u *unit) listAssembly(text, description string) {
	if text == "" {
		return
	}
	if text = inBothDialects(text); !isPlainAssembly(text) {
		u.markUnaccounted(description + " that may call anything")
	}
	for _, name := range assemblyNames(text) {
		u.listUnseenName(name)
	}
}

func (u *unit) listUnseenName(name string) {
	if symbol := u.Lookup(name); symbol != nil {
		u.unseen(symbol)
	} else if !u.assemblyWords[name] {
		u.assemblyWords[name] = true
		u.graph.Symbols = append(u.graph.Symbols, graph.Symbol{Name: name, Func: graph.None, Flags: graph.Escapes | graph.Unseen})
	}
}

// markUnaccounted records the first thing in the module that may enter a function without naming it.
func (u *unit) markUnaccounted(description string) {
	if slices.ContainsFunc(u.graph.Symbols, func(symbol graph.Symbol) bool { return symbol.Flags&graph.Unaccounted != 0 }) {
		return
	}
	u.graph.Symbols = append(u.graph.Symbols, graph.Symbol{Name: description, Func: graph.None, Flags: graph.Local | graph.Unaccounted})
	for _, f := range u.functions {
		f.entered = f.entered || isLocal(f.Linkage)
	}
}
