package ir

import (
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
)

// SymbolKind tells what a [Symbol] is.
type SymbolKind int

// The kinds of symbol.
const (
	Variable SymbolKind = iota
	Alias
	IFunc
)

// A Symbol is a global variable, alias or ifunc of the source.
type Symbol struct {
	// Global is the stub that instructions mention. Its name, Linkage, Visibility,
	// Preemption, Immutable, TLSModel, Section and ContentType are the real ones.
	// Its Init is nil for a declaration, and otherwise a [Const] with only a type and text.
	*llir.Global
	Kind SymbolKind
	// Refs lists what the initialiser mentions: for an alias its target, for an
	// ifunc its resolver.
	Refs []Ref

	line string
}

// A Ref is one mention of a function or global in an initialiser.
type Ref struct {
	Target constant.Constant // an *llir.Func or *llir.Global
	// Struct names the innermost struct that holds the mention, such as
	// "struct.ops", and Field is the index there. Struct is empty if there is
	// none, or clang gave the initialiser a nameless type.
	Struct string
	Field  int
}

// SymbolOf returns the description of a stub, or nil for a global that was added later.
func (m *Module) SymbolOf(global *llir.Global) *Symbol { return m.stubs[global] }

// symbolLine is the definition of a global, in parts.
type symbolLine struct {
	head    string // the name and the keywords before the kind
	kind    string // global, constant, alias or ifunc
	typ     string
	init    string // without its type
	trailer string // section, alignment and so on, from the first comma
}

func splitSymbol(line string) symbolLine {
	var parts symbolLine
	rest := line
	for {
		parts.head = line[:len(line)-len(rest)]
		parts.kind, rest = cutWord(rest)
		if k := parts.kind; k == "global" || k == "constant" || k == "alias" || k == "ifunc" || rest == "" {
			break
		}
	}
	parts.typ, rest = cutType(rest)
	if parts.kind == "alias" || parts.kind == "ifunc" {
		rest = strings.TrimPrefix(rest, ", ")
		if atType(rest) {
			_, rest = cutType(rest)
		}
	}
	if rest != "" && rest[0] != '#' && atValue(rest) {
		parts.init, rest = cutValue(rest)
	}
	parts.trailer = rest
	return parts
}

// lowerSymbol writes the stub of a global.
func (p *parser) lowerSymbol(line string) {
	parts := splitSymbol(line)
	symbol := &Symbol{line: line}
	kind := parts.kind
	switch kind {
	case "alias":
		symbol.Kind, kind = Alias, "global"
	case "ifunc":
		symbol.Kind, kind = IFunc, "global"
	}
	p.write(parts.head + kind + " ")
	p.lowerType(parts.typ)
	if parts.init != "" {
		p.write(" undef")
	}
	p.write("\n")
	p.Symbols = append(p.Symbols, symbol)
	p.symbolLines = append(p.symbolLines, parts)
}

func (m *Module) restoreSymbol(symbol *Symbol, parts symbolLine) {
	m.stubs[symbol.Global] = symbol
	for _, item := range splitList(strings.TrimPrefix(parts.trailer, ",")) {
		if section, ok := strings.CutPrefix(item, "section "); ok {
			symbol.Section = unquote(section)
		}
	}
	if parts.init != "" {
		symbol.Init = &Const{Typ: symbol.ContentType, Text: parts.init}
		symbol.Refs = m.appendRefs(nil, parts.typ, parts.init, Ref{})
	}
}

// appendRefs collects the mentions in a constant that lies at place.
func (m *Module) appendRefs(refs []Ref, typ, text string, place Ref) []Ref {
	if text[0] == 'c' || !strings.Contains(text, "@") {
		return refs
	}
	if !isOpener(text[0]) {
		for _, place.Target = range m.symbolsIn(text) {
			refs = append(refs, place)
		}
		return refs
	}
	if strings.HasPrefix(text, "<{") {
		text = inside(text)
	}
	isStruct := text[0] == '{'
	if isStruct {
		place.Struct = ""
		if typ[0] == '%' {
			place.Struct = unquote(typ[1:])
		}
	}
	for i, element := range splitList(inside(text)) {
		if isStruct {
			place.Field = i
		}
		elementType, elementText := cutType(element)
		refs = m.appendRefs(refs, elementType, elementText, place)
	}
	return refs
}

func (m *Module) symbolsIn(text string) []constant.Constant {
	var symbols []constant.Constant
	for _, name := range globalsIn(text) {
		if symbol := m.globals[unquote(name[1:])]; symbol != nil {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}
