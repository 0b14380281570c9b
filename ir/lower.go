package ir

import (
	"strconv"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
)

// A patch is what lowering took out of one instruction.
type patch struct {
	// consts has an entry for each operand that the skeleton spells undef, in
	// order: the constant that belongs there, or nil if it is undef indeed.
	consts      []*Const
	attachments llir.Metadata
	flags       []string
	record      *debugRecord
	signature   *signaturePatch
}

// A signaturePatch holds the attributes of a call or a function.
type signaturePatch struct {
	result   []llir.ReturnAttribute
	params   [][]llir.ParamAttribute
	function []llir.FuncAttribute
	sig      int // the index of a call's explicit function type, or -1
}

type funcPatch struct {
	patch
	insts []patch
	text  string // of a function that is left unread
}

// standInTypes are types that llir lacks. Each is defined as a named type of like size.
var standInTypes = [...]struct{ name, definition string }{{"bfloat", "half"}, {"x86_amx", "<256 x i32>"}}

const standInPrefix = "%standin."

// lowerType writes text, in which any types are respelled for llir.
func (p *parser) lowerType(text string) {
	for text != "" {
		n := max(nameEnd(text), 1)
		switch word := text[:n]; word {
		case "ptr":
			p.Opaque = true
			p.write("i8")
			if strings.HasPrefix(text[n:], " addrspace(") {
				n = skip(text, n+len(" addrspace"))
				p.write(text[len(word):n])
			}
			p.write("*")
		case "bfloat", "x86_amx":
			p.usesStandIns = true
			p.write(standInPrefix + word)
		default:
			p.sawTyped = p.sawTyped || word == "*"
			p.write(word)
		}
		text = text[n:]
	}
}

// requestType has llir parse a type, and returns its index in parsedTypes.
func (p *parser) requestType(text string) int {
	index, ok := p.typeIndex[text]
	if !ok {
		index = len(p.typeTexts)
		p.typeIndex[text] = index
		p.typeTexts = append(p.typeTexts, text)
	}
	return index
}

// lowerValue writes the value that starts text, and returns the rest.
func (p *parser) lowerValue(typ, text string, patch *patch) string {
	val, rest := cutValue(text)
	switch {
	case val == "undef":
		patch.consts = append(patch.consts, nil)
		p.write(val)
	case llirKeeps(val):
		p.write(val)
	case strings.HasPrefix(val, "splat (i") && llirKeeps(val[strings.LastIndexByte(val, ' ')+1:len(val)-1]):
		lanes, _ := strconv.Atoi(keyword(typ[1:]))
		lane := inside(val[len("splat "):])
		p.write("<" + strings.Repeat(lane+", ", lanes-1) + lane + ">")
	default:
		patch.consts = append(patch.consts, p.placeholder(typ, val))
		p.write("undef")
	}
	return rest
}

// llirKeeps reports whether llir reads and prints a value faithfully.
func llirKeeps(val string) bool {
	switch val {
	case "null", "true", "false", "poison", "zeroinitializer", "none":
		return true
	}
	isIntegerVector := strings.HasPrefix(val, "<i") && !strings.ContainsAny(val, "(*")
	return val[0] == '%' || val[0] == '@' || isInteger(val) || isIntegerVector
}

func (p *parser) placeholder(typ, text string) *Const {
	key := typ + " " + text
	c := p.consts[key]
	if c == nil {
		c = &Const{Text: text}
		p.consts[key] = c
		if opcode := keyword(text); opcode == "getelementptr" || isCast(opcode) {
			p.exprs = append(p.exprs, c)
		}
	}
	return c
}

// lowerOperands writes a run of keywords, types and typed values.
func (p *parser) lowerOperands(text string, patch *patch) {
	for text != "" {
		if !atType(text) {
			n := max(nameEnd(text), 1)
			if text[0] == '"' {
				n = skip(text, 0)
			}
			p.write(text[:n])
			text = text[n:]
			continue
		}
		var typ string
		typ, text = cutType(text)
		p.lowerType(typ)
		p.write(" ")
		if atValue(text) {
			text = p.lowerValue(typ, text, patch)
		}
	}
}

func parseAttachments(text string) llir.Metadata {
	var list llir.Metadata
	for text != "" {
		var name, node string
		name, text, _ = strings.Cut(text, " ")
		node, text, _ = strings.Cut(text, " ")
		n, ok := parseNode(strings.TrimSuffix(node, ","))
		if !ok {
			panic("unsupported metadata attachment")
		}
		list = append(list, &metadata.Attachment{Name: name[1:], Node: n})
	}
	return list
}

