package ir

import (
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// A FunctionError is a failure that lies in one function's body.
type FunctionError struct {
	Function string
	Err      error
}

func (e *FunctionError) Error() string { return "in @" + e.Function + ": " + e.Err.Error() }

func (e *FunctionError) Unwrap() error { return e.Err }

// A Definition is the text of one function.
type Definition struct{ Name, Text string }

// Definitions lists the functions that a module defines, without parsing them.
func Definitions(module string) []Definition {
	var list []Definition
	for {
		start := strings.Index(module, "\ndefine ")
		if start < 0 {
			return list
		}
		text, rest, _ := strings.Cut(module[start+1:], "\n}")
		if at := indexOutside(text, "@"); at >= 0 {
			list = append(list, Definition{unquote(keyword(text[at:])[1:]), text + "\n}"})
		}
		module = rest
	}
}

// Verbatim returns the text of a function that [ParseExcept] left unread, or "". Such a function
// prints as that text. Its body here may, in any order, call each function that the text mentions,
// and pass all that it mentions to a call through a pointer.
func (m *Module) Verbatim(f *llir.Func) string { return m.unread[f] }

// Locations returns the places in the source that some of the module's text belongs to.
func (m *Module) Locations(text string) []Location {
	var places []Location
	for _, after := range strings.Split(text, "!dbg ")[1:] {
		if n, ok := parseNode("!" + keyword(after[1:])); ok && nodeKind(m.NodeText(n)) == "DILocation" {
			if at, ok := m.locationOf(n); ok {
				places = append(places, at)
			}
		}
	}
	return places
}

// ParseMetadata reads nothing of a module but its metadata.
func ParseMetadata(module string) (*Module, error) {
	lines := slices.DeleteFunc(strings.Split(module, "\n"), func(line string) bool { return !strings.HasPrefix(line, "!") })
	return Parse([]byte(strings.Join(lines, "\n")))
}

// skipBody passes over a body, and returns the function's whole text.
func (p *parser) skipBody(header string, f *funcPatch) string {
	lines := []string{header}
	for lines[len(lines)-1] != "}" {
		lines = append(lines, p.next())
	}
	f.insts = append(f.insts, p.lowerInstruction("unreachable"))
	p.write("}")
	return strings.Join(lines, "\n")
}

func (p *parser) restoreUnread(f *llir.Func, text string) {
	p.unread[f] = text
	_, body, _ := strings.Cut(text, "\n")
	anything := types.NewFunc(types.Void)
	anything.Variadic = true
	call := &llir.InstCall{Callee: constant.NewUndef(types.NewPointer(anything)), Typ: types.Void}
	choice, exit := f.NewBlock(""), f.NewBlock("")
	f.Blocks[0].Insts, f.Blocks[0].Term = nil, llir.NewBr(choice)
	exit.NewRet(nil)
	jump := choice.NewIndirectBr(constant.NewUndef(types.I8Ptr), exit)
	addCall := func(call *llir.InstCall) {
		block := f.NewBlock("")
		block.Insts, block.Term = []llir.Instruction{call}, llir.NewBr(choice)
		jump.ValidTargets = append(jump.ValidTargets, block)
	}
	addCall(call)
	for _, symbol := range p.symbolsIn(body) {
		if slices.Contains(call.Args, value.Value(symbol)) {
			continue
		}
		call.Args = append(call.Args, symbol)
		if callee, ok := symbol.(*llir.Func); ok && !strings.HasPrefix(callee.GlobalName, "llvm.") {
			direct := &llir.InstCall{Callee: callee, Typ: callee.Sig.RetType}
			for _, param := range callee.Sig.Params {
				direct.Args = append(direct.Args, constant.NewUndef(param))
			}
			addCall(direct)
		}
	}
}
