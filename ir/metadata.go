package ir

import (
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
)

// A Node is the number of a metadata node.
type Node int

// Ident returns the node as it is mentioned, such as "!7".
func (n Node) Ident() string { return "!" + strconv.Itoa(int(n)) }

// LLString is the same as Ident.
func (n Node) LLString() string { return n.Ident() }

func (n Node) String() string { return n.Ident() }

// parseNode reads a mention such as "!7".
func parseNode(s string) (Node, bool) {
	if len(s) < 2 || s[0] != '!' || !isDigit(s[1]) {
		return 0, false
	}
	n, err := strconv.Atoi(s[1:])
	return Node(n), err == nil
}

// NewNode adds a metadata node, such as `!{}` or `!{!"branch_weights", i32 1, i32 99}`.
// In text, `!self` stands for the new node, as alias scopes need: `distinct !{!self}`.
func (m *Module) NewNode(text string) Node {
	n := Node(len(m.nodes))
	m.nodes = append(m.nodes, strings.ReplaceAll(text, "!self", n.Ident()))
	return n
}

// NodeText returns the definition of a node, or "" if there is none.
func (m *Module) NodeText(n Node) string {
	if int(n) >= len(m.nodes) {
		return ""
	}
	return m.nodes[n]
}

// SetNodeText redefines a node.
func (m *Module) SetNodeText(n Node, text string) { m.nodes[n] = text }

// attachmentsOf returns the attachment list of an instruction, terminator,
// function or global. llir offers no setter for it.
func attachmentsOf(owner any) *llir.Metadata {
	switch x := owner.(type) {
	case *llir.InstLoad:
		return &x.Metadata
	case *llir.InstStore:
		return &x.Metadata
	case *llir.InstCall:
		return &x.Metadata
	}
	fields := reflect.ValueOf(owner).Elem()
	if list, ok := reflect.TypeAssert[*llir.Metadata](lastField(fields)); ok {
		return list
	}
	return fields.FieldByName("Metadata").Addr().Interface().(*llir.Metadata)
}

// lastField is where every instruction has its attachments; a search by name is slow.
func lastField(fields reflect.Value) reflect.Value {
	last := fields.Field(fields.NumField() - 1)
	if !last.CanInterface() {
		return fields.Addr()
	}
	return last.Addr()
}

// Attachment returns the node attached to an instruction, terminator or function as !name.
func Attachment(owner any, name string) (Node, bool) {
	for _, attachment := range *attachmentsOf(owner) {
		if attachment.Name == name {
			n, ok := attachment.Node.(Node)
			return n, ok
		}
	}
	return 0, false
}

// Attach sets the !name attachment of an instruction, terminator or function.
func Attach(owner any, name string, n Node) {
	detach(owner, name)
	list := attachmentsOf(owner)
	*list = append(slices.Clip(*list), &metadata.Attachment{Name: name, Node: n})
}

// detach removes the !name attachment, if there is one.
func detach(owner any, name string) {
	list := attachmentsOf(owner)
	if i := slices.IndexFunc(*list, func(a *metadata.Attachment) bool { return a.Name == name }); i >= 0 {
		*list = slices.Delete(slices.Clone(*list), i, i+1)
	}
}

// CopyLocation gives one instruction the source location of another in the same function.
func CopyLocation(to, from any) {
	if n, ok := Attachment(from, "dbg"); ok {
		Attach(to, "dbg", n)
	}
}

// nodeKind returns a node's kind, such as "DILocation", or "" for a tuple.
func nodeKind(text string) string {
	return keyword(strings.TrimPrefix(strings.TrimPrefix(text, "distinct "), "!"))
}

// NodeField returns the text of a field of a specialised node, or "".
func (m *Module) NodeField(n Node, name string) string {
	_, fields, ok := strings.Cut(m.NodeText(n), "(")
	if !ok {
		return ""
	}
	for fields = strings.TrimSuffix(fields, ")"); fields != ""; {
		var field string
		field, fields = cutOutside(fields, ", ")
		if key, text, _ := strings.Cut(field, ": "); key == name {
			return text
		}
	}
	return ""
}

func (m *Module) intField(n Node, name string) int {
	number, _ := strconv.Atoi(m.NodeField(n, name)) // LLVM leaves out a field that is zero
	return number
}

// A Location is a place in the source. File is absolute and clean.
type Location struct {
	File         string
	Line, Column int
}

// Location returns where an instruction or terminator came from. It reports
// false for code that belongs to no line.
func (m *Module) Location(inst any) (Location, bool) {
	n, ok := Attachment(inst, "dbg")
	if !ok {
		return Location{}, false
	}
	return m.locationOf(n)
}

func (m *Module) locationOf(n Node) (Location, bool) {
	scope, ok := parseNode(m.NodeField(n, "scope"))
	line := m.intField(n, "line")
	if !ok || line == 0 {
		return Location{}, false
	}
	return Location{File: m.fileOf(scope), Line: line, Column: m.intField(n, "column")}, true
}

// Source returns the unqualified name that the source gives a function, and where
// it is defined. Without debug information, these are its symbol and nothing.
func (m *Module) Source(f *llir.Func) (name string, at Location) {
	subprogram, ok := Attachment(f, "dbg")
	if !ok {
		return f.GlobalName, Location{}
	}
	name = unquote(m.NodeField(subprogram, "name"))
	if name == "" {
		name = f.GlobalName
	}
	return name, Location{File: m.fileOf(subprogram), Line: m.intField(subprogram, "line")}
}

func (m *Module) fileOf(scope Node) string {
	path, ok := m.files[scope]
	if ok {
		return path
	}
	if file, ok := parseNode(m.NodeField(scope, "file")); ok {
		path = unquote(m.NodeField(file, "filename"))
		if !filepath.IsAbs(path) {
			path = filepath.Join(unquote(m.NodeField(file, "directory")), path)
		}
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
	}
	m.files[scope] = path
	return path
}

// mapNodes replaces each node that text mentions.
func mapNodes(text string, replace func(Node) Node) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		end := i + 1
		if text[i] == '"' {
			end = skip(text, i)
		}
		for text[i] == '!' && end < len(text) && isDigit(text[end]) {
			end++
		}
		if n, ok := parseNode(text[i:end]); ok {
			out.WriteString(replace(n).Ident())
		} else {
			out.WriteString(text[i:end])
		}
		i = end
	}
	return out.String()
}
