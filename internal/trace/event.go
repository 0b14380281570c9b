package trace

import (
	"slices"

	"github.com/colorgo/colorgo/rt"
)

// Event is a use of a label that matters to the search.
type Event struct {
	Kind  EventKind
	Use   Use    // of a Pin or an Access
	Cause Cause  // of a Loss
	Label Label  // zero only in a Loss
	Step  int32  // the index in Path of the block it happened in
	Size  uint32 // the bytes accessed, in a Load or a Store

	// Offset and Length locate the text of a Text event in the input.
	Offset, Length int32

	Value uint64
	// Base and Limit are the bounds of the object accessed, or zero if they are unknown.
	// In a pin of a Size, Base is the first byte copied, filled or read.
	Base, Limit uint64

	// Bytes are what a Text event's text was compared with. They point into the region.
	Bytes []byte
}

// EventKind says what an Event tells of.
type EventKind uint8

// The kinds of event.
const (
	// Branch is a labelled condition of the block's branch. Value is 0 or 1.
	Branch = EventKind(rt.EventBranch)
	// Switch is a labelled operand of the block's switch. Value is the operand, zero-extended.
	Switch = EventKind(rt.EventSwitch)
	// Pin is a labelled value that was used as the concrete Value.
	Pin = EventKind(rt.EventPin)
	// Access is a table read at the labelled address Value.
	Access = EventKind(rt.EventAccess)
	// Divisor is a labelled divisor.
	Divisor = EventKind(rt.EventDivisor)
	// Text is a comparison of input text with constant Bytes. Label is its result.
	Text = EventKind(rt.EventText)
	// Loss is a place where tracking was lost.
	Loss = EventKind(rt.EventLoss)
)

// Use says what a pinned value was used as.
type Use uint8

// The uses of a pinned value.
const (
	Load       = Use(rt.UseLoad)
	Store      = Use(rt.UseStore)
	Size       = Use(rt.UseSize)
	Allocation = Use(rt.UseAllocation)
	Callee     = Use(rt.UseCallee)
	Seek       = Use(rt.UseSeek)
	OtherUse   = Use(rt.UseOther)
)

// Cause says why tracking was lost.
type Cause uint8

// The causes of a loss.
const (
	OutsideCall = Cause(rt.LossOutsideCall)
	Assembly    = Cause(rt.LossAssembly)
	Intrinsic   = Cause(rt.LossIntrinsic)
	Instruction = Cause(rt.LossInstruction)
	LargeTable  = Cause(rt.LossTable)
	Overwritten = Cause(rt.LossOverwritten)
	Format      = Cause(rt.LossFormat)
	// Thinned is the pause of a hot site, from the event's step to the one before Value.
	Thinned = Cause(rt.LossThinned)
)

var (
	kindNames = [...]string{
		Branch: "branch", Switch: "switch", Pin: "pin", Access: "access", Divisor: "divisor", Text: "text", Loss: "loss",
	}
	useNames = [...]string{
		Load: "load", Store: "store", Size: "size", Allocation: "allocation", Callee: "callee", Seek: "seek",
		OtherUse: "other",
	}
	causeNames = [...]string{
		OutsideCall: "call to code that was not built by colorgo",
		Assembly:    "inline assembly",
		Intrinsic:   "unknown intrinsic",
		Instruction: "unsupported instruction or type",
		LargeTable:  "table too large or of unknown extent",
		Overwritten: "bytes overwritten by outside code",
		Format:      "unsupported format conversion",
		Thinned:     "a hot loop, traced only in part",
	}
)

func (k EventKind) String() string { return nameOf(kindNames[:], int(k)) }
func (u Use) String() string       { return nameOf(useNames[:], int(u)) }
func (c Cause) String() string     { return nameOf(causeNames[:], int(c)) }

func nameOf(names []string, index int) string {
	if index <= 0 || index >= len(names) {
		return "unknown"
	}
	return names[index]
}

// decodeEvents keeps the events that make sense.
func (t *Trace) decodeEvents(raw []rt.Event, firstStep uint32) {
	events := slices.Grow(t.Events, len(raw))[:len(raw)]
	kept := 0
	for _, from := range raw {
		if from.Step -= firstStep; from.Kind == rt.EventLoss && Cause(from.Detail) == Thinned {
			from.Value -= uint64(firstStep)
		}
		if from.Kind > rt.EventLoss {
			t.decodeComparison(&from)
		} else if t.decodeEvent(&events[kept], &from) {
			kept++
		}
	}
	t.Events = events[:kept]
}

func (t *Trace) decodeEvent(e *Event, from *rt.Event) bool {
	if int(from.Step) >= len(t.Path) || int(from.Label) >= t.NumLabels() || from.Kind > rt.EventLoss {
		return false
	}
	*e = Event{Kind: EventKind(from.Kind), Label: Label(from.Label), Step: int32(from.Step), Value: from.Value}
	switch e.Kind {
	case Branch:
		return t.record(e.Label).Width == 1 && e.Value <= 1
	case Switch, Divisor:
		return e.Label != 0
	case Pin, Access:
		e.Use, e.Size, e.Base, e.Limit = Use(from.Detail), from.Size, from.Base, from.Limit
		return e.Label != 0 && e.Use >= Load && e.Use <= OtherUse && e.Base <= e.Limit
	case Text:
		wanted, ok := t.dataAt(from.Base, from.Limit)
		length := uint64(len(t.Input))
		e.Value, e.Offset, e.Length, e.Bytes = t.Value(e.Label), int32(from.Value), int32(from.Size), wanted
		return ok && e.Label != 0 && from.Value <= length && uint64(from.Size) <= length-from.Value
	case Loss:
		e.Cause = Cause(from.Detail)
		t.notePause(e)
		return e.Cause >= OutsideCall && e.Cause <= Thinned
	}
	return false
}

// BeginsAlike reports whether a Text event is of two strings that were equal as far as the shorter goes.
func (t *Trace) BeginsAlike(e *Event) bool {
	const resultOfMemcmp = 32 // bits; that of a search is an address
	return e.Kind == Text && e.Value == 0 && t.Width(e.Label) == resultOfMemcmp
}

// IsThinned reports whether a hot site was paused at any step from first to last.
func (t *Trace) IsThinned(first, last int32) bool {
	return slices.ContainsFunc(t.pauses, func(p pause) bool { return p.start <= last && p.end > uint64(first)+1 })
}

// pause is the step of a Thinned event, and its value.
type pause struct {
	start int32
	end   uint64
}

func (t *Trace) notePause(e *Event) {
	if e.Cause == Thinned {
		t.pauses = append(t.pauses, pause{e.Step, e.Value})
	}
}
