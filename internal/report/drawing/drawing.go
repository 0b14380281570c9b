// Package drawing shows a program's graph as it is coloured for a target, as text or as DOT.
//
// A block has one of three shades. It leads toward the target, without going round a loop: the
// paper's colour. Or it may reach the target some other way: the sound colour. Or else it turns
// away, and a run that enters it stops, unless one of its callers can still go on.
package drawing

import (
	"cmp"
	"slices"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/reachability"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/rt"
)

type shade uint8

const (
	turnsAway shade = iota
	mayReach
	leadsToward
)

// Drawing is the coloured part of a graph.
type Drawing struct {
	cfg    *distance.CFG
	name   string
	place  graph.Line
	goals  []int32
	away   []distance.Distance
	shades []shade
	// funcs lists the functions to draw, the farthest from the target first. omitted counts the others that lead there.
	funcs   []int32
	omitted int
	// callees maps a calling block to the functions that lead toward the target from it, the nearest first.
	callees map[int32][]int32
	stops   bool
	proof   reachability.Proof
	sources report.Sources
}

// New colours a program for a target. It keeps the shortest way there, and the nearest other functions up to mostFuncs in all.
func New(p *graph.Program, goal *target.Target, mostFuncs int) *Drawing {
	d := &Drawing{cfg: distance.NewCFG(p), name: goal.Name, place: p.Lines[goal.Place().Probes[0]], callees: map[int32][]int32{}}
	var sources []distance.Source
	for _, probe := range goal.Place().Probes {
		d.goals = append(d.goals, p.BlockOfProbe(probe))
		sources = append(sources, distance.Source{Block: p.BlockOfProbe(probe)})
	}
	var table, withoutLoops distance.Table
	colourer := distance.NewColourer(d.cfg)
	colourer.Colour(&table, sources, distance.Far-1)
	colourer.StopAtLoops = true
	colourer.Colour(&withoutLoops, sources, distance.Far-1)
	reach := d.cfg.MayReach(d.goals)

	d.away, d.shades, d.stops = table.Local, make([]shade, len(p.Blocks)), reach.Stops
	d.proof = d.cfg.NewProver().Prove(goal.Place().Probes)
	for block := range d.shades {
		if withoutLoops.Local[block] != distance.Far {
			d.shades[block] = leadsToward
		} else if reach.Colours[block]&rt.ColourDead == 0 {
			d.shades[block] = mayReach
		}
	}
	d.chooseFuncs(table.Blocks, mostFuncs)
	return d
}

func (d *Drawing) chooseFuncs(nearestFirst []int32, most int) {
	var leading []int32
	for _, block := range nearestFirst {
		if fn := d.cfg.Blocks[block].Func; d.cfg.IsEntry(block) {
			leading = append(leading, fn)
			for _, call := range d.cfg.Callers(fn) {
				d.callees[call] = append(d.callees[call], fn)
			}
		}
	}
	d.funcs = d.shortestWay(leading)
	for _, fn := range leading {
		if len(d.funcs) < most && !slices.Contains(d.funcs, fn) {
			d.funcs = append(d.funcs, fn)
		}
	}
	d.omitted = max(0, len(leading)-len(d.funcs))
	slices.SortStableFunc(d.funcs, func(a, b int32) int { return cmp.Compare(d.funcDistance(b), d.funcDistance(a)) })
}

func (d *Drawing) funcDistance(fn int32) distance.Distance { return d.away[d.cfg.Funcs[fn].Entry] }

// shortestWay returns the functions on a way from the program's start to the target, or else just the target's.
func (d *Drawing) shortestWay(leading []int32) []int32 {
	start := slices.IndexFunc(leading, func(fn int32) bool {
		name := d.cfg.Funcs[fn].Name
		return name == "main" || name == "LLVMFuzzerTestOneInput"
	})
	if start < 0 {
		return []int32{d.cfg.Blocks[d.goals[0]].Func}
	}
	way := []int32{leading[start]}
	for {
		fn, next := &d.cfg.Funcs[way[len(way)-1]], int32(graph.None)
		least := d.away[fn.Entry]
		for block := fn.Entry; block < fn.Entry+fn.NumBlocks; block++ {
			if slices.Contains(d.goals, block) {
				return way
			}
			if callees := d.callees[block]; len(callees) > 0 && d.funcDistance(callees[0]) < least {
				next, least = callees[0], d.funcDistance(callees[0])
			}
		}
		if next == graph.None {
			return way
		}
		way = append(way, next)
	}
}

// branches estimates how many branches lie between a block and the target.
func (d *Drawing) branches(block int32) int { return int(d.away[block] / distance.BranchCost) }

func (d *Drawing) funcName(fn int32) string { return report.FunctionName(d.cfg.Funcs[fn].Name) }

// lineOf returns the target's line for its block, and for any other the line at which it ends.
func (d *Drawing) lineOf(block int32) graph.Line {
	if slices.Contains(d.goals, block) {
		return d.place
	}
	return d.cfg.LineOf(block)
}

func (d *Drawing) source(block int32, width int) string {
	line := d.lineOf(block)
	if line.File == graph.None {
		return ""
	}
	return report.Clip(report.Plain(d.sources.Line(d.cfg.Files[line.File], line.Number)), width)
}
