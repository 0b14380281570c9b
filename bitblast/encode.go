package bitblast

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
)

// Sink receives clauses, numbered as in DIMACS: variables count from 1 and negation is the sign.
type Sink interface {
	// AddClause must not keep the slice.
	AddClause(clause []int)
}

// Encoder writes the clauses of a circuit's gates to a sink, each gate at most once.
type Encoder struct {
	circuit  *Circuit
	sink     Sink
	variable []int32  // by gate; zero until it is encoded
	encoded  []uint32 // the gate of each variable, from variable 1

	stack  []uint32
	clause [3]int
}

// NewEncoder returns an encoder that has written nothing yet.
func NewEncoder(circuit *Circuit, sink Sink) *Encoder {
	return &Encoder{circuit: circuit, sink: sink}
}

// Reset starts again with an empty sink, in time proportional to what had been encoded.
func (e *Encoder) Reset(sink Sink) {
	for _, g := range e.encoded {
		e.variable[g] = 0
	}
	e.sink, e.encoded = sink, e.encoded[:0]
	if len(e.variable) > keptGates {
		e.variable, e.encoded = nil, nil
	}
}

// Variables returns the number of variables in the clauses so far.
func (e *Encoder) Variables() int { return len(e.encoded) }

// Literal returns the number of l in the clauses, or zero if they do not depend on it.
func (e *Encoder) Literal(l Lit) int {
	if int(l.gate()) >= len(e.variable) {
		return 0
	}
	v := int(e.variable[l.gate()])
	if l.negated() {
		return -v
	}
	return v
}

// Assert writes clauses that make l true. progress may be nil.
// After [ErrStopped] the clauses are incomplete, and good for nothing.
func (e *Encoder) Assert(l Lit, progress Progress) error {
	if l == True {
		return nil
	}
	if err := e.encode(l.gate(), progress); err != nil {
		return err
	}
	e.add(e.Literal(l))
	return nil
}

func (e *Encoder) encode(root uint32, progress Progress) error {
	if missing := len(e.circuit.gates) - len(e.variable); missing > 0 {
		e.variable = append(e.variable, make([]int32, missing)...)
	}
	e.stack = append(e.stack[:0], root)
	unreported := 0
next:
	for e.variable[root] == 0 {
		index := e.stack[len(e.stack)-1]
		g := &e.circuit.gates[index]
		for _, in := range g.in {
			if in != False && e.variable[in.gate()] == 0 {
				e.stack = append(e.stack, in.gate())
				continue next
			}
		}
		e.stack = e.stack[:len(e.stack)-1]
		e.encoded = append(e.encoded, index)
		e.variable[index] = int32(len(e.encoded))
		if index == False.gate() {
			e.add(-len(e.encoded))
		}
		e.define(len(e.encoded), g)
		if unreported++; progress != nil && (unreported == reportPeriod || index == root) {
			if !progress(unreported) {
				return ErrStopped
			}
			unreported = 0
		}
	}
	return nil
}

// define writes the clauses that tie the variable out to the gate g.
func (e *Encoder) define(out int, g *gate) {
	a, b, c := e.Literal(g.in[0]), e.Literal(g.in[1]), e.Literal(g.in[2])
	switch g.kind {
	case andGate:
		e.add(-out, a)
		e.add(-out, b)
		e.add(out, -a, -b)
	case xorGate:
		e.add(-out, a, b)
		e.add(-out, -a, -b)
		e.add(out, -a, b)
		e.add(out, a, -b)
	case muxGate:
		e.add(-out, -a, b)
		e.add(-out, a, c)
		e.add(out, -a, -b)
		e.add(out, a, -c)
	case majorityGate:
		for _, pair := range [...][2]int{{a, b}, {a, c}, {b, c}} {
			e.add(-out, pair[0], pair[1])
			e.add(out, -pair[0], -pair[1])
		}
	}
}

func (e *Encoder) add(literals ...int) {
	e.sink.AddClause(e.clause[:copy(e.clause[:], literals)])
}

// CNF is a [Sink] that keeps its clauses. The zero value is empty.
type CNF struct {
	literals           []int32 // each clause ends with zero
	variables, clauses int
}

// AddClause appends a clause.
func (f *CNF) AddClause(clause []int) {
	for _, l := range clause {
		f.literals = append(f.literals, int32(l))
		f.variables = max(f.variables, l, -l)
	}
	f.literals = append(f.literals, 0)
	f.clauses++
}

// WriteTo writes the clauses in the DIMACS format.
func (f *CNF) WriteTo(w io.Writer) (int64, error) {
	out := bufio.NewWriter(w)
	written, err := fmt.Fprintf(out, "p cnf %d %d\n", f.variables, f.clauses)
	for i := 0; i < len(f.literals) && err == nil; i++ {
		separator := byte(' ')
		if f.literals[i] == 0 {
			separator = '\n'
		}
		var n int
		n, err = out.Write(append(strconv.AppendInt(out.AvailableBuffer(), int64(f.literals[i]), 10), separator))
		written += n
	}
	return int64(written), out.Flush()
}
