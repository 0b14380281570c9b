package bitblast

// Lit is the output of a gate, or its negation.
type Lit uint32

// The constants.
const (
	False Lit = iota
	True
)

// Not returns the negation of l.
func (l Lit) Not() Lit { return l ^ 1 }

func (l Lit) gate() uint32  { return uint32(l >> 1) }
func (l Lit) negated() bool { return l&1 != 0 }

type gateKind uint32

const (
	inputGate gateKind = iota
	andGate
	xorGate
	muxGate      // in[0] ? in[1] : in[2]
	majorityGate // the carry of a full adder
)

// gate has False for the inputs that it does not use.
type gate struct {
	kind gateKind
	in   [3]Lit
}

func (c *Circuit) input() Lit {
	c.tick()
	c.gates = append(c.gates, gate{})
	return Lit(len(c.gates)-1) << 1
}

func (c *Circuit) and(a, b Lit) Lit {
	if a > b {
		a, b = b, a
	}
	switch {
	case a == False || a == b.Not():
		return False
	case a == True || a == b:
		return b
	}
	return c.intern(gate{andGate, [3]Lit{a, b}})
}

func (c *Circuit) or(a, b Lit) Lit { return c.and(a.Not(), b.Not()).Not() }

func (c *Circuit) xor(a, b Lit) Lit {
	sign := (a ^ b) & 1
	a, b = min(a, b)&^1, max(a, b)&^1
	switch a {
	case b:
		return sign
	case False:
		return b ^ sign
	}
	return c.intern(gate{xorGate, [3]Lit{a, b}}) ^ sign
}

func (c *Circuit) mux(s, a, b Lit) Lit {
	if s.negated() {
		s, a, b = s.Not(), b, a
	}
	switch {
	case s == False || a == b:
		return b
	case a == True || a == s:
		return c.or(s, b)
	case a == False || a == s.Not():
		return c.and(s.Not(), b)
	case b == False || b == s:
		return c.and(s, a)
	case b == True || b == s.Not():
		return c.or(s.Not(), a)
	case a == b.Not():
		return c.xor(s, b)
	}
	sign := a & 1
	return c.intern(gate{muxGate, [3]Lit{s, a ^ sign, b ^ sign}}) ^ sign
}

func (c *Circuit) majority(x, y, z Lit) Lit {
	low, high := min(x, y, z), max(x, y, z)
	middle := x ^ y ^ z ^ low ^ high
	switch {
	case low == middle || middle == high:
		return middle
	case low == middle.Not():
		return high
	case middle == high.Not():
		return low
	case low == False:
		return c.and(middle, high)
	case low == True:
		return c.or(middle, high)
	}
	sign := low & 1
	return c.intern(gate{majorityGate, [3]Lit{low ^ sign, middle ^ sign, high ^ sign}}) ^ sign
}

func (c *Circuit) intern(g gate) Lit {
	c.tick()
	slot := c.slotOf(g)
	if *slot != 0 {
		return Lit(*slot) << 1
	}
	index := uint32(len(c.gates))
	*slot = index
	c.gates = append(c.gates, g)
	if 2*len(c.gates) > len(c.slots) {
		c.growIndex()
	}
	return Lit(index) << 1
}

func (c *Circuit) slotOf(g gate) *uint32 {
	h := (uint64(g.in[0])<<32|uint64(g.in[1]))*0x9e3779b97f4a7c15 + (uint64(g.in[2])<<3|uint64(g.kind))*0xc2b2ae3d27d4eb4f
	h = (h ^ h>>31) * 0x9e3779b97f4a7c15
	for i := h >> 32; ; i++ {
		slot := &c.slots[i&uint64(len(c.slots)-1)]
		if *slot == 0 || c.gates[*slot] == g {
			return slot
		}
	}
}

func (c *Circuit) growIndex() {
	size := 2 * len(c.slots)
	for size < 3*len(c.gates) {
		size *= 2
	}
	if size <= cap(c.slots) {
		c.slots = c.slots[:size]
		clear(c.slots)
	} else {
		c.slots = make([]uint32, size)
	}
	for i, g := range c.gates {
		if g.kind != inputGate {
			*c.slotOf(g) = uint32(i)
		}
	}
}
