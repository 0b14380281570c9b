package ir

import (
	"slices"
	"strconv"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
)

// An Attr is an attribute of a parameter, an argument or a result, as written.
// Calling conventions and a call's fast-math flags are held as attributes of
// the result, since that is where they print.
type Attr struct {
	Text string
	// Type is the operand of byval and sret, and otherwise nil.
	Type types.Type
}

// IsParamAttribute makes Attr an llir parameter attribute.
func (*Attr) IsParamAttribute() {}

// IsReturnAttribute makes Attr an llir return attribute.
func (*Attr) IsReturnAttribute() {}

func (a *Attr) String() string { return a.Text }

// A Group is an immutable set of function attributes, shared by functions and calls.
type Group struct {
	id    int
	attrs []string
}

// IsFuncAttribute makes Group an llir function attribute.
func (*Group) IsFuncAttribute() {}

func (g *Group) String() string { return "#" + strconv.Itoa(g.id) }

// attrName returns the keyword, or the quoted key, of an attribute.
func attrName(attr string) string {
	if attr[0] == '"' {
		return attr[:skip(attr, 0)]
	}
	return keyword(attr)
}

// FindAttr returns the parameter or argument attribute of that name, such as "byval", or nil.
func FindAttr(attrs []llir.ParamAttribute, name string) *Attr {
	for _, attr := range attrs {
		if a, ok := attr.(*Attr); ok && attrName(a.Text) == name {
			return a
		}
	}
	return nil
}

// funcAttrsOf returns the attribute list of a function or a call.
func funcAttrsOf(owner any) *[]llir.FuncAttribute {
	if f, ok := owner.(*llir.Func); ok {
		return &f.FuncAttrs
	}
	if call, ok := CallOf(owner); ok {
		return call.funcAttrs
	}
	return new([]llir.FuncAttribute)
}

// Attrs returns the function attributes of a function, call or invoke, as
// written. The caller must not change the slice.
func Attrs(owner any) []string {
	list := *funcAttrsOf(owner)
	var attrs []string
	for _, attr := range list {
		group, ok := attr.(*Group)
		switch {
		case ok && len(list) == 1:
			return group.attrs
		case ok:
			attrs = append(attrs, group.attrs...)
		default:
			attrs = append(attrs, attr.String())
		}
	}
	return attrs
}

// HasAttr reports whether a function, call or invoke has the named function
// attribute. A call also has those of the function it calls directly. The name
// of a string attribute includes its quotes.
func HasAttr(owner any, name string) bool {
	for _, attr := range Attrs(owner) {
		if attrName(attr) == name {
			return true
		}
	}
	if call, ok := CallOf(owner); ok {
		if f, ok := call.Callee().(*llir.Func); ok {
			return HasAttr(f, name)
		}
	}
	return false
}

// AddAttrs gives a function, call or invoke more function attributes, such as
// `noinline` or `"key"="value"`. They replace any of the same name.
func (m *Module) AddAttrs(owner any, attrs ...string) {
	names := make([]string, len(attrs))
	for i, attr := range attrs {
		names[i] = attrName(attr)
	}
	m.setAttrs(owner, append(without(Attrs(owner), names), attrs...))
}

// RemoveAttrs takes the named function attributes from a function, call or invoke.
func (m *Module) RemoveAttrs(owner any, names ...string) {
	attrs := Attrs(owner)
	if kept := without(attrs, names); len(kept) != len(attrs) {
		m.setAttrs(owner, kept)
	}
}

// RemoveEffectAttrs withdraws every promise about side effects from a function,
// call or invoke, so that the optimiser keeps the code that a pass adds.
func (m *Module) RemoveEffectAttrs(owner any) {
	m.RemoveAttrs(owner, "memory", "readnone", "readonly", "writeonly", "argmemonly",
		"inaccessiblememonly", "inaccessiblemem_or_argmemonly",
		"willreturn", "nosync", "nofree", "nocallback", "speculatable")
}

func without(attrs, names []string) []string {
	return slices.DeleteFunc(slices.Clone(attrs), func(attr string) bool {
		return slices.Contains(names, attrName(attr))
	})
}

func (m *Module) setAttrs(owner any, attrs []string) {
	list := funcAttrsOf(owner)
	if len(attrs) == 0 {
		*list = nil
		return
	}
	key := strings.Join(attrs, " ")
	group := m.groupByKey[key]
	if group == nil {
		group = m.group(len(m.groups))
		group.attrs = attrs
		m.groupByKey[key] = group
	}
	*list = []llir.FuncAttribute{group}
}

// group returns group #id, which may be mentioned before it is defined.
func (m *Module) group(id int) *Group {
	for len(m.groups) <= id {
		m.groups = append(m.groups, &Group{id: len(m.groups)})
	}
	return m.groups[id]
}
