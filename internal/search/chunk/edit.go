package chunk

import "slices"

// Separated returns the input with a copy of each shared region at its end, or nil if there is none.
// The program reads the same bytes, and so takes the same path.
func (l *Layout) Separated() []byte {
	if !slices.ContainsFunc(l.Regions, func(r Region) bool { return r.Shared }) {
		return nil
	}
	input := slices.Clone(l.Input)
	for _, r := range l.Regions {
		if r.Shared {
			input = l.moved(input, r, l.bytesOf(r))
		}
	}
	if len(input) == len(l.Input) {
		return nil
	}
	return input
}

func (l *Layout) bytesOf(r Region) []byte { return l.Input[r.Start:min(r.End, len(l.Input))] }

// moved appends a region's new contents, with room to grow, and points its offset at them.
func (l *Layout) moved(input []byte, r Region, contents []byte) []byte {
	const alignment, room = 8, 48
	start := (len(input) + alignment - 1) / alignment * alignment
	// The offset may stand in a region that has been moved already.
	for _, outer := range l.Regions {
		if shift := int(outer.Pointer.In(input)) - outer.Start; shift > 0 && outer.Start <= r.Pointer.Offset && r.Pointer.End() <= min(outer.End, len(l.Input)) &&
			outer.Start+shift+len(l.bytesOf(outer)) <= len(input) && outer.Start > 0 {
			r.Pointer.Offset += shift
			break
		}
	}
	if !r.Pointer.add(input, start-r.Start) {
		return input
	}
	return slices.Concat(input, make([]byte, start-len(input)), contents, make([]byte, room))
}

// Replaced returns the input with other bytes in place of those from start to end, and its offsets and lengths mended.
func (l *Layout) Replaced(start, end int, with []byte) []byte {
	input, delta := slices.Clone(l.Input), len(with)-(end-start)
	if delta == 0 {
		return slices.Replace(input, start, end, with...)
	}
	// Offsets that this run has not used stay right if nothing shifts.
	for _, r := range slices.Backward(l.Regions) {
		if r.Length.Size > 0 && r.Start <= start && end <= min(r.End, len(input)) && r.Length.add(input, delta) {
			return l.moved(input, r, slices.Concat(l.Input[r.Start:start], with, l.bytesOf(r)[end-r.Start:]))
		}
	}
	for _, r := range l.Regions {
		if r.Start >= end {
			r.Pointer.add(input, delta)
		}
	}
	for _, n := range l.lengths {
		// A type may stand between a length and what it measures.
		const widestType = 4
		if reach := n.End() + int(n.In(l.Input)); n.End() <= start && start < reach+widestType && end <= reach+widestType && start <= max(reach, n.End()+widestType) {
			n.add(input, delta)
		}
	}
	return slices.Replace(input, start, end, with...)
}

// Counted is Replaced for an edit that adds so many chunks to a loop.
func (l *Layout) Counted(loop *Loop, more, start, end int, with []byte) []byte {
	if loop.Count.Size == 0 {
		return l.Replaced(start, end, with)
	}
	counted := *l
	counted.Input = slices.Clone(l.Input)
	counted.lengths = slices.DeleteFunc(slices.Clone(l.lengths), func(n Number) bool { return n.Offset == loop.Count.Offset })
	loop.Count.add(counted.Input, more)
	return counted.Replaced(start, end, with)
}
