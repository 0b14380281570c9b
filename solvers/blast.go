package solvers

import (
	"math/big"
	"slices"

	"github.com/colorgo/colorgo/bitblast"
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

const (
	// buildWork is what building a gate costs, in units of [Budget].
	buildWork = 2
	// maxVariables keeps a SAT solver in this process to about 2 GB.
	maxVariables = 1 << 22
	// maxSharedGates is when a circuit that queries share is started afresh.
	maxSharedGates = 1 << 21
)

// blaster turns conditions into clauses. Queries on one pool share its circuit, unless that
// is cut down by what is known of each.
type blaster struct {
	gateWork  int            // what the sink's work on the clauses of one gate costs
	known     bitblast.Known // may be nil
	isOutside bool           // the clauses are for another process

	version   poolVersion
	circuit   *bitblast.Circuit
	encoder   *bitblast.Encoder
	walker    expr.Walker
	cone      []expr.Node
	vars      []expr.Node // of the conditions asserted since begin
	unblasted []expr.Node // variables that are so far only below floating point
	// tooLarge means that assert has failed, since begin, for want of memory.
	tooLarge bool
}

func (b *blaster) begin(pool *expr.Pool, sink bitblast.Sink) {
	if b.circuit == nil {
		b.circuit = bitblast.NewCircuit(pool)
		b.encoder = bitblast.NewEncoder(b.circuit, sink)
	}
	if b.version.update(pool) || b.circuit.Size() > maxSharedGates || b.known != nil {
		b.circuit.Reset(pool)
		b.circuit.Assume(b.known)
	}
	b.encoder.Reset(sink)
	b.walker.Reset()
	b.vars, b.unblasted, b.tooLarge = b.vars[:0], b.unblasted[:0], false
}

// assert reports false if the meter or the memory ran out first.
func (b *blaster) assert(condition expr.Node, meter *work.Meter) bool {
	bits, err := b.circuit.Blast(condition, func(gates int) bool { return meter.Spend(buildWork * gates) })
	if err != nil {
		if b.tooLarge = meter.Spend(0); b.tooLarge {
			b.circuit.Reset(b.version.pool)
		}
		return false
	}
	for _, l := range append(b.circuit.TakeAssumed(), bits[0]) {
		if b.encoder.Assert(l, func(gates int) bool {
			b.tooLarge = !b.isOutside && b.encoder.Variables() > maxVariables
			return meter.Spend(b.gateWork*gates) && !b.tooLarge
		}) != nil {
			return false
		}
	}
	b.cone = b.walker.Append(b.cone[:0], b.version.pool, condition)
	for _, n := range b.cone {
		if b.version.pool.Op(n) == expr.Var {
			b.unblasted = append(b.unblasted, n)
		}
	}
	b.unblasted = slices.DeleteFunc(b.unblasted, func(v expr.Node) bool {
		hasBits := b.circuit.Bits(v) != nil
		if hasBits {
			b.vars = append(b.vars, v)
		}
		return hasBits
	})
	return meter.Spend(len(b.cone))
}

// currentLiterals appends, for each variable's bit in the clauses, the literal that gives it its current value.
func (b *blaster) currentLiterals(literals []int, current *expr.Assignment) []int {
	for _, v := range b.vars {
		id := b.version.pool.VarID(v)
		for i, bit := range slices.Backward(b.circuit.Bits(v)) {
			if bit <= bitblast.True {
				continue
			}
			if !bitOf(current, id, i) {
				bit = bit.Not()
			}
			if l := b.encoder.Literal(bit); l != 0 {
				literals = append(literals, l)
			}
		}
	}
	return literals
}

func bitOf(a *expr.Assignment, id uint32, bit int) bool {
	if bit < 64 {
		return a.Get(id)>>bit&1 != 0
	}
	return a.GetBig(id).Bit(bit) != 0
}

// model appends the changes that a satisfying assignment makes. Bits that no clause mentions stay as they are.
func (b *blaster) model(changes []Change, current *expr.Assignment, isTrue func(variable int) bool) []Change {
	for _, v := range b.vars {
		change, differs := Change{ID: b.version.pool.VarID(v)}, false
		bits := b.circuit.Bits(v)
		if len(bits) > 64 {
			change.Big = new(big.Int)
		}
		for i, bit := range bits {
			was := bitOf(current, change.ID, i)
			set := was
			if bit <= bitblast.True {
				set = bit == bitblast.True
			} else if l := b.encoder.Literal(bit); l != 0 {
				set = isTrue(l)
			}
			differs = differs || set != was
			if set {
				change.Value |= 1 << i
			}
			if set && change.Big != nil {
				change.Big.SetBit(change.Big, i, 1)
			}
		}
		if differs {
			changes = append(changes, change)
		}
	}
	return changes
}
