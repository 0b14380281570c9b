package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ianlancetaylor/demangle"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// ErrNoFunction is wrapped by the error for a function that the program does not define.
var ErrNoFunction = errors.New("no such function in the program")

// Function returns the target that is met by entering a function.
func (f *Finder) Function(name string) (Target, error) {
	funcs, err := f.Functions(name)
	if err != nil {
		return Target{}, err
	}
	if err := f.allUntraced(funcs); err != nil {
		return Target{}, fmt.Errorf("%s has %w", name, err)
	}
	var probes []int32
	for _, fn := range funcs {
		all := f.ProbesOfFunc(fn)
		if f.Blocks[f.Funcs[fn].Entry].NumLines > 0 {
			all = all[:1]
		}
		probes = append(probes, all...)
	}
	if len(probes) == 0 {
		return Target{}, fmt.Errorf("%s has %w that can be observed (has it no line information?)", name, ErrNoCode)
	}
	return Target{Name: strings.TrimSpace(name), Steps: []Step{{Probes: probes}}}, nil
}

// Functions returns every copy of the function that a person means by name: a linker's name, or a
// C++ name with or without its scopes, template arguments and parameters. Only parameters tell overloads apart.
func (f *Finder) Functions(name string) ([]int32, error) {
	name = strings.TrimSpace(name)
	if linked := f.Lookup(name); linked != nil && len(linked.Funcs) > 0 {
		// A module may have made private copies of it.
		funcs := slices.Clone(linked.Funcs)
		for fn := range int32(len(f.Funcs)) {
			if f.Funcs[fn].Name == name && !slices.Contains(funcs, fn) {
				funcs = append(funcs, fn)
			}
		}
		return funcs, nil
	}
	wanted := parseName(name)
	byName := map[string][]int32{}
	for _, fn := range f.Namesakes(name) {
		qualified := f.qualifiedName(fn)
		byName[qualified] = append(byName[qualified], fn)
	}
	funcs, exact := byName[wanted.qualified]
	if !exact {
		funcs = f.Namesakes(name)
	}
	switch {
	case len(funcs) == 0:
		return nil, fmt.Errorf("%s: %w (was it compiled with colorgo cc, and is it used?)", name, ErrNoFunction)
	case !exact && len(byName) > 1:
		return nil, fmt.Errorf("%s is ambiguous; it could be %s", name, f.signatures(funcs))
	case !wanted.hasParameters:
		return funcs, nil
	}
	overloads := slices.DeleteFunc(slices.Clone(funcs), func(fn int32) bool {
		has := parseName(f.Funcs[fn].Name)
		return has.hasParameters && has.parameters != wanted.parameters
	})
	if len(overloads) == 0 {
		return nil, fmt.Errorf("%s: %w; it has %s", name, ErrNoFunction, f.signatures(funcs))
	}
	return overloads, nil
}

// Namesakes returns the functions whose qualified names end in name, whatever their parameters.
func (f *Finder) Namesakes(name string) []int32 {
	wanted := parseName(name).qualified
	if wanted == "" {
		return nil
	}
	// A mangled name holds its identifiers as they are, which spares most of the demangling.
	clue, _, _ := strings.Cut(wanted, "operator")
	clue = strings.TrimSuffix(clue, "::")
	clue = clue[strings.LastIndexAny(clue, ":~")+1:]
	var funcs []int32
	for fn := range int32(len(f.Funcs)) {
		if !strings.Contains(f.Funcs[fn].Name, clue) {
			continue
		}
		if qualified := f.qualifiedName(fn); qualified == wanted || strings.HasSuffix(qualified, "::"+wanted) {
			funcs = append(funcs, fn)
		}
	}
	return funcs
}

func (f *Finder) qualifiedName(fn int32) string { return PlainName(f.Funcs[fn].Name) }

