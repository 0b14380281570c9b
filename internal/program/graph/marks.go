package graph

import "slices"

// Marks relates the few blocks that lean bodies mark to all that have run. A mark in every block would
// double the time of small inlined functions, and most blocks follow from others:
//
//	if (a)            its block ends in a branch, so either side shows that it ran
//	    x = get();    marked; get has no loop and calls nothing unknown, so all of this line follows
//	use(x);           follows from either side, but use may never return
//	for (...)         so this block needs evidence of its own
type Marks struct {
	code *Code
	// callees returns the functions that a call of a symbol may enter, or none if they are not all known.
	callees func(symbol int32) []int32

	returns map[int32]bool
	// onlyPredecessors holds, by function and position, a block's one predecessor or None.
	onlyPredecessors map[int32][]int32
}

// NewMarks is for one module, whose code may still be growing.
func NewMarks(code *Code, callees func(symbol int32) []int32) *Marks {
	return &Marks{code: code, callees: callees, returns: map[int32]bool{}, onlyPredecessors: map[int32][]int32{}}
}

// NewMarks is for the whole program, of which it knows no less than the pass knew of each module.
func (p *Program) NewMarks() *Marks {
	return NewMarks(&p.Code, func(symbol int32) []int32 { return p.Names[symbol].Funcs })
}

func (m *Marks) calleesOf(block int32) []int32 {
	if b := &m.code.Blocks[block]; b.End == EndCall && b.Callee != None {
		return m.callees(b.Callee)
	}
	return nil
}

// next returns the block that soon follows unless the run crashes, or None.
func (m *Marks) next(block int32) int32 {
	edges := m.code.Successors(block)
	switch end := m.code.Blocks[block].End; {
	case end == EndJump && len(edges) == 1, end == EndCall && len(edges) > 0 && m.callReturns(block):
		return edges[0].To
	}
	return None
}

func (m *Marks) callReturns(block int32) bool {
	callees := m.calleesOf(block)
	return len(callees) > 0 && !slices.ContainsFunc(callees, func(fn int32) bool { return !m.funcReturns(fn) })
}

// funcReturns reports whether a function has no loop, no recursion and no call that may not return.
func (m *Marks) funcReturns(fn int32) bool {
	if returns, known := m.returns[fn]; known {
		return returns
	}
	m.returns[fn] = false
	f := &m.code.Funcs[fn]
	for block := f.Entry; block < f.Entry+f.NumBlocks; block++ {
		goesBack := slices.ContainsFunc(m.code.Successors(block), func(e Edge) bool { return e.To <= block })
		if goesBack || m.code.Blocks[block].End == EndCall && !m.callReturns(block) {
			return false
		}
	}
	m.returns[fn] = true
	return true
}

// onlyPredecessor returns the one block that leads to a block, or None.
func (m *Marks) onlyPredecessor(block int32) int32 {
	fn := m.code.Blocks[block].Func
	f := &m.code.Funcs[fn]
	if m.onlyPredecessors[fn] == nil {
		only, seen := slices.Repeat([]int32{None}, int(f.NumBlocks)), make([]bool, f.NumBlocks)
		for from := f.Entry; from < f.Entry+f.NumBlocks; from++ {
			for _, edge := range m.code.Successors(from) {
				if at := edge.To - f.Entry; !seen[at] {
					only[at], seen[at] = from, true
				} else if only[at] != from {
					only[at] = None
				}
			}
		}
		m.onlyPredecessors[fn] = only
	}
	return m.onlyPredecessors[fn][block-f.Entry]
}

// Needs reports whether a block must be marked. Counted are the sides of branches, landing pads and open entries.
func (m *Marks) Needs(block int32, counted bool) bool {
	before := m.onlyPredecessor(block)
	afterCall := before != None && m.code.Blocks[before].End == EndCall && m.next(before) != block
	return (counted || afterCall && m.TailAfter(before) == nil) && !m.leadsToBranch(block)
}

func (m *Marks) leadsToBranch(block int32) bool {
	for {
		if end := m.code.Blocks[block].End; end == EndBranch || end == EndSwitch {
			return true
		}
		next := m.next(block)
		if next == None || m.onlyPredecessor(next) != block {
			return false
		}
		block = next
	}
}

// TailAfter returns the blocks after a call if they only lead out of the function. A mark
// there would keep the call from being a tail call, and so could overflow the stack.
func (m *Marks) TailAfter(call int32) (tail []int32) {
	if m.code.Blocks[call].End != EndCall {
		return nil
	}
	for edges := m.code.Successors(call); len(edges) == 1 && !slices.Contains(tail, edges[0].To); {
		block := edges[0].To
		tail, edges = append(tail, block), m.code.Successors(block)
		if end := m.code.Blocks[block].End; end == EndReturn {
			return tail
		} else if end != EndJump {
			break
		}
	}
	return nil
}

// Completed returns the blocks that ran to their end before one of entered, even if the run then crashed.
func (m *Marks) Completed(entered []int32) map[int32]bool {
	completed := map[int32]bool{}
	for _, block := range entered {
		for block = m.onlyPredecessor(block); block != None && !completed[block]; block = m.onlyPredecessor(block) {
			completed[block] = true
		}
	}
	return completed
}

// Implied returns the blocks that a run has executed if it entered these and did not crash.
func (m *Marks) Implied(entered []int32) map[int32]bool {
	implied := map[int32]bool{}
	for stack := slices.Clone(entered); len(stack) > 0; {
		block := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; block == None || implied[block] {
			continue
		}
		implied[block] = true
		stack = append(stack, m.next(block), m.onlyPredecessor(block), m.code.FuncOf(block).Entry)
		for _, fn := range m.calleesOf(block) {
			stack = append(stack, m.code.Funcs[fn].Entry)
		}
	}
	return implied
}
