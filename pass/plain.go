package pass

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
)

func (u *unit) chooseFunctions() {
	for _, definition := range u.LLIR.Funcs {
		if len(definition.Blocks) == 0 || isDefinedElsewhere(definition) {
			continue
		}
		f := &function{Func: definition, id: int32(len(u.functions)), coroutine: isCoroutine(definition)}
		u.functions = append(u.functions, f)
		u.functionOf[definition] = f
		name, at := u.Source(definition)
		reason := u.obstacle(definition)
		if f.keepsAssembly = reason != ""; f.keepsAssembly && !f.isForcedInline() {
			u.AddAttrs(definition, "noinline") // or its assembly would be in a lean caller as well
		}
		if listed := u.options.Untraced; listed != nil && listed(at.File, u.linkerName(definition)) {
			f.untraced, f.reason = true, "it is listed in COLORGO_UNTRACED"
		} else if reason != "" {
			f.untraced, f.reason = true, reason
			u.notices = append(u.notices, fmt.Sprintf("%s is compiled without tracing: %s", name, reason))
		}
	}
}

// obstacle says why a function cannot have a second body, or returns "".
func (u *unit) obstacle(f *llir.Func) string {
	switch {
	case u.Verbatim(f) != "":
		return u.options.Plain[f.GlobalName]
	case ir.HasAttr(f, "naked"):
		return "it is naked"
	case slices.ContainsFunc(f.ReturnAttrs, func(a llir.ReturnAttribute) bool { return a.String() == "x86_intrcc" }):
		return "it is an interrupt handler"
	case u.hasAssembly:
		return assemblyObstacle(f)
	}
	return ""
}

// describeUnread gives the graph what the text of an unread function shows.
func (u *unit) describeUnread(f *function) {
	text := u.Verbatim(f.Func)
	var markers []llir.Instruction
	for _, line := range u.linesOf(text) {
		markers = append(markers, u.newMarker(line))
	}
	f.Blocks[0].Insts = slices.Insert(f.Blocks[0].Insts, 0, markers...)
	// Its calls cannot be marked, and one that is inlined would skip the test of the callee's mode.
	for _, inst := range instructions(f.Func) {
		if callee := u.functionOf[directCallee(inst)]; callee != nil && !callee.isForcedInline() {
			u.AddAttrs(callee.Func, "noinline")
		}
	}
	if strings.Contains(text, " asm ") {
		u.markUnaccounted(f.GlobalName + " has assembly that was not read")
	}
}

func (u *unit) linesOf(text string) []graph.Line {
	var lines []graph.Line
	for _, at := range u.Locations(text) {
		if line := u.lineAt(at); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Describe returns a module as it is, with a graph that only lists the lines of its functions as
// untraced. It is for a module that [Instrument] cannot take, and understands next to nothing of it.
func Describe(text []byte, reason string) ([]byte, error) {
	module, err := ir.ParseMetadata(string(text))
	if err != nil {
		return nil, err
	}
	u := &unit{Module: module, digest: sha256.Sum256(text), sources: sources{}, fileIDs: map[string]int32{}}
	g := &u.graph
	for _, definition := range ir.Definitions(string(text)) {
		id, lines := int32(len(g.Funcs)), u.linesOf(definition.Text)
		g.Symbols = append(g.Symbols, graph.Symbol{Name: definition.Name, Func: id, Flags: graph.Local | graph.Escapes | graph.Unseen})
		g.Funcs = append(g.Funcs, graph.Func{Name: definition.Name, File: graph.None, Entry: id, NumBlocks: 1, Untraced: true, Reason: reason})
		g.Blocks = append(g.Blocks, graph.Block{
			Func: id, FirstLine: int32(len(g.Lines)), NumLines: int32(len(lines)), Callee: graph.None, End: graph.EndReturn,
		})
		g.Lines = append(g.Lines, lines...)
	}
	u.markUnaccounted("a file was compiled without instrumentation")
	g.Flow = new(graph.Flow).Encode()
	g.Hash = u.hash()
	return fmt.Appendf(slices.Clip(text), "\n%s\n", u.graphAssembly()), nil
}
