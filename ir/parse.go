package ir

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/llir/llvm/asm"
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// A parser lowers the text to a skeleton for llir, and notes what to put back.
type parser struct {
	*Module
	skeleton strings.Builder
	lines    []string // those not yet read
	line     string   // the one being read, for errors
	function string   // the function it is in

	clangMajor int  // zero if unknown
	sawTyped   bool // some pointer type has an element type

	symbolLines []symbolLine
	funcs       []*funcPatch
	consts      map[string]*Const // by type and text
	exprs       []*Const          // those that get an Expr
	typeIndex   map[string]int    // types that llir is to parse for us
	typeTexts   []string
	parsedTypes []types.Type
	attrTypes   map[*Attr]int
	attrs       map[string]*Attr
	skipped     map[string]bool
	takenBlocks map[string][]string // by function, the numbered blocks whose address is taken
}

// Parse reads a module as clang prints it, before optimisation.
// A failure in a function's body is a [FunctionError].
func Parse(text []byte) (m *Module, err error) { return ParseExcept(text, nil) }

// ParseExcept is Parse, but leaves the bodies of the named functions unread; see [Module.Verbatim].
func ParseExcept(text []byte, names []string) (m *Module, err error) {
	p := newParser()
	for _, name := range names {
		p.skipped[name] = true
	}
	// Both llir and our scanning trust their input, and panic on what no clang prints.
	defer func() {
		if cause := recover(); cause != nil {
			m, err = nil, p.failure(cause)
		}
	}()
	p.lines = strings.Split(p.nameAddressedBlocks(string(text)), "\n")
	for len(p.lines) > 0 {
		p.lowerTopLevel(p.next())
	}
	p.line, p.function = "", ""
	p.lowerHelpers()
	// A module with no pointer of its own must still be extended in its clang's spelling.
	p.Opaque = p.Opaque || !p.sawTyped && p.clangMajor >= 15
	if p.LLIR, err = asm.ParseString("", p.skeleton.String()); err != nil {
		return nil, p.skeletonError(err)
	}
	p.restore()
	return p.Module, nil
}

func newParser() *parser {
	return &parser{
		Module: &Module{
			listed:      map[string][]string{},
			groupByKey:  map[string]*Group{},
			files:       map[Node]string{},
			globals:     map[string]constant.Constant{},
			stubs:       map[*llir.Global]*Symbol{},
			extras:      map[value.User]*extra{},
			addressed:   map[*llir.Func]bool{},
			unread:      map[*llir.Func]string{},
			layouts:     map[*types.StructType]*structLayout{},
			int128Align: 8,
		},
		consts:      map[string]*Const{},
		typeIndex:   map[string]int{},
		attrTypes:   map[*Attr]int{},
		attrs:       map[string]*Attr{},
		skipped:     map[string]bool{},
		takenBlocks: map[string][]string{},
	}
}

func (p *parser) failure(cause any) error {
	message := fmt.Sprint(cause)
	if p.line != "" {
		message = fmt.Sprintf("cannot read %.200q: %s", strings.TrimSpace(p.line), message)
	}
	if p.function != "" {
		return &FunctionError{unquote(p.function[1:]), errors.New(message)}
	}
	return errors.New(message)
}

// skeletonError quotes the line that llir complains of, since its number means nothing to the caller.
func (p *parser) skeletonError(err error) error {
	_, after, _ := strings.Cut(err.Error(), "at line ")
	number, _ := strconv.Atoi(keyword(after))
	lines := strings.Split(p.skeleton.String(), "\n")
	if number < 1 || number > len(lines) {
		return fmt.Errorf("unsupported IR: %w", err)
	}
	p.line = lines[number-1]
	for _, line := range lines[:number] {
		if strings.HasPrefix(line, "define ") {
			p.function = globalsIn(line)[0]
		} else if line == "}" {
			p.function = ""
		}
	}
	return p.failure("unsupported syntax")
}

