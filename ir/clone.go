package ir

import (
	"reflect"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/value"
)

// HasAddressedBlocks reports whether the address of one of f's blocks is taken,
// as for a computed goto. Such a function cannot be cloned.
func (m *Module) HasAddressedBlocks(f *llir.Func) bool { return m.addressed[f] }

// Clone adds a copy of f under a new name. The map takes each parameter, block
// and instruction that is a value to its copy; blocks and instructions also keep
// their positions. The copy has debug information of its own, under f's names.
//
// The copy is private and in no comdat. So any code of this module may call it,
// whichever definition of f the linker keeps; and as it has no symbol, sanitizers
// name it from its debug information.
func (m *Module) Clone(f *llir.Func, name string) (*llir.Func, map[value.Value]value.Value) {
	clone := copyHeader(f)
	clone.SetName(name)
	clone.Parent = m.LLIR
	clone.Linkage = enum.LinkagePrivate
	clone.Visibility, clone.Preemption, clone.Comdat = enum.VisibilityNone, enum.PreemptionNone, nil

	copies := map[value.Value]value.Value{}
	clone.Params = make([]*llir.Param, len(f.Params))
	for i, param := range f.Params {
		clone.Params[i] = new(*param)
		copies[param] = clone.Params[i]
	}
	for _, block := range f.Blocks {
		clone.Blocks = append(clone.Blocks, m.copyBlock(block, clone, copies))
	}
	for _, block := range clone.Blocks {
		replaceOperands(block, copies)
	}
	m.copyDebugInfo(clone)
	m.LLIR.Funcs = append(m.LLIR.Funcs, clone)
	m.globals[name] = clone
	return clone, copies
}

// copyHeader returns a declaration that shares f's parameters.
func copyHeader(f *llir.Func) *llir.Func {
	return &llir.Func{
		GlobalIdent: f.GlobalIdent, Sig: f.Sig, Params: f.Params, Typ: f.Typ,
		Linkage: f.Linkage, Preemption: f.Preemption, Visibility: f.Visibility,
		CallingConv: f.CallingConv, ReturnAttrs: slices.Clip(f.ReturnAttrs), FuncAttrs: slices.Clip(f.FuncAttrs),
		UnnamedAddr: f.UnnamedAddr, AddrSpace: f.AddrSpace, Section: f.Section, Partition: f.Partition,
		Comdat: f.Comdat, Align: f.Align, GC: f.GC,
		Prefix: f.Prefix, Prologue: f.Prologue, Personality: f.Personality, Metadata: slices.Clip(f.Metadata),
	}
}

// copyBlock copies a block and notes the copies. Their operands are still the originals'.
func (m *Module) copyBlock(block *llir.Block, parent *llir.Func, copies map[value.Value]value.Value) *llir.Block {
	twin := &llir.Block{LocalIdent: block.LocalIdent, Parent: parent, Insts: make([]llir.Instruction, len(block.Insts))}
	copies[block] = twin
	for i, inst := range block.Insts {
		twin.Insts[i] = m.copyInstruction(inst, copies).(llir.Instruction)
	}
	twin.Term = m.copyInstruction(block.Term, copies).(llir.Terminator)
	return twin
}

// CopyInstruction returns a nameless copy of an instruction or terminator, for another function:
// it has the same operands, and no source location.
func (m *Module) CopyInstruction(inst value.User) value.User {
	twin := m.copyInstruction(inst, map[value.Value]value.Value{})
	detach(twin, "dbg")
	if named, ok := twin.(local); ok {
		named.SetName("")
	}
	return twin
}

func (m *Module) copyInstruction(inst value.User, copies map[value.Value]value.Value) value.User {
	original := reflect.ValueOf(inst).Elem()
	fresh := reflect.New(original.Type())
	fresh.Elem().Set(original)
	twin := fresh.Interface().(value.User)
	unshareOperands(twin)
	list := attachmentsOf(twin)
	*list = slices.Clip(*list)
	if x := m.extras[inst]; x != nil {
		m.extras[twin] = x
	}
	if v, ok := inst.(value.Value); ok {
		copies[v] = twin.(value.Value)
	}
	return twin
}

