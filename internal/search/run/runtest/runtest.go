// Package runtest builds runs by hand, so that the search's parts can be tested without a compiler:
//
//	b := runtest.New(program, "AB")
//	b.Enter(0).Branch(b.Equal(b.Byte(0), 'K'))
//	r := b.Enter(2).Run()
package runtest

import (
	"cmp"
	"sync/atomic"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// Builder records a run as the runtime would. Each operation works out its own value.
type Builder struct {
	program     *graph.Program
	input       []byte
	path        []int32
	records     []rt.Record
	events      []trace.Event
	comparisons []trace.Comparison
}

// New starts a run on an input.
func New(program *graph.Program, input string) *Builder {
	return &Builder{program: program, input: []byte(input), records: make([]rt.Record, 1)}
}

// Enter adds blocks to the path.
func (b *Builder) Enter(blocks ...int32) *Builder {
	b.path = append(b.path, blocks...)
	return b
}

func (b *Builder) add(r rt.Record) trace.Label {
	if r.Width < 64 {
		r.Value &= 1<<r.Width - 1
	}
	b.records = append(b.records, r)
	return trace.Label(len(b.records) - 1)
}

// Byte returns the input's byte at an offset, in 64 bits.
func (b *Builder) Byte(offset int) trace.Label {
	value := uint64(b.input[offset])
	narrow := b.add(rt.Record{Op: rt.OpInputByte, Width: 8, Constant: uint64(offset), Value: value})
	return b.add(rt.Record{Op: rt.OpZExt, Width: 64, A: uint32(narrow), Value: value})
}

// Length returns the input's length.
func (b *Builder) Length() trace.Label {
	return b.add(rt.Record{Op: rt.OpInputLength, Width: 64, Value: uint64(len(b.input))})
}

// Apply returns "x op y".
func (b *Builder) Apply(op rt.Op, x, y trace.Label) trace.Label {
	return b.operation(rt.Record{Op: op, A: uint32(x), B: uint32(y)}, b.records[y].Value)
}

// With returns "x op constant".
func (b *Builder) With(op rt.Op, x trace.Label, constant uint64) trace.Label {
	return b.operation(rt.Record{Op: op, A: uint32(x), Constant: constant}, constant)
}

// Equal returns "x == constant".
func (b *Builder) Equal(x trace.Label, constant uint64) trace.Label {
	return b.With(rt.OpEq, x, constant)
}

// Compared returns the result of a memcmp on x.
func (b *Builder) Compared(x trace.Label, result uint64) trace.Label {
	return b.add(rt.Record{Op: rt.OpExtract, Width: 32, A: uint32(x), Value: result})
}

func (b *Builder) operation(r rt.Record, y uint64) trace.Label {
	x := b.records[r.A].Value
	if holds, compares := map[rt.Op]bool{rt.OpEq: x == y, rt.OpNe: x != y, rt.OpULt: x < y}[r.Op]; compares {
		if r.Width = 1; holds {
			r.Value = 1
		}
		return b.add(r)
	}
	r.Width, r.Value = 64, map[rt.Op]uint64{rt.OpAdd: x + y, rt.OpSub: x - y, rt.OpMul: x * y, rt.OpOr: x | y, rt.OpXor: x ^ y}[r.Op]
	return b.add(r)
}

// Event adds an event in the last block entered.
func (b *Builder) Event(event trace.Event) *Builder {
	event.Step, event.Value = int32(len(b.path)-1), b.records[event.Label].Value
	b.events = append(b.events, event)
	return b
}

// Branch makes the last block's branch depend on a condition.
func (b *Builder) Branch(condition trace.Label) *Builder {
	return b.Event(trace.Event{Kind: trace.Branch, Label: condition})
}

// Pause has a hot site go without labels from the last block entered, for so many steps.
func (b *Builder) Pause(steps int) *Builder {
	b.Event(trace.Event{Kind: trace.Loss, Cause: trace.Thinned})
	b.events[len(b.events)-1].Value = uint64(len(b.path) + steps)
	return b
}

// Compare logs what the last block compares, as a watched run does. A width of zero stands for 32.
func (b *Builder) Compare(c trace.Comparison) *Builder {
	c.Step, c.Width = int32(len(b.path)-1), cmp.Or(c.Width, 32)
	b.comparisons = append(b.comparisons, c)
	return b
}

var serial atomic.Uint64

// Run returns the run so far.
func (b *Builder) Run() *run.Run {
	r := &run.Run{Case: run.Seed(b.input), Trace: trace.Of(b.input, b.path, b.records, b.events), Serial: serial.Add(1)}
	r.Trace.Comparisons = b.comparisons
	r.Follow(b.program, b.path, nil)
	return r
}