// lowerInstruction writes one instruction or terminator.
func (p *parser) lowerInstruction(line string) patch {
	var patch patch
	if i := indexOutside(line, ", !"); i >= 0 {
		line, patch.attachments = line[:i], parseAttachments(line[i+2:])
	}
	if line[0] == '%' {
		n := nameEnd(line) + len(" = ")
		p.write(line[:n])
		line = line[n:]
	}
	opcode, rest, _ := strings.Cut(line, " ")
	if opcode == "tail" || opcode == "musttail" || opcode == "notail" {
		p.write(opcode + " ")
		opcode, rest, _ = strings.Cut(rest, " ")
	}
	switch {
	case line[0] == '#' || strings.HasPrefix(rest, "void @llvm.dbg."):
		p.lowerRecord(line, &patch)
	case opcode == "call" || opcode == "invoke" || opcode == "callbr":
		p.write(opcode + " ")
		p.lowerCall(rest, &patch)
	default:
		p.write(opcode + " ")
		p.lowerOperation(opcode, p.lowerFlags(opcode, rest, &patch), &patch)
	}
	p.write("\n")
	return patch
}

// lowerFlags writes the keywords after an opcode that llir knows, keeps the
// others in the patch, and returns the rest.
func (p *parser) lowerFlags(opcode, text string, patch *patch) string {
	for text != "" && !atType(text) && opcode != "fence" {
		var word string
		word, text = cutWord(text)
		switch {
		case isHiddenFlag(opcode, word):
			patch.flags = append(patch.flags, word)
		case opcode == "atomicrmw" && !llirKnowsAtomic(word):
			patch.flags = append(patch.flags, word)
			p.write("xchg ")
		default:
			p.write(word + " ")
		}
	}
	return text
}

func isHiddenFlag(opcode, word string) bool {
	switch word {
	case "nneg", "disjoint", "samesign", "nusw", "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc":
		return true
	case "nuw", "nsw":
		return opcode == "trunc" || opcode == "getelementptr"
	}
	return false
}

func llirKnowsAtomic(word string) bool {
	switch word {
	case "volatile", "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub":
		return true
	}
	return false
}

func (p *parser) lowerOperation(opcode, text string, patch *patch) {
	if opcode != "phi" && !isBinary(opcode) {
		p.lowerOperands(text, patch)
		return
	}
	typ, text := cutType(text)
	p.lowerType(typ)
	for i, operand := range splitList(text) {
		if i > 0 {
			p.write(",")
		}
		p.write(" ")
		if opcode == "phi" {
			p.write("[ ")
			operand = operand[len("[ "):]
		}
		p.write(p.lowerValue(typ, operand, patch))
	}
}

// cutAttr splits off one attribute, which may take two words.
func (p *parser) cutAttr(text string) (*Attr, string) {
	word, rest := cutWord(text)
	if word == "align" || word == "cc" {
		var number string
		number, rest = cutWord(rest)
		word += " " + number
	}
	attr := p.attrs[word]
	if attr == nil {
		attr = &Attr{Text: word}
		p.attrs[word] = attr
		if name := attrName(word); name == "byval" || name == "sret" {
			p.attrTypes[attr] = p.requestType(inside(word[len(name):]))
		}
	}
	return attr, rest
}

// lowerCall writes what follows the opcode of a call, invoke or callbr.
func (p *parser) lowerCall(text string, patch *patch) {
	signature := &signaturePatch{sig: -1}
	patch.signature = signature
	for !atType(text) {
		var attr *Attr
		attr, text = p.cutAttr(text)
		signature.result = append(signature.result, attr)
	}
	typ, text := cutType(text)
	if strings.HasSuffix(typ, "...)") {
		signature.sig = p.requestType(typ)
	}
	p.lowerType(typ)
	p.write(" ")
	text = p.lowerCallee(text, patch)
	end := skip(text, 0)
	p.lowerParams(inside(text[:end]), patch)
	text = strings.TrimPrefix(text[end:], " ")
	if strings.HasPrefix(text, "#") {
		var name string
		name, text = cutWord(text)
		signature.function = []llir.FuncAttribute{p.groupNamed(name)}
	}
	p.write(" ")
	p.lowerOperands(text, patch)
}

// lowerCallee writes the callee, and returns the text from the arguments on.
func (p *parser) lowerCallee(text string, patch *patch) string {
	switch word := keyword(text); {
	case word == "asm":
		open := indexOutside(text, "(")
		patch.consts = append(patch.consts, &Const{Text: text[:open]})
		p.write("undef")
		return text[open:]
	case text[0] == '%' || text[0] == '@' || opensExpression(word):
		return p.lowerValue("callee", text, patch)
	default:
		p.lowerValue("callee", word, patch)
		return text[len(word):]
	}
}

// lowerParams writes a list of parameters or arguments without their attributes.
func (p *parser) lowerParams(text string, patch *patch) {
	p.write("(")
	for i, param := range splitList(text) {
		if i > 0 {
			p.write(", ")
		}
		if param == "..." {
			p.write(param)
			break
		}
		typ, rest := cutType(param)
		var attrs []llir.ParamAttribute
		for rest != "" && (rest[0] == '"' || !atValue(rest)) && typ != "metadata" {
			var attr *Attr
			attr, rest = p.cutAttr(rest)
			attrs = append(attrs, attr)
		}
		patch.signature.params = append(patch.signature.params, attrs)
		p.lowerParam(typ, rest, patch)
	}
	p.write(")")
}