// unshareOperands gives a shallow copy its own storage for every operand.
func unshareOperands(inst value.User) {
	switch inst := inst.(type) {
	case *llir.InstPhi:
		inst.Incs = copyEach(inst.Incs)
	case *llir.InstGetElementPtr:
		inst.Indices = slices.Clone(inst.Indices)
	case *llir.InstLandingPad:
		inst.Clauses = copyEach(inst.Clauses)
	case *llir.TermSwitch:
		inst.Cases = copyEach(inst.Cases)
	case *llir.TermIndirectBr:
		inst.ValidTargets = slices.Clone(inst.ValidTargets)
	case *llir.TermCallBr:
		inst.OtherRetTargets = slices.Clone(inst.OtherRetTargets)
	}
	if call, ok := CallOf(inst); ok {
		*call.args = slices.Clone(*call.args)
		*call.bundles = copyEach(*call.bundles)
		for _, bundle := range *call.bundles {
			bundle.Inputs = slices.Clone(bundle.Inputs)
		}
	}
	for _, slot := range inst.Operands() {
		*slot = copyWrappers(*slot)
	}
}

func copyWrappers(v value.Value) value.Value {
	switch wrapper := v.(type) {
	case *llir.Arg:
		return &llir.Arg{Value: copyWrappers(wrapper.Value), Attrs: slices.Clip(wrapper.Attrs)}
	case *retyped:
		return &retyped{Value: copyWrappers(wrapper.Value), typ: wrapper.typ}
	}
	return v
}

func copyEach[T any](items []*T) []*T {
	copies := slices.Clone(items)
	for i, item := range items {
		copies[i] = new(*item)
	}
	return copies
}

// replaceOperands applies a substitution to every operand in a block.
func replaceOperands(block *llir.Block, with map[value.Value]value.Value) {
	eachUser(block, func(inst value.User) {
		for _, slot := range Operands(inst) {
			if replacement, ok := with[*slot]; ok {
				*slot = replacement
			}
		}
	})
	forgetSuccessors(block.Term)
}

// A nodeCopier duplicates the metadata that belongs to one function, because a
// DISubprogram may describe only one. Types, files and the unit stay shared.
type nodeCopier struct {
	*Module
	copies map[Node]Node
}

func (m *Module) copyDebugInfo(f *llir.Func) {
	subprogram, ok := Attachment(f, "dbg")
	if !ok {
		return
	}
	c := nodeCopier{Module: m, copies: map[Node]Node{}}
	c.copySubprogram(subprogram)
	c.copyAttachments(f)
	for _, block := range f.Blocks {
		eachUser(block, func(inst value.User) {
			c.copyAttachments(inst)
			if x := m.extras[inst]; x != nil && x.record != nil {
				record := &debugRecord{kind: x.record.kind}
				for _, arg := range x.record.args {
					record.args = append(record.args, mapNodes(arg, c.copy))
				}
				m.extras[inst] = &extra{record: record}
			}
		})
	}
}

func (c nodeCopier) copySubprogram(subprogram Node) {
	twin := c.NewNode("")
	c.copies[subprogram] = twin
	text := c.NodeText(subprogram)
	if retained, ok := parseNode(c.NodeField(subprogram, "retainedNodes")); ok {
		// What stays shared, such as a local type, may be retained by the original alone.
		var own []string
		mapNodes(c.NodeText(retained), func(n Node) Node {
			if copied := c.copy(n); copied != n {
				own = append(own, copied.Ident())
			}
			return n
		})
		list := c.NewNode("!{" + strings.Join(own, ", ") + "}")
		text = strings.Replace(text, "retainedNodes: "+retained.Ident(), "retainedNodes: "+list.Ident(), 1)
	}
	c.nodes[twin] = text
}

func (c nodeCopier) copyAttachments(owner any) {
	list := attachmentsOf(owner)
	*list = slices.Clone(*list)
	for i, attachment := range *list {
		if n, ok := attachment.Node.(Node); ok && (attachment.Name == "dbg" || attachment.Name == "llvm.loop") {
			(*list)[i] = &metadata.Attachment{Name: attachment.Name, Node: c.copy(n)}
		}
	}
}

// copy returns the node to use in the clone: n itself unless it leads to the subprogram.
func (c nodeCopier) copy(n Node) Node {
	if twin, ok := c.copies[n]; ok {
		return twin
	}
	c.copies[n] = n // a loop's node mentions itself
	text := c.NodeText(n)
	switch nodeKind(text) {
	case "", "DILocation", "DILexicalBlock", "DILexicalBlockFile", "DILocalVariable", "DILabel", "DIImportedEntity":
	default:
		return n
	}
	if mapNodes(text, c.copy) == text {
		return n
	}
	twin := c.NewNode("")
	c.copies[n] = twin
	text = mapNodes(text, c.copy)
	c.nodes[twin] = text
	return twin
}
