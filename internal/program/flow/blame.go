package flow

import (
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
)

const (
	// maxInquiries bounds the walk behind one branch. It is breadth first, so the nearest causes come out.
	maxInquiries = 4000
	maxSuspects  = 200
	// maxRevisits bounds how many different wants are asked of one value, as a loop would ask without end.
	maxRevisits = 2
)

// Suspect is a block that could give a branch the value it lacks.
type Suspect struct {
	Block int32
	// Certain means that the block supplies a constant which satisfies the branch.
	// Other suspects compute a value which might.
	Certain bool
	// Remote means that the value would come through memory or an argument, and so at any
	// earlier time. Otherwise it comes from the calls and branches just before.
	Remote bool
}

// inquiry asks how value could come to satisfy want.
type inquiry struct {
	value int32
	want  want
	// chooser is the last block on the way here that picked this value over others:
	// a store, a return, a call or the source of a phi.
	chooser int32
	// caller is the chooser at which the way here entered a call whose result is stored. A helper that allocates
	// or decodes runs for many stores, so what it computes is blamed on that one.
	caller int32
	remote bool
	// returned means that the way here has entered a call for its result, and has not been through memory since.
	// If it then leaves by another call of that function, it is stray: no run has such a flow.
	returned, stray bool
}

// reading is an object whose stores have been asked for a want.
type reading struct {
	object int32
	want   want
}

type blamer struct {
	*Analysis
	queue    []inquiry
	asked    map[int32][]want
	read     map[reading]bool
	entered  map[int32]bool // calls
	suspects []Suspect
	// outside lists the inquiries that have ended at a call of outside code.
	outside []inquiry
	Supply
}

// Blame returns the blocks that could make a block go on to side, the likeliest first.
// For a call through a pointer, side is a function's entry, or None for any other than it called.
func (a *Analysis) Blame(block, side int32) []Suspect {
	return a.investigate(a.inquiriesAt(block, side))
}

// followWhile follows a branch's operand for as long as goOn holds of what has been found, after so many inquiries.
func (a *Analysis) followWhile(block, side int32, goOn func(b *blamer, inquiries int) bool) *blamer {
	b := a.newBlamer(a.inquiriesAt(block, side))
	for next := 0; next < len(b.queue) && goOn(&b, next); next++ {
		b.follow(b.queue[next])
	}
	return &b
}

func (a *Analysis) inquiriesAt(block, side int32) []inquiry {
	ending := a.ending[block]
	if ending == graph.None {
		return nil
	}
	var inquiries []inquiry
	for _, w := range a.wantsOf(block, side) {
		inquiries = append(inquiries, inquiry{value: a.operand(ending, 0), want: w, chooser: graph.None, caller: graph.None})
	}
	return inquiries
}

func (a *Analysis) newBlamer(inquiries []inquiry) blamer {
	return blamer{Analysis: a, queue: inquiries, asked: map[int32][]want{}, read: map[reading]bool{}, entered: map[int32]bool{}}
}

// investigate follows inquiries to their suspects, and lists the certain ones first.
func (a *Analysis) investigate(inquiries []inquiry) []Suspect {
	b := a.newBlamer(inquiries)
	for next := 0; next < len(b.queue) && len(b.suspects) < maxSuspects; next++ {
		b.follow(b.queue[next])
	}
	slices.SortStableFunc(b.suspects, func(x, y Suspect) int {
		if x.Certain == y.Certain {
			return 0
		} else if x.Certain {
			return -1
		}
		return 1
	})
	return b.suspects
}

