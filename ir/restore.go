package ir

import (
	"slices"
	"strconv"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// restore puts back into llir's module what lowering took out.
func (p *parser) restore() {
	module := p.LLIR
	for _, global := range module.Globals[len(p.Symbols):] {
		p.parsedTypes = append(p.parsedTypes, global.ContentType)
	}
	for attr, index := range p.attrTypes {
		attr.Type = p.parsedTypes[index]
	}
	sourceFuncs := len(p.funcs) - 1
	expressions := module.Funcs[sourceFuncs].Blocks[0].Insts
	module.Globals = module.Globals[:len(p.Symbols)]
	module.Funcs = module.Funcs[:sourceFuncs]
	module.TypeDefs = slices.DeleteFunc(module.TypeDefs, func(t types.Type) bool {
		return strings.HasPrefix(t.Name(), standInPrefix[1:])
	})

	for i, global := range module.Globals {
		p.Symbols[i].Global = global
		p.globals[globalName(global.GlobalIdent)] = global
	}
	for _, f := range module.Funcs {
		p.globals[globalName(f.GlobalIdent)] = f
	}
	for i, symbol := range p.Symbols {
		p.restoreSymbol(symbol, p.symbolLines[i])
	}
	for _, c := range p.consts {
		c.Symbols = p.symbolsIn(c.Text)
	}
	for i, inst := range expressions {
		p.exprs[i].Expr = inst
		p.restoreType(inst)
		restoreConsts(Operands(inst), p.funcs[sourceFuncs].insts[i].consts)
	}
	for i, f := range module.Funcs {
		p.function = f.Ident()
		if p.restoreFunc(f, p.funcs[i]); p.funcs[i].text != "" {
			p.restoreUnread(f, p.funcs[i].text)
		}
	}
}

func globalName(ident llir.GlobalIdent) string {
	if ident.IsUnnamed() {
		return strconv.FormatInt(ident.GlobalID, 10)
	}
	return ident.GlobalName
}

func (p *parser) restoreFunc(f *llir.Func, patches *funcPatch) {
	f.Metadata = patches.attachments
	f.ReturnAttrs = patches.signature.result
	f.FuncAttrs = patches.signature.function
	for i, param := range f.Params {
		param.Attrs = patches.signature.params[i]
	}
	consts := patches.consts
	for _, slot := range []*constant.Constant{&f.Prefix, &f.Prologue, &f.Personality} {
		if undef, ok := (*slot).(*constant.Undef); ok {
			*slot, consts = restoreConst(undef, consts[0]), consts[1:]
		}
	}

	taken := p.takenBlocks[f.GlobalName]
	if len(taken) > 0 {
		p.addressed[f] = true
	}
	for _, block := range f.Blocks {
		if len(taken) > 0 && block.IsUnnamed() && slices.Contains(taken, block.Name()) {
			block.SetName(addressedPrefix + block.Name())
		}
		for _, inst := range block.Insts {
			p.restoreType(inst)
		}
	}
	insts := patches.insts
	for _, block := range f.Blocks {
		eachUser(block, func(inst value.User) {
			p.restoreInstruction(inst, &insts[0])
			insts = insts[1:]
		})
	}
}

// restoreType corrects the result types that llir derives wrongly.
func (p *parser) restoreType(inst llir.Instruction) {
	switch inst := inst.(type) {
	case *llir.InstCmpXchg:
		inst.Typ = types.NewStruct(inst.Typ.Fields[0], types.I1)
	case *llir.InstAtomicRMW:
		inst.Typ = inst.X.Type()
	case *llir.InstAlloca:
		if p.Opaque && inst.AddrSpace == 0 {
			inst.Typ = types.I8Ptr
		}
	case *llir.InstGetElementPtr:
		if pointer, ok := inst.Typ.(*types.PointerType); ok && p.Opaque && pointer.AddrSpace == 0 {
			inst.Typ = types.I8Ptr
		}
	}
}

func (p *parser) restoreInstruction(inst value.User, patch *patch) {
	if patch.attachments != nil {
		*attachmentsOf(inst) = patch.attachments
	}
	if patch.flags != nil || patch.record != nil {
		p.extras[inst] = &extra{flags: patch.flags, record: patch.record}
	}
	if patch.consts != nil {
		restoreConsts(Operands(inst), patch.consts)
	}
	if rmw, ok := inst.(*llir.InstAtomicRMW); ok {
		rmw.Typ = rmw.X.Type()
		if patch.flags != nil {
			rmw.Op = 0
		}
	}
	if patch.signature != nil {
		p.restoreCall(inst, patch.signature)
	}
}

func restoreConsts(slots []*value.Value, consts []*Const) {
	for _, slot := range slots {
		if undef, ok := (*slot).(*constant.Undef); ok {
			*slot, consts = restoreConst(undef, consts[0]), consts[1:]
		}
	}
	if len(consts) > 0 {
		panic("a constant has lost its place")
	}
}

func restoreConst(undef *constant.Undef, c *Const) constant.Constant {
	if c == nil {
		return undef
	}
	if c.Typ == nil {
		c.Typ = undef.Typ
	}
	return c
}

func metadataArgument(text string) *Const {
	if !strings.HasPrefix(text, "!") {
		panic("unsupported value as metadata")
	}
	return &Const{Typ: types.Metadata, Text: text}
}

func (p *parser) restoreCall(inst value.User, patch *signaturePatch) {
	call, _ := CallOf(inst)
	*call.returnAttrs, *call.funcAttrs = patch.result, patch.function
	args := *call.args
	sig := &types.FuncType{RetType: inst.(value.Value).Type(), Params: make([]types.Type, len(args))}
	for i, arg := range args {
		sig.Params[i] = arg.Type()
		if attrs := patch.params[i]; attrs != nil {
			args[i] = &llir.Arg{Value: arg, Attrs: attrs}
		}
	}
	if patch.sig >= 0 {
		sig = p.parsedTypes[patch.sig].(*types.FuncType)
	}
	if c, ok := (*call.callee).(*Const); ok && keyword(c.Text) == "asm" {
		*call.callee = inlineAsm(c.Text, sig)
		return
	}
	*call.callee = p.calleeOfType(*call.callee, sig)
}

func inlineAsm(text string, sig *types.FuncType) *llir.InlineAsm {
	quote := strings.IndexByte(text, '"')
	keywords := text[:quote]
	if strings.Contains(keywords, "unwind") {
		panic("unsupported inline assembly that unwinds")
	}
	code, constraints := cutOutside(text[quote:], ", ")
	return &llir.InlineAsm{
		Typ:          types.NewPointer(sig),
		Asm:          unquote(code),
		Constraint:   unquote(constraints),
		SideEffect:   strings.Contains(keywords, "sideeffect"),
		AlignStack:   strings.Contains(keywords, "alignstack"),
		IntelDialect: strings.Contains(keywords, "inteldialect"),
	}
}
