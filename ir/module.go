package ir

import (
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// A Module is one translation unit. It is not safe for concurrent use.
type Module struct {
	// LLIR holds the functions, to read and edit freely. New functions, globals
	// and comdats may be added; new named types may not. The globals that Parse
	// put here are stubs, and edits to them are not printed.
	LLIR *llir.Module
	// Symbols describes the global variables, aliases and ifuncs of the source, in order.
	Symbols []*Symbol
	// Opaque says whether the text spells pointers as ptr.
	Opaque bool
	// Triple is the target triple.
	Triple string
	// Assembly holds the lines of the source's top-level assembly.
	Assembly []string

	header     []string // source name, target, assembly and type definitions, as written
	trailer    []string // named metadata, as written
	appended   []string
	listed     map[string][]string // new constructors and destructors
	groups     []*Group
	groupByKey map[string]*Group
	nodes      []string // the text of each metadata node
	files      map[Node]string
	globals    map[string]constant.Constant // by name
	stubs      map[*llir.Global]*Symbol
	extras     map[value.User]*extra
	addressed  map[*llir.Func]bool // functions with a block whose address is taken
	unread     map[*llir.Func]string
	layouts    map[*types.StructType]*structLayout

	int128Align  uint64
	usesStandIns bool // some type is spelled with a stand-in; see standInTypes
	debugRecords bool // debug records are spelled #dbg_kind, not as calls
}

// extra is the part of an instruction that llir has no field for.
type extra struct {
	flags  []string
	record *debugRecord
}

// Lookup returns the function or global of that name, or nil. It knows those of
// the source and those made by this package.
func (m *Module) Lookup(name string) constant.Constant { return m.globals[name] }

// Declare returns a callee of type sig, and declares the function unless the module has it.
func (m *Module) Declare(name string, sig *types.FuncType) value.Value {
	if existing := m.globals[name]; existing != nil {
		return m.calleeOfType(m.CastConst(existing, types.NewPointer(sig)), sig)
	}
	params := make([]*llir.Param, len(sig.Params))
	for i, typ := range sig.Params {
		params[i] = llir.NewParam("", typ)
	}
	f := m.LLIR.NewFunc(name, sig.RetType, params...)
	f.Sig.Variadic = sig.Variadic
	m.globals[name] = f
	return f
}

// Append adds top-level text, such as a global, a declaration or module asm.
// Write pointer types as for clang 14.
func (m *Module) Append(text string) { m.appended = append(m.appended, text) }

// AddConstructor lists a void() function in llvm.global_ctors. Low priorities run first.
func (m *Module) AddConstructor(f *llir.Func, priority int) {
	m.addPrioritised("llvm.global_ctors", f, priority)
}

// AddDestructor lists a void() function in llvm.global_dtors. Low priorities run last.
func (m *Module) AddDestructor(f *llir.Func, priority int) {
	m.addPrioritised("llvm.global_dtors", f, priority)
}

// Keep lists a function in llvm.compiler.used.
func (m *Module) Keep(f *llir.Func) { m.addEntry(keptList, m.CastConst(f, types.I8Ptr)) }

const keptList = "llvm.compiler.used"

func (m *Module) addPrioritised(list string, f *llir.Func, priority int) {
	entry := constant.NewStruct(types.NewStruct(types.I32, f.Type(), types.I8Ptr),
		constant.NewInt(types.I32, int64(priority)), f, constant.NewNull(types.I8Ptr))
	m.addEntry(list, entry)
}

func (m *Module) addEntry(list string, entry constant.Constant) {
	m.listed[list] = append(m.listed[list], entry.String())
}

// Cast converts v between any two pointer or integer types, and appends the
// instruction, if one is needed, to block. Integers are zero-extended or
// truncated. The result's llir type is exactly to, so llir's checks accept it.
func (m *Module) Cast(block *llir.Block, v value.Value, to types.Type) value.Value {
	v = Unwrap(v)
	from := v.Type()
	fromPointer, isFromPointer := from.(*types.PointerType)
	toPointer, isToPointer := to.(*types.PointerType)
	switch {
	case from == to || from.Equal(to):
		return v
	case isFromPointer && isToPointer && fromPointer.AddrSpace != toPointer.AddrSpace:
		return block.NewAddrSpaceCast(v, to)
	case isFromPointer && isToPointer && m.Opaque:
		return &retyped{Value: v, typ: to}
	case isFromPointer && isToPointer:
		return block.NewBitCast(v, to)
	case isFromPointer:
		return block.NewPtrToInt(v, to)
	case isToPointer:
		return block.NewIntToPtr(v, to)
	case from.(*types.IntType).BitSize < to.(*types.IntType).BitSize:
		return block.NewZExt(v, to)
	default:
		return block.NewTrunc(v, to)
	}
}

// CastConst converts a constant pointer to another pointer type or to an integer.
func (m *Module) CastConst(c constant.Constant, to types.Type) constant.Constant {
	switch {
	case c.Type().Equal(to):
		return c
	case types.IsPointer(to):
		return constant.NewBitCast(c, to)
	default:
		return constant.NewPtrToInt(c, to)
	}
}

// SameType is type equality as the module's LLVM sees it: opaque pointers of
// one address space are all alike.
func (m *Module) SameType(a, b types.Type) bool {
	if a == b {
		return true
	}
	p, isP := a.(*types.PointerType)
	q, isQ := b.(*types.PointerType)
	if m.Opaque && isP && isQ {
		return p.AddrSpace == q.AddrSpace
	}
	return a.Equal(b)
}