func (f *Finder) signatures(funcs []int32) string {
	const mostShown = 10
	var names []string
	for _, fn := range funcs {
		names = append(names, demangle.Filter(f.Funcs[fn].Name))
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > mostShown {
		names = append(names[:mostShown], "...")
	}
	return strings.Join(names, "; ")
}

// ProbesOfFunc returns the probes of all of a function's lines.
func (f *Finder) ProbesOfFunc(fn int32) []int32 {
	var probes []int32
	for block := range f.Funcs[fn].NumBlocks {
		probes = append(probes, f.ProbesOfBlock(f.Funcs[fn].Entry+block)...)
	}
	return probes
}

// ProbesOfBlock returns the probes of a block's lines. The last is that of its call or terminator.
func (f *Finder) ProbesOfBlock(block int32) []int32 {
	probes := make([]int32, f.Blocks[block].NumLines)
	for i := range probes {
		probes[i] = f.Blocks[block].FirstLine + int32(i)
	}
	return probes
}

// Via returns the call chain that passes through the named functions, outermost first.
func (f *Finder) Via(names []string) ([][]int32, error) {
	var chain [][]int32
	for i, name := range names {
		funcs, err := f.Functions(name)
		if err != nil {
			return nil, err
		}
		if calls := f.CallsTo(funcs); len(calls) > 0 && !f.isEntryPoint(funcs[0]) {
			chain = append(chain, calls)
		} else if i > 0 {
			return nil, fmt.Errorf("nothing in the program calls %s; name the outermost function first", name)
		}
	}
	return chain, nil
}

func (f *Finder) isEntryPoint(fn int32) bool {
	return f.Funcs[fn].Name == "main" || f.Funcs[fn].Name == "LLVMFuzzerTestOneInput"
}

// InSystemHeader reports whether a function comes from the C or C++ library's headers.
func (f *Finder) InSystemHeader(fn int32) bool {
	file := f.Funcs[fn].File
	return file != graph.None && IsSystemHeader(f.Files[file])
}

// IsSystemHeader reports whether a path is that of a header of the C or C++ library.
func IsSystemHeader(path string) bool {
	return strings.Contains(path, "/include/c++/") || strings.Contains(path, "/lib/clang/") ||
		strings.Contains(path, "/include/") && strings.Contains(path, "/bits/")
}

// PlainName reduces a function's name, mangled or as any tool prints it, to its scopes and identifier.
func PlainName(name string) string { return parseName(name).qualified }

// functionName is a name in a form that does not depend on who spelled it.
type functionName struct {
	qualified     string
	parameters    string
	hasParameters bool
}

func parseName(name string) functionName {
	name = demangle.Filter(strings.TrimSpace(name), demangle.NoClones, demangle.NoABITags)
	name = strings.NewReplacer("(anonymous namespace)::", "", "{anonymous}::", "", "[abi:cxx11]", "").Replace(name)
	name, _, _ = strings.Cut(name, " [with ")
	// An operator's symbol may look like a bracket.
	operator, rest := "", ""
	if at := strings.LastIndex(name, "operator"); at >= 0 && isOperatorAt(name, at) {
		operator, rest = cutOperator(name[at:])
		name = name[:at]
	}
	scopes, parameters, hasParameters := strings.Cut(withoutTemplates(name+"\x00"+rest), "(")
	scopes, _, _ = strings.Cut(scopes, "\x00")
	if operator == "" {
		scopes = strings.TrimSpace(scopes)
	}
	scopes = scopes[strings.LastIndexAny(scopes, " *&")+1:]                 // drops a return type
	scopes, _, _ = strings.Cut(scopes, ".")                                 // drops gcc's ".part.0" and ".isra.0"
	if operator != "" && scopes != "" && !strings.HasSuffix(scopes, "::") { // a lambda, within its function
		scopes += "::"
	}
	parameters = parameters[:max(0, strings.LastIndex(parameters, ")"))]
	return functionName{strings.TrimPrefix(scopes, "::") + operator, canonicalParameters(parameters), hasParameters}
}

func isIdentifier(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isOperatorAt(name string, at int) bool {
	end := at + len("operator")
	return (at == 0 || !isIdentifier(rune(name[at-1]))) && end < len(name) && !isIdentifier(rune(name[end]))
}

// cutOperator splits "operator()(int)" after the operator's symbol.
func cutOperator(text string) (operator, rest string) {
	start := min(len(text), len("operator("))
	end := len(text)
	if at := strings.Index(text[start:], "("); at >= 0 {
		end = start + at
	}
	return strings.ReplaceAll(text[:end], " ", ""), text[end:]
}

func withoutTemplates(text string) string {
	var kept strings.Builder
	depth := 0
	for _, r := range text {
		switch {
		case r == '<':
			depth++
		case r == '>' && depth > 0:
			depth--
		case depth == 0:
			kept.WriteRune(r)
		}
	}
	return kept.String()
}

// canonicalParameters sorts each parameter's words and drops its scopes, so that "const ns::T &" equals "T const&".
func canonicalParameters(list string) string {
	aliases := map[string]string{
		"size_t": "unsigned long", "string": "basic_string", "string_view": "basic_string_view",
		"uint8_t": "unsigned char", "uint16_t": "unsigned short", "uint32_t": "unsigned", "uint64_t": "unsigned long",
		"int8_t": "signed char", "int16_t": "short", "int32_t": "", "int64_t": "long", "int": "",
	}
	if list = strings.TrimSpace(list); list == "" || list == "void" {
		return ""
	}
	var canonical strings.Builder
	for parameter := range strings.SplitSeq(list, ",") {
		var words []string
		for word := range strings.FieldsSeq(strings.NewReplacer("*", " * ", "&", " & ").Replace(parameter)) {
			word = word[strings.LastIndex(word, ":")+1:]
			if alias, known := aliases[word]; known {
				word = alias
			}
			words = append(words, strings.Fields(word)...)
		}
		slices.Sort(words)
		canonical.WriteString(strings.Join(words, " ") + ",")
	}
	return canonical.String()
}

// SplitNames splits a list of functions at the commas that are outside their brackets.
func SplitNames(list string) []string {
	var names []string
	depth, start := 0, 0
	for i, r := range list + "," {
		switch r {
		case '(', '<':
			depth++
		case ')', '>':
			depth = max(0, depth-1)
		case ',':
			if depth == 0 || i == len(list) {
				names, start = append(names, strings.TrimSpace(list[start:i])), i+1
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