func (a *Analysis) wantsOf(block, side int32) []want {
	edges := a.program.Successors(block)
	switch end := a.program.Blocks[block].End; {
	case end == graph.EndCall && side != graph.None && a.mayPointTo(a.operand(a.ending[block], 0), a.program.Blocks[side].Func):
		return []want{{callee: a.program.Blocks[side].Func + 1}}
	case end == graph.EndBranch && edges[0].To == side:
		return []want{equalTo(0).not()}
	case end == graph.EndBranch:
		return []want{equalTo(0)}
	case end == graph.EndSwitch && edges[0].To != side:
		var wants []want
		for _, edge := range edges[1:] {
			if edge.To == side {
				wants = append(wants, equalTo(int64(edge.Case)))
				if signed := int64(int32(edge.Case)); signed < 0 {
					wants = append(wants, equalTo(signed))
				}
			}
		}
		return wants
	default:
		return []want{anyChange}
	}
}

func (a *Analysis) mayPointTo(value, fn int32) bool {
	return slices.ContainsFunc(a.pointsTo[value], func(object int32) bool { return slices.Contains(a.funcsAt(object), fn) })
}

// ask queues an inquiry. chooser may be None, which keeps that of the inquiry it came from.
func (b *blamer) ask(from inquiry, value int32, w want, chooser int32) {
	if w.callee != 0 && !b.mayPointTo(value, w.callee-1) {
		return
	} else if len(b.queue) >= maxInquiries {
		b.Varies = true
		return
	}
	if chooser == graph.None {
		chooser = from.chooser
	}
	switch b.Values[value].Kind {
	case graph.Constant, graph.Opaque, graph.AddressOfSymbol: // shared by unrelated uses
	default:
		earlier := b.asked[value]
		if slices.Contains(earlier, w) {
			return
		} else if from.chooser != graph.None && len(earlier) >= maxRevisits {
			b.Varies = true
			return
		}
		b.asked[value] = append(earlier, w)
	}
	from.value, from.want, from.chooser = value, w, chooser
	b.queue = append(b.queue, from)
}

func (b *blamer) follow(q inquiry) {
	switch value := &b.Values[q.value]; value.Kind {
	case graph.Constant:
		if !b.followConstant(q, value.Detail) && q.chooser != graph.None {
			b.Constants = append(b.Constants, q.chooser)
		}
	case graph.AddressOfSymbol, graph.AddressOfField, graph.AddressOfLocal:
		b.followConstant(q, 1)
	case graph.Copy, graph.Merge:
		for _, operand := range b.OperandsOf(q.value) {
			b.ask(q, operand.Value, q.want, operand.From)
		}
	case graph.Arithmetic:
		b.followArithmetic(q, graph.Operator(value.Detail))
	case graph.Load:
		b.followLoad(q)
	case graph.Parameter:
		b.followParameter(q, value)
	case graph.Call:
		b.followCall(q, value.Block)
	default:
		b.Varies = true
		b.suspect(q, false)
	}
}

// followConstant reports whether it is wanted.
func (b *blamer) followConstant(q inquiry, constant int64) bool {
	if !q.want.accepts(constant) {
		return false
	}
	b.suspect(q, q.want != anyChange)
	b.offer(q.chooser)
	return true
}

func (b *blamer) followParameter(q inquiry, parameter *graph.Value) {
	calls := b.callers.At(b.program.Blocks[parameter.Block].Func)
	if q.remote = true; len(calls) == 0 {
		b.Uncalled = append(b.Uncalled, parameter.Block)
	}
	wasStray, byOneCall := q.stray, q.returned && slices.ContainsFunc(calls, func(call int32) bool { return b.entered[call] })
	for _, call := range calls {
		if arguments := b.OperandsOf(call)[1:]; parameter.Detail < int64(len(arguments)) {
			q.stray = wasStray || byOneCall && !b.entered[call]
			b.ask(q, arguments[parameter.Detail].Value, q.want, b.Values[call].Block)
		}
	}
}

