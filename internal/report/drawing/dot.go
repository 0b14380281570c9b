package drawing

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/report"
)

const goalFill = "#8fe0bb"

var fills = [...]string{turnsAway: "#eeeeee", mayReach: "#fdf0cf", leadsToward: "#cfdcff"}

// WriteDOT draws the coloured blocks of each function, and the first blocks that turn away, for Graphviz.
func (d *Drawing) WriteDOT(out io.Writer) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "digraph colorgo {\n  label=%s;\n  labelloc=t;\n",
		quote(d.name+": green is the target, blue leads toward it, yellow may reach it, grey turns away"))
	fmt.Fprintln(w, `  node [shape=box, style="rounded,filled", fontname=monospace, fontsize=10];`)
	fmt.Fprintln(w, `  edge [fontname=monospace, fontsize=9];`)
	var drawn []int32
	for _, fn := range d.funcs {
		fmt.Fprintf(w, "  subgraph cluster%d {\n    label=%s;\n", fn, quote(d.funcName(fn)))
		for _, block := range d.blocksToDraw(fn) {
			d.writeNode(w, block)
			drawn = append(drawn, block)
		}
		fmt.Fprintln(w, "  }")
	}
	for _, block := range drawn {
		if d.goesOn(block) {
			d.writeEdges(w, block)
		}
	}
	fmt.Fprintln(w, "}")
	return w.Flush()
}

func (d *Drawing) goesOn(block int32) bool { return d.shades[block] != turnsAway }

func (d *Drawing) blocksToDraw(fn int32) []int32 {
	var blocks []int32
	info := &d.cfg.Funcs[fn]
	for block := info.Entry; block < info.Entry+info.NumBlocks; block++ {
		if block == info.Entry || d.goesOn(block) || slices.ContainsFunc(d.cfg.Predecessors(block), d.goesOn) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func (d *Drawing) writeNode(w io.Writer, block int32) {
	label, fill := d.cfg.Place(d.lineOf(block)), fills[d.shades[block]]
	if slices.Contains(d.goals, block) {
		fill = goalFill
	} else if d.shades[block] == leadsToward {
		label += fmt.Sprintf(", distance %d", d.branches(block))
	}
	fmt.Fprintf(w, "    b%d [fillcolor=%q, label=%s];\n", block, fill, quote(label, d.source(block, 40)))
}

func (d *Drawing) writeEdges(w io.Writer, block int32) {
	for i, edge := range d.cfg.Successors(block) {
		fmt.Fprintf(w, "  b%d -> b%d [label=%s];\n", block, edge.To, quote(d.edgeLabel(block, i)))
	}
	for _, fn := range d.callees[block] {
		if slices.Contains(d.funcs, fn) {
			fmt.Fprintf(w, "  b%d -> b%d [style=dashed];\n", block, d.cfg.Funcs[fn].Entry)
		}
	}
}

// quote makes a DOT string of lines of plain text.
func quote(lines ...string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	var escaped []string
	for _, line := range lines {
		if line != "" {
			escaped = append(escaped, escape.Replace(report.Plain(line)))
		}
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}