func (p *parser) next() string {
	if len(p.lines) == 0 {
		panic("unexpected end of the module")
	}
	p.line, p.lines = strings.TrimSuffix(p.lines[0], "\r"), p.lines[1:]
	return p.line
}

func (p *parser) write(s string) { p.skeleton.WriteString(s) }

func (p *parser) lowerTopLevel(line string) {
	switch word := keyword(line); {
	case line == "" || line[0] == ';':
	case line[0] == '!':
		p.readMetadata(line)
	case line[0] == '@':
		p.lowerSymbol(line)
	case line[0] == '$':
		p.write(line + "\n")
	case line[0] == '%':
		p.header = append(p.header, line)
		p.lowerType(line)
		p.write("\n")
	case word == "define" || word == "declare":
		p.lowerFunc(line)
	case word == "attributes":
		p.readGroup(line)
	case word == "source_filename" || word == "target" || word == "module":
		p.readHeader(line)
	default:
		panic("not LLVM IR")
	}
}

func (p *parser) readHeader(line string) {
	p.header = append(p.header, line)
	text := unquote(line[strings.IndexByte(line, '"'):])
	switch {
	case strings.HasPrefix(line, "target triple"):
		p.Triple = text
	case strings.HasPrefix(line, "target datalayout") && strings.Contains(text, "i128:128"):
		p.int128Align = 16
	case strings.HasPrefix(line, "module asm"):
		p.Assembly = append(p.Assembly, text)
	}
}

// checkNumber refuses a number that would make a table larger than the text can fill.
func (p *parser) checkNumber(number, defined int) {
	if number < 0 || number > defined+len(p.lines)+1<<16 {
		panic("number out of range")
	}
}

func (p *parser) readMetadata(line string) {
	name, text, _ := strings.Cut(line, " = ")
	n, numbered := parseNode(name)
	if !numbered {
		p.trailer = append(p.trailer, line)
		return
	}
	p.checkNumber(int(n), len(p.nodes))
	for len(p.nodes) <= int(n) {
		p.nodes = append(p.nodes, "")
	}
	p.nodes[n] = text
	if _, version, ok := strings.Cut(text, "clang version "); ok && strings.HasPrefix(text, `!{!"`) {
		major, _, _ := strings.Cut(version, ".")
		p.clangMajor, _ = strconv.Atoi(major)
	}
}

func (p *parser) groupNamed(name string) *Group {
	id, err := strconv.Atoi(name[1:])
	if err != nil {
		panic(err)
	}
	p.checkNumber(id, len(p.groups))
	return p.group(id)
}

func (p *parser) readGroup(line string) {
	name, body, _ := strings.Cut(strings.TrimPrefix(line, "attributes "), " = ")
	group := p.groupNamed(name)
	body = strings.TrimSpace(inside(body))
	p.groupByKey[body] = group
	for body != "" {
		var attr string
		attr, body = cutWord(body)
		group.attrs = append(group.attrs, attr)
	}
}

// addressedPrefix begins the name given to a numbered block whose address is taken.
const addressedPrefix = "address.taken."

// nameAddressedBlocks rewrites each blockaddress(@f, %7) to use a name, since
// block numbers change and the text that mentions them does not.
func (p *parser) nameAddressedBlocks(text string) string {
	const opening = "blockaddress(@"
	if !strings.Contains(text, opening) {
		return text
	}
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			i = skip(text, i) - 1
		} else if text[i] == 'b' && strings.HasPrefix(text[i:], opening) {
			i += len(opening) - 1
			function := keyword(text[i:])
			i += len(function) + len(", %")
			block := keyword(text[i-1:])[1:]
			name := unquote(function[1:])
			p.takenBlocks[name] = append(p.takenBlocks[name], block)
			if isInteger(block) && !p.skipped[name] {
				out.WriteString(text[copied:i] + addressedPrefix)
				copied = i
			}
			i += len(block) - 1
		}
	}
	return out.String() + text[copied:]
}