func (b *blamer) followArithmetic(q inquiry, operator graph.Operator) {
	x, y := b.operand(q.value, 0), b.operand(q.value, 1)
	swapped := b.Values[x].Kind == graph.Constant
	if swapped {
		x, y = y, x
	}
	if b.Values[y].Kind != graph.Constant {
		b.Varies = true
		b.suspect(q, false)
		b.ask(q, x, anyChange, graph.None)
		b.ask(q, y, anyChange, graph.None)
		return
	}
	constant := b.Values[y].Detail
	if operator == graph.Or && q.want != anyChange && q.want.accepts(constant) {
		b.suspect(q, true) // flags |= WANTED
		b.offer(q.chooser)
		return
	}
	if q.want.needsBits(constant) && operator == graph.Or {
		b.suspect(q, true) // one of several flags that are all wanted
		b.offer(q.chooser)
	} else if operator != graph.Or {
		b.suspect(q, false) // a counter's step, say
	}
	b.ask(q, x, q.want.through(operator, constant, swapped), graph.None)
}

func (b *blamer) followLoad(q inquiry) {
	if q.returned = false; q.remote && q.want.callee == 0 { // it copies, and may not have run
		b.suspect(q, false)
	}
	if q.want.callee != 0 {
		for _, block := range b.constructors().At(q.want.callee - 1) {
			b.suspect(inquiry{chooser: block, caller: graph.None, remote: true}, true)
		}
	}
	written := false
	for _, object := range b.pointsTo[b.operand(q.value, 0)] {
		b.Varies = b.Varies || b.exposed()[object]
		known := b.read[reading{object, q.want}] || len(b.queue) >= maxInquiries
		for _, store := range b.stores.At(object) {
			if block := b.Values[store].Block; block != graph.None {
				if written, q.remote = true, true; known {
					break
				}
				b.ask(q, b.operand(store, 1), q.want, block)
			}
		}
		if written && !known {
			b.read[reading{object, q.want}] = true
		}
	}
	if !written { // a constant table, or the input itself
		b.Varies = true
		b.suspect(q, false)
	}
}

func (b *blamer) followCall(q inquiry, block int32) {
	callees := b.Callees(block)
	if len(callees) == 0 {
		b.Varies = true
		b.suspect(q, false)
		if q.stray {
			return
		}
		if b.outside = append(b.outside, q); comparesStrings(b.program.CalleeName(block)) {
			b.suspectCopiers(q.value)
		}
	} else if q.remote && q.caller == graph.None {
		q.caller = q.chooser
		if slices.ContainsFunc(callees, func(fn int32) bool { return len(b.callers.At(fn)) > 1 }) {
			b.suspect(q, false) // the result may have been asked for already, for another store
		}
	}
	b.entered[q.value], q.returned = true, true
	for _, fn := range callees {
		for _, result := range b.returns.At(fn) {
			b.ask(q, b.operand(result, 0), q.want, b.Values[result].Block)
		}
	}
}

func comparesStrings(callee string) bool {
	return strings.Contains(callee, "cmp") || strings.HasSuffix(callee, "str") || callee == "memmem"
}

// suspectCopiers blames a comparison of strings on the places that copy a string to where it reads.
func (b *blamer) suspectCopiers(call int32) {
	const mostObjects = 16
	for _, argument := range b.OperandsOf(call)[1:] {
		objects := b.pointsTo[argument.Value]
		for _, object := range objects[:min(len(objects), mostObjects)] {
			for _, block := range b.copiers().At(object) {
				b.suspect(inquiry{chooser: block, caller: graph.None, remote: true}, false)
			}
		}
	}
}

func (b *blamer) suspect(q inquiry, certain bool) {
	block := q.chooser
	if !certain && q.caller != graph.None {
		block = q.caller
	}
	if block == graph.None || q.stray {
		return
	}
	if i := slices.IndexFunc(b.suspects, func(s Suspect) bool { return s.Block == block }); i >= 0 {
		b.suspects[i].Certain = b.suspects[i].Certain || certain
		return
	}
	b.suspects = append(b.suspects, Suspect{Block: block, Certain: certain, Remote: q.remote})
}
