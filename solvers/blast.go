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
	// maxSharedGates is when a circuit that queries share is started afresh.
	maxSharedGates = 1 << 21
)

// blaster turns conditions into clauses. Queries on one pool share its circuit, unless that
// is cut down by what is known of each.
type blaster struct {
	gateWork int            // what the sink's work on the clauses of one gate costs
	known    bitblast.Known // may be nil

	version poolVersion
	circuit *bitblast.Circuit
	encoder *bitblast.Encoder
	walker  expr.Walker
	cone    []expr.Node
	vars    []expr.Node // of the conditions asserted since begin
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
	b.vars = b.vars[:0]
}

// assert reports false if the meter ran out first.
func (b *blaster) assert(condition expr.Node, meter *work.Meter) bool {
	bits, err := b.circuit.Blast(condition, func(gates int) bool { return meter.Spend(buildWork * gates) })
	if err != nil {
		return false
	}
	for _, l := range append(b.circuit.TakeAssumed(), bits[0]) {
		if b.encoder.Assert(l, func(gates int) bool { return meter.Spend(b.gateWork * gates) }) != nil {
			return false
		}
	}
	b.cone = b.walker.Append(b.cone[:0], b.version.pool, condition)
	for _, n := range b.cone {
		if b.version.pool.Op(n) == expr.Var && b.circuit.Bits(n) != nil {
			b.vars = append(b.vars, n)
		}
	}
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