func (p *parser) lowerParam(typ, val string, patch *patch) {
	if typ == "metadata" && val != "" {
		patch.consts = append(patch.consts, metadataArgument(val))
		p.write("i8 undef")
		return
	}
	p.lowerType(typ)
	if val != "" {
		p.write(" ")
		p.lowerValue(typ, val, patch)
	}
}

// lowerFunc writes a declaration or a whole definition.
func (p *parser) lowerFunc(line string) {
	p.function = globalsIn(line)[0]
	f := &funcPatch{}
	p.funcs = append(p.funcs, f)
	header, hasBody := strings.CutSuffix(line, " {")
	p.lowerFuncHeader(header, &f.patch)
	if hasBody {
		p.write(" {\n")
		if p.skipped[unquote(p.function[1:])] {
			f.text = p.skipBody(line, f)
		} else {
			p.lowerBody(f)
		}
	}
	p.write("\n")
	p.function = ""
}

func (p *parser) lowerFuncHeader(text string, patch *patch) {
	patch.signature = &signaturePatch{}
	for !atType(text) {
		switch word, rest := cutWord(text); {
		case word[0] == '!':
			node, after := cutWord(rest)
			patch.attachments = append(patch.attachments, parseAttachments(word+" "+node)...)
			text = after
		case llirKnowsPrefix(word):
			p.write(word + " ")
			text = rest
		default:
			var attr *Attr
			attr, text = p.cutAttr(text)
			patch.signature.result = append(patch.signature.result, attr)
		}
	}
	typ, text := cutType(text)
	p.lowerType(typ)
	open := nameEnd(text)
	end := skip(text, open)
	p.write(" " + text[:open])
	p.lowerParams(inside(text[open:end]), patch)

	text = text[end:]
	if i := indexOutside(text, " !"); i >= 0 {
		text, patch.attachments = text[:i], parseAttachments(text[i+1:])
	}
	if i := indexOutside(text, " #"); i >= 0 {
		name, rest := cutWord(text[i+1:])
		patch.signature.function = []llir.FuncAttribute{p.groupNamed(name)}
		text = text[:i] + " " + rest
	}
	p.lowerOperands(text, patch)
}

func llirKnowsPrefix(word string) bool {
	switch word {
	case "define", "declare", "private", "internal", "available_externally", "linkonce", "linkonce_odr",
		"weak", "weak_odr", "extern_weak", "external", "dso_local", "dso_preemptable", "hidden", "protected":
		return true
	}
	return false
}

func (p *parser) lowerBody(f *funcPatch) {
	for line := p.next(); line != "}"; line = p.next() {
		text := strings.TrimSpace(line)
		switch {
		case text == "" || text[0] == ';':
		case line[0] != ' ' && line[0] != '\t':
			label, _ := cutOutside(line, ":")
			p.write(label + ":\n")
		default:
			f.insts = append(f.insts, p.lowerInstruction(p.joinContinuations(text)))
		}
	}
	p.write("}")
}

// joinContinuations completes a switch, invoke, callbr or landingpad, which span lines.
func (p *parser) joinContinuations(first string) string {
	parts := []string{first}
	for inCases := strings.HasSuffix(first, "["); len(p.lines) > 0; p.lines = p.lines[1:] {
		next := strings.TrimSpace(p.lines[0])
		if !inCases && !isContinuation(next) {
			break
		}
		inCases = inCases && !strings.HasPrefix(next, "]")
		parts = append(parts, next)
	}
	return strings.Join(parts, " ")
}

func isContinuation(line string) bool {
	switch word := keyword(line); word {
	case "to", "cleanup", "catch", "filter":
		return !strings.HasPrefix(line[len(word):], ":")
	}
	return false
}

// lowerHelpers adds the definitions through which llir parses constant
// expressions and types for us. They come last, and restore removes them.
func (p *parser) lowerHelpers() {
	helper := &funcPatch{}
	p.funcs = append(p.funcs, helper)
	p.write("define void @llvm.constants() {\nentry:\n")
	for i := 0; i < len(p.exprs); i++ { // the list grows with nested expressions
		text := p.exprs[i].Text
		operands := inside(text[indexOutside(text, " (")+1:])
		operands = strings.ReplaceAll(operands, ", inrange ", ", ")
		helper.insts = append(helper.insts, p.lowerInstruction("%"+strconv.Itoa(i)+" = "+keyword(text)+" "+operands))
	}
	p.write("unreachable\n}\ndeclare void @" + recordCallee + "(...)\n")
	for i, text := range p.typeTexts {
		p.write("@llvm.type." + strconv.Itoa(i) + " = external global ")
		p.lowerType(text)
		p.write("\n")
	}
	for _, standIn := range standInTypes {
		p.write(standInPrefix + standIn.name + " = type " + standIn.definition + "\n")
	}
}
