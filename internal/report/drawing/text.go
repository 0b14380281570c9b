package drawing

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
)

// WriteText lists, for each function, the branches and calls that matter to the target.
func (d *Drawing) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	d.writeSummary(w)
	for _, fn := range d.funcs {
		info := &d.cfg.Funcs[fn]
		place := d.cfg.Place(graph.Line{File: info.File, Number: info.Line})
		fmt.Fprintf(w, "\n%s\n", report.Plain(d.funcName(fn)+", at "+place))
		fmt.Fprintln(w, "  line\tdistance\tway\tsource")
		for block := info.Entry; block < info.Entry+info.NumBlocks; block++ {
			if way := d.wayOn(block); way != "" {
				fmt.Fprintf(w, "  %d\t%d\t%s\t%s\n", d.lineOf(block).Number, d.branches(block), report.Plain(way), d.source(block, 70))
			}
		}
	}
	if d.omitted > 0 {
		fmt.Fprintf(w, "\nNot shown: %s that lead there too (see --functions).\n", report.Count(int64(d.omitted), "function", "functions"))
	}
	return w.Flush()
}

func (d *Drawing) writeSummary(w io.Writer) {
	var counts [leadsToward + 1]int
	for _, s := range d.shades {
		counts[s]++
	}
	fmt.Fprintf(w, "%s: of %s, %d lead toward it, %d more may reach it and %d turn away\n", report.Plain(d.name),
		report.Count(int64(len(d.shades)), "block", "blocks"), counts[leadsToward], counts[mayReach], counts[turnsAway])
	switch {
	case d.proof.Unreachable:
		fmt.Fprintln(w, "It is unreachable: no path of calls and branches leads there from the program's start.")
	case d.proof.Doubt != "":
		fmt.Fprintf(w, "The graph shows no way there, which is no proof: %s.\n", report.Plain(d.proof.Doubt))
	case !d.stops:
		fmt.Fprintln(w, "Runs cannot stop early: code that is not on the stack, such as a handler, could still call it.")
	}
}

// wayOn says what a block must do to get nearer. It is empty if the block has no choice, or does not lead there.
func (d *Drawing) wayOn(block int32) string {
	switch {
	case slices.Contains(d.goals, block):
		return "the target"
	case d.away[block] == distance.Far:
		return ""
	case len(d.callees[block]) > 0:
		return "calls " + report.Clip(d.funcName(d.callees[block][0]), 40)
	case !d.cfg.Decides(block):
		return ""
	}
	edges, least := d.cfg.Successors(block), distance.Far
	for _, edge := range edges {
		least = min(least, d.away[edge.To])
	}
	var best []string
	others := "; else turns away"
	for i, edge := range edges {
		if d.away[edge.To] == least {
			best = append(best, d.edgeLabel(block, i))
		} else if d.shades[edge.To] != turnsAway {
			others = ""
		}
	}
	if len(best) == len(edges) {
		return ""
	}
	return report.Clip(strings.Join(best, ", "), 30) + others
}

// edgeLabel names the i-th way out of a block.
func (d *Drawing) edgeLabel(block int32, i int) string {
	switch end := d.cfg.Blocks[block].End; {
	case end == graph.EndBranch:
		return [...]string{"true", "false"}[i]
	case end == graph.EndSwitch && i == 0:
		return "default"
	case end == graph.EndSwitch:
		return fmt.Sprintf("case %d", d.cfg.Successors(block)[i].Case)
	case end == graph.EndCall && i > 0:
		return "throws"
	}
	return ""
}
