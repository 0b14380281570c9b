package ir

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

type printer struct {
	*Module
	out []byte
}

// Print returns the module's text, for the clang that wrote it.
func (m *Module) Print() []byte {
	p := &printer{Module: m, out: make([]byte, 0, m.likelyLength())}
	for _, line := range m.header {
		p.verbatim(line)
	}
	for _, comdat := range m.LLIR.ComdatDefs {
		p.verbatim(comdat.LLString())
	}
	p.printGlobals()
	for _, f := range m.LLIR.Funcs {
		p.printFunc(f)
	}
	for _, text := range m.appended {
		p.respelled(text)
	}
	for _, group := range m.groups {
		if len(group.attrs) > 0 {
			p.verbatim("attributes " + group.String() + " = { " + strings.Join(group.attrs, " ") + " }")
		}
	}
	for _, line := range m.trailer {
		p.verbatim(line)
	}
	for n, text := range m.nodes {
		if text != "" {
			p.out = strconv.AppendInt(append(p.out, '!'), int64(n), 10)
			p.out = append(p.out, " = "...)
			p.verbatim(text)
		}
	}
	return p.out
}

// likelyLength is generous, since pages that are not written cost nothing, and growing copies all the rest.
func (m *Module) likelyLength() (length int) {
	const perInstruction, perNode = 200, 16
	for _, f := range m.LLIR.Funcs {
		for _, block := range f.Blocks {
			length += perInstruction * (1 + len(block.Insts))
		}
	}
	for _, text := range m.nodes {
		length += perNode + len(text)
	}
	return length
}

// FuncText returns the text of one function, for debugging and tests.
func (m *Module) FuncText(f *llir.Func) string {
	p := &printer{Module: m}
	p.printFunc(f)
	return string(p.out)
}

func (p *printer) verbatim(line string) { p.out = append(append(p.out, line...), '\n') }

// respelled prints a line that has types as llir spells them.
func (p *printer) respelled(line string) {
	if p.usesStandIns {
		line = strings.ReplaceAll(line, standInPrefix, "")
	}
	for p.Opaque {
		i := strings.IndexAny(line, `*"`)
		if i < 0 {
			break
		}
		if line[i] == '"' {
			i = skip(line, i)
			p.out, line = append(p.out, line[:i]...), line[i:]
			continue
		}
		p.out, line = makeOpaque(append(p.out, line[:i]...)), line[i+1:]
	}
	p.verbatim(line)
}

// makeOpaque replaces the type that ends out, which a star was to follow, with ptr.
func makeOpaque(out []byte) []byte {
	end, space := len(out), ""
	if out[end-1] == ')' {
		if before := out[:groupStart(out, end)]; bytes.HasSuffix(before, []byte(" addrspace")) {
			end = len(before) - len(" addrspace")
			space = string(out[end:])
		}
	}
	return append(append(out[:typeStart(out, end)], "ptr"...), space...)
}

// typeStart returns where the type that ends at out[end] begins.
func typeStart(out []byte, end int) int {
	switch last := out[end-1]; {
	case last == ')': // parameters or an address space, after a type and a space
		return typeStart(out, bytes.LastIndexByte(out[:groupStart(out, end)], ' '))
	case last == '"':
		return groupStart(out, end) - len("%")
	case isCloser(last):
		return groupStart(out, end)
	}
	for end > 0 && (isNameByte(out[end-1]) || out[end-1] == '%') {
		end--
	}
	return end
}

// groupStart is skip in reverse.
func groupStart(out []byte, end int) int {
	for depth := 0; ; {
		end--
		switch c := out[end]; {
		case c == '"':
			end = bytes.LastIndexByte(out[:end], '"')
		case isCloser(c):
			depth++
		case isOpener(c):
			depth--
		}
		if depth == 0 {
			return end
		}
	}
}

func (p *printer) printGlobals() {
	for _, global := range p.LLIR.Globals {
		switch symbol := p.stubs[global]; {
		case symbol == nil:
			p.respelled(global.LLString())
		case p.listed[global.GlobalName] == nil:
			p.verbatim(symbol.line)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.listed)) {
		p.printList(name)
	}
}

// printList prints a list such as that of constructors, with the entries old and new.
func (p *printer) printList(name string) {
	entries := p.listed[name]
	if global, ok := p.globals[name].(*llir.Global); ok && global.Init.Ident()[0] == '[' {
		entries = append(splitList(inside(global.Init.Ident())), entries...)
	}
	element, _ := cutType(entries[0])
	line := "@" + name + " = appending global [" + strconv.Itoa(len(entries)) + " x " + element + "] [" + strings.Join(entries, ", ") + "]"
	if name == keptList {
		line += `, section "llvm.metadata"`
	}
	p.respelled(line)
}

func (p *printer) printFunc(f *llir.Func) {
	if text := p.unread[f]; text != "" {
		p.verbatim(text)
		return
	}
	renumber(f)
	header := copyHeader(f)
	if len(f.Blocks) == 0 {
		p.respelled(header.LLString())
		return
	}
	// llir's own printing of a body has no place for our extras.
	header.Metadata = nil
	line := "define" + strings.TrimPrefix(header.LLString(), "declare")
	for _, attachment := range f.Metadata {
		line += " " + attachment.String()
	}
	p.respelled(line + " {")
	for _, block := range f.Blocks {
		p.verbatim(block.Ident()[1:] + ":")
		eachUser(block, func(inst value.User) {
			p.out = append(p.out, "  "...)
			p.respelled(p.instructionText(inst))
		})
	}
	p.verbatim("}")
}

func (p *printer) instructionText(inst value.User) string {
	x := p.extras[inst]
	if x != nil && x.record != nil {
		return p.recordText(inst.(*llir.InstCall), x.record)
	}
	text := inst.(llir.LLStringer).LLString()
	if call, ok := inst.(*llir.InstCall); ok && call.Tail == enum.TailMustTail && call.Sig().Variadic {
		forwarding := *call
		forwarding.Args = append(slices.Clip(call.Args), ellipsis{})
		text = forwarding.LLString()
	}
	if x == nil {
		return text
	}
	if _, ok := inst.(*llir.InstAtomicRMW); ok {
		return strings.Replace(text, enum.AtomicOp(0).String(), x.flags[0], 1)
	}
	at := nameEnd(text) + len(" = ")
	at += nameEnd(text[at:])
	if strings.HasPrefix(text[at:], " inbounds") {
		at += len(" inbounds")
	}
	return text[:at] + " " + strings.Join(x.flags, " ") + text[at:]
}

// An ellipsis ends the arguments of a musttail call that hands on its caller's variadic ones.
type ellipsis struct{ value.Value }

func (ellipsis) String() string { return "..." }

// local is a parameter, block or instruction that can be mentioned.
type local interface {
	value.Named
	IsUnnamed() bool
	SetID(int64)
}

// renumber gives consecutive numbers to the nameless values of f.
func renumber(f *llir.Func) {
	var next int64
	number := func(x any) {
		if v, ok := x.(local); ok && v.IsUnnamed() && !types.IsVoid(v.Type()) {
			v.SetID(next)
			next++
		}
	}
	for _, param := range f.Params {
		number(param)
	}
	for _, block := range f.Blocks {
		number(block)
		eachUser(block, func(inst value.User) { number(inst) })
	}
}
