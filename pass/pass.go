package pass

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/ir"
)

// Options adjusts what [Instrument] does. The zero value traces everything.
type Options struct {
	// Untraced selects functions to compile plain. It is asked with a function's absolute
	// file and its symbol.
	Untraced func(file, function string) bool
}

// A unit is a module on its way through the stages.
type unit struct {
	*ir.Module
	options Options
	notices []string

	functions  []*function // those in the graph, by number
	functionOf map[*llir.Func]*function
	graph      graph.Module
	symbolIDs  map[value.Value]int32
	fileIDs    map[string]int32
	// assemblyWords holds the symbols that only assembly mentions.
	assemblyWords map[string]bool
	// borrowed takes each private copy of a function defined elsewhere to the original's name.
	borrowed map[*llir.Func]string

	// pointedToModels lists the modelled functions whose address is taken.
	pointedToModels []*llir.Func

	lineMarker *llir.Func
	lines      []graph.Line // what the markers refer to
	sources    sources
	tables     tables
	digest     [sha256.Size]byte // of the module's text
	// marksBranchTargets is set by -fcf-protection.
	marksBranchTargets bool
	isCPlusPlus        bool
}

// A function is one of the module's own definitions.
type function struct {
	// Func becomes the lean body.
	*llir.Func
	full *llir.Func
	id   int32
	// blockIDs numbers the blocks within the module, in the order of Blocks.
	blockIDs map[*llir.Block]int32
	counted  []bool // by position in Blocks
	untraced bool
	reason   string // why it is untraced
	// entered means that more than this module's instrumented calls may lead to the function.
	entered bool
}

var stages = []struct {
	name string
	run  func(*unit)
}{
	{"inline wrappers", (*unit).inlineWrappers},
	{"borrow inline definitions", (*unit).borrowInlineDefinitions},
	{"choose functions", (*unit).chooseFunctions},
	// Promotion leaves many lines with no instruction, so they are marked before it.
	{"mark lines", eachFunction((*unit).markLines)},
	{"promote", eachFunction(func(u *unit, f *function) { u.Simplify(f.Func) })},
	{"shape blocks", eachFunction((*unit).shapeBlocks)},
	{"list symbols", (*unit).listSymbols},
	{"extract graph", eachFunction((*unit).extractGraph)},
	{"extract value flow", (*unit).extractFlow},
	{"declare tables", (*unit).declareTables},
	// Every full body must exist before the first is instrumented, since they call each other.
	{"clone", eachFunction((*unit).cloneFull)},
	{"instrument full bodies", eachFunction((*unit).instrumentFull)},
	{"instrument lean bodies", eachFunction((*unit).instrumentLean)},
	{"dispatch", eachFunction((*unit).addDispatch)},
	{"describe module", (*unit).describeModule},
}

func eachFunction(run func(*unit, *function)) func(*unit) {
	return func(u *unit) {
		for _, f := range u.functions {
			run(u, f)
		}
	}
}

// Instrument takes the textual IR that clang emits before optimising, and returns IR for the same
// clang that also holds the module's graph. Each notice names a function that had to stay plain.
func Instrument(text []byte, options Options) (out []byte, notices []string, err error) {
	module, err := ir.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	if !strings.HasPrefix(module.Triple, "x86_64-") || strings.HasSuffix(module.Triple, "x32") {
		return nil, nil, fmt.Errorf("cannot instrument code for %q: only x86-64 is supported", module.Triple)
	}
	u := &unit{
		Module: module, options: options, digest: sha256.Sum256(text), sources: sources{},
		functionOf: map[*llir.Func]*function{}, borrowed: map[*llir.Func]string{},
		symbolIDs: map[value.Value]int32{}, fileIDs: map[string]int32{}, assemblyWords: map[string]bool{},
		lineMarker: newLineMarker(), marksBranchTargets: bytes.Contains(text, []byte(`!"cf-protection-branch", i32 1`)),
		isCPlusPlus: bytes.Contains(text, []byte(`!{!"Simple C++ TBAA"}`)),
	}
	for _, stage := range stages {
		if err := u.runStage(stage.run); err != nil {
			return nil, nil, fmt.Errorf("instrument: %s: %w", stage.name, err)
		}
	}
	return u.Print(), u.notices, nil
}

// runStage turns a panic into an error, since llir panics on IR that it finds ill-typed.
func (u *unit) runStage(run func(*unit)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	run(u)
	return nil
}

// hash covers the graph as well as the text, which leaves out the options and the working directory.
func (u *unit) hash() uint64 {
	sum := sha256.Sum256(append(u.graph.Encode(), u.digest[:]...))
	return binary.LittleEndian.Uint64(sum[:])
}

func (u *unit) chooseFunctions() {
	for _, definition := range u.LLIR.Funcs {
		if len(definition.Blocks) == 0 || isDefinedElsewhere(definition) {
			continue
		}
		f := &function{Func: definition, id: int32(len(u.functions))}
		u.functions = append(u.functions, f)
		u.functionOf[definition] = f
		name, at := u.Source(definition)
		if listed := u.options.Untraced; listed != nil && listed(at.File, u.linkerName(definition)) {
			f.untraced, f.reason = true, "it is listed in COLORGO_UNTRACED"
		} else if reason := obstacle(definition); reason != "" {
			f.untraced, f.reason = true, reason
			u.notices = append(u.notices, fmt.Sprintf("%s is compiled without tracing: %s", name, reason))
		}
	}
}

// obstacle says why a function cannot have a second body, or returns "".
func obstacle(f *llir.Func) string {
	switch {
	case ir.HasAttr(f, "naked"):
		return "it is naked"
	case ir.HasAttr(f, "presplitcoroutine") || ir.HasAttr(f, `"coroutine.presplit"`):
		return "it is a coroutine"
	case slices.ContainsFunc(f.ReturnAttrs, func(a llir.ReturnAttribute) bool { return a.String() == "x86_intrcc" }):
		return "it is an interrupt handler"
	}
	for _, block := range f.Blocks {
		if _, ok := block.Term.(*llir.TermCallBr); ok {
			return "it uses asm goto"
		}
	}
	return ""
}
