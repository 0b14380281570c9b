package bitblast

import "slices"

func filled(width int, l Lit) []Lit { return slices.Repeat([]Lit{l}, width) }

func complement(a []Lit) []Lit {
	out := make([]Lit, len(a))
	for i, l := range a {
		out[i] = l.Not()
	}
	return out
}

func bitwise(a, b []Lit, gate func(Lit, Lit) Lit) []Lit {
	out := make([]Lit, len(a))
	for i := range out {
		out[i] = gate(a[i], b[i])
	}
	return out
}

func (c *Circuit) choose(s Lit, a, b []Lit) []Lit {
	return bitwise(a, b, func(x, y Lit) Lit { return c.mux(s, x, y) })
}

// addInto adds b and carry to sum, in place, and returns the carry out.
func (c *Circuit) addInto(sum, b []Lit, carry Lit) Lit {
	c.spend(len(sum))
	for i, a := range sum {
		sum[i] = c.xor(c.xor(a, b[i]), carry)
		carry = c.majority(a, b[i], carry)
	}
	return carry
}

func (c *Circuit) add(a, b []Lit, carry Lit) []Lit {
	sum := slices.Clone(a)
	c.addInto(sum, b, carry)
	return sum
}

func (c *Circuit) negateIf(s Lit, a []Lit) []Lit {
	flipped := bitwise(a, filled(len(a), s), c.xor)
	c.addInto(flipped, filled(len(a), False), s)
	return flipped
}

// multiply adds a shifted copy of one operand for each bit of the other that may be set.
func (c *Circuit) multiply(a, b []Lit) []Lit {
	// Besides saving rows, a fixed choice gives a*b and b*a the same gates.
	if x, y := variableBits(a), variableBits(b); x < y || x == y && slices.Compare(a, b) < 0 {
		a, b = b, a
	}
	product, row := filled(len(a), False), make([]Lit, len(a))
	for shift, selector := range b {
		if selector == False {
			continue
		}
		for i := range len(a) - shift {
			row[i] = c.and(a[i], selector)
		}
		c.addInto(product[shift:], row, False)
	}
	return product
}

func variableBits(a []Lit) (count int) {
	for _, l := range a {
		if l > True {
			count++
		}
	}
	return count
}

// divide is restoring division. A zero divisor always fits, which gives
// a quotient of all ones and the dividend as remainder, as SMT-LIB wants.
func (c *Circuit) divide(a, b []Lit) (quotient, remainder []Lit) {
	width := len(a)
	smallerThan := filled(width+1, True) // smallerThan[k]: b < 2^k
	for k := width - 1; k >= 0; k-- {
		smallerThan[k] = c.and(smallerThan[k+1], b[k].Not())
	}
	notB, quotient := complement(b), filled(width, smallerThan[0])
	top := width - 1
	for top >= 0 && a[top] == False {
		top--
	}
	for i := top; i >= 0; i-- {
		remainder = append([]Lit{a[i]}, remainder...)
		difference := slices.Clone(remainder)
		noBorrow := c.addInto(difference, notB, True)
		quotient[i] = c.and(noBorrow, smallerThan[len(remainder)])
		remainder = c.choose(quotient[i], difference, remainder)
	}
	return quotient, append(remainder, filled(width-len(remainder), False)...)
}

func (c *Circuit) divideSigned(a, b []Lit) (quotient, remainder []Lit) {
	signA, signB := a[len(a)-1], b[len(b)-1]
	quotient, remainder = c.divide(c.negateIf(signA, a), c.negateIf(signB, b))
	return c.negateIf(c.xor(signA, signB), quotient), c.negateIf(signA, remainder)
}

// shiftRight is a barrel shifter that brings in fill.
func (c *Circuit) shiftRight(a, count []Lit, fill Lit) []Lit {
	out, oversized := slices.Clone(a), False
	for stage, selector := range count {
		if stage >= 31 || 1<<stage >= len(a) {
			oversized = c.or(oversized, selector)
			continue
		}
		for i := range out {
			incoming := fill
			if from := i + 1<<stage; from < len(out) {
				incoming = out[from]
			}
			out[i] = c.mux(selector, incoming, out[i])
		}
	}
	return c.choose(oversized, filled(len(a), fill), out)
}

func (c *Circuit) shiftLeft(a, count []Lit) []Lit {
	reversed := slices.Clone(a)
	slices.Reverse(reversed)
	out := c.shiftRight(reversed, count, False)
	slices.Reverse(out)
	return out
}

func (c *Circuit) equal(a, b []Lit) Lit {
	same := True
	for i := range a {
		same = c.and(same, c.xor(a[i], b[i]).Not())
	}
	return same
}

// less is the borrow of a - b, or with orEqual of a - b - 1.
func (c *Circuit) less(a, b []Lit, signed bool, orEqual Lit) Lit {
	borrow := orEqual
	for i := range a {
		x, y := a[i], b[i]
		if signed && i == len(a)-1 {
			x, y = y, x
		}
		borrow = c.majority(x.Not(), y, borrow)
	}
	return borrow
}
