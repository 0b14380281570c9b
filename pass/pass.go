package pass

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
)

// Options adjusts what [Instrument] does. The zero value traces everything.
type Options struct {
	// Untraced selects functions to compile plain. It is asked with a function's absolute
	// file and its symbol.
	Untraced func(file, function string) bool
	// Plain names functions to pass through as they are written, each with the reason. It is for
	// those that fail otherwise, as an [ir.FunctionError] or clang may show.
	Plain map[string]string
	// FunctionSections gives each full body a section of its own, as -ffunction-sections asks.
	FunctionSections bool
}

// FullSection begins the names of the sections that hold full bodies.
const FullSection = ".text.colorgo.full"

// A unit is a module on its way through the stages.
type unit struct {
	*ir.Module
	options Options
	notices []string
	current *function // the one that a stage is at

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
	bindings        map[string]*binding
	lastBinding     *llir.Global // the head of their list
	weakAddresses   map[string]*llir.Global
	librarySymbols  map[string]*llir.Func
	// calledOnce takes each copy that was made for one call to that call.
	calledOnce map[*llir.Func]value.User

	lineMarker *llir.Func
	lines      []graph.Line // what the markers refer to
	sources    sources
	tables     tables
	digest     [sha256.Size]byte // of the module's text
	// marksBranchTargets is set by -fcf-protection.
	marksBranchTargets bool
	isCPlusPlus        bool
	lacksBuiltins      bool // -fno-builtin
	// These spare most modules some stages.
	hasAssembly, hasObjectSizes bool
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
	entered   bool
	coroutine bool
	// The full body may be inlined into its callers, optimised, and have variables share a place.
	inlinesFull, optimisesFull, sharesSlots bool
	// awaitsInlining means that the full body is right only once certain calls in it are inlined.
	awaitsInlining bool
	// statements lists the assembly that moves out of the function, unless it keepsAssembly.
	statements    []statement
	keepsAssembly bool
}

var stages = []struct {
	name string
	run  func(*unit)
}{
	{"inline wrappers", (*unit).inlineWrappers},
	{"borrow inline definitions", (*unit).borrowInlineDefinitions},
	{"copy for each call", (*unit).copyForEachCall},
	{"choose functions", (*unit).chooseFunctions},
	// Promotion leaves many lines with no instruction, so they are marked before it.
	{"mark lines", eachFunction((*unit).markLines)},
	{"promote", eachFunction(func(u *unit, f *function) { u.Simplify(f.Func) })},
	{"bind arguments", eachFunction((*unit).bindArguments)},
	{"inline for immediates", (*unit).inlineForImmediates},
	{"shape blocks", eachFunction((*unit).shapeBlocks)},
	{"list symbols", (*unit).listSymbols},
	{"flag coroutines", eachFunction((*unit).flagCoroutine)},
	{"inline for object sizes", (*unit).inlineForObjectSizes},
	{"share slots", eachFunction((*unit).shareSlots)},
	{"extract graph", eachFunction((*unit).extractGraph)},
	{"extract value flow", (*unit).extractFlow},
	{"find constants", (*unit).findConstants},
	{"keep loads", eachFunction((*unit).keepLoads)},
	{"declare tables", (*unit).declareTables},
	// Every full body must exist before the first is instrumented, since they call each other.
	{"clone", eachFunction((*unit).cloneFull)},
	{"note assembly", eachFunction((*unit).noteStatements)},
	{"instrument full bodies", eachFunction((*unit).instrumentFull)},
	{"allow a fake stack", eachFunction(func(u *unit, f *function) {
		if !f.inlinesFull && !f.optimisesFull && !f.coroutine { // LLVM's passes would meet its jumps
			u.allowFakeStack(f)
		}
	})},
	{"propagate constants", (*unit).propagateConstants},
	{"instrument lean bodies", eachFunction((*unit).instrumentLean)},
	{"keep divisions", eachFunction((*unit).keepDivisions)},
	{"move assembly", eachFunction((*unit).moveAssembly)},
	{"separate coroutines", eachFunction((*unit).separateCoroutine)},
	{"dispatch", eachFunction((*unit).addDispatch)},
	{"describe module", (*unit).describeModule},
}

func eachFunction(run func(*unit, *function)) func(*unit) {
	return func(u *unit) {
		for _, f := range u.functions {
			u.current = f
			run(u, f)
		}
		u.current = nil
	}
}

// Instrument takes the textual IR that clang emits before optimising, and returns IR for the same
// clang that also holds the module's graph. Each notice names a function that had to stay plain.
func Instrument(text []byte, options Options) (out []byte, notices []string, err error) {
	module, err := ir.ParseExcept(text, slices.Collect(maps.Keys(options.Plain)))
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
		bindings: map[string]*binding{}, weakAddresses: map[string]*llir.Global{},
		librarySymbols: map[string]*llir.Func{}, calledOnce: map[*llir.Func]value.User{},
		lacksBuiltins: bytes.Contains(text, []byte(`"no-builtins"`)),
		hasAssembly:   bytes.Contains(text, []byte(" asm ")), hasObjectSizes: bytes.Contains(text, []byte("@llvm.objectsize.")),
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
			if u.current != nil {
				err = &ir.FunctionError{Function: cmp.Or(u.borrowed[u.current.Func], u.current.GlobalName), Err: err}
			}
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
