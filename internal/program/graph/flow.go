package graph

// Flow is a skeleton of a program's SSA values: enough to ask where a value may come from.
type Flow struct {
	Values   []Value
	Operands []Operand
	// Fields names struct fields as "type:index". The same field has the same name in every module.
	Fields []string
}

// ValueKind says how a value is computed, and what its operands and Detail mean.
type ValueKind uint8

const (
	// Opaque is a value that the flow does not follow.
	Opaque ValueKind = iota
	// Constant is the integer Detail, sign-extended. A null pointer is zero.
	Constant
	// AddressOfSymbol points to the function or global whose symbol is Detail.
	AddressOfSymbol
	// AddressOfField points to the field Detail of some struct.
	AddressOfField
	// AddressOfLocal points to a stack slot.
	AddressOfLocal
	// Parameter is argument Detail of the function that holds its block.
	Parameter
	// Copy is its operand, cast or, for a pointer, moved within its object.
	Copy
	// Merge is one of its operands, as a phi or a select is.
	Merge
	// Arithmetic applies the [Operator] Detail to two operands.
	Arithmetic
	// Load reads through its operand.
	Load
	// Store writes its second operand through its first. It has no block if it is a global's initialiser.
	Store
	// Transfer copies memory from its second operand to its first.
	Transfer
	// Call is the result of its block's call. Its operands are the callee, then the arguments.
	Call
	// Return hands its operand to the caller.
	Return
	// Decision is the operand of its block's branch or switch.
	Decision
	numValueKinds
)

// Operator is an operation on integers. Comparisons give 0 or 1.
type Operator uint8

// The operators that blame reasons about; all others are OtherOperator.
const (
	OtherOperator Operator = iota
	Add
	Subtract
	And
	Or
	Xor
	Equal
	NotEqual
	SignedLess
	SignedAtMost
	UnsignedLess
	UnsignedAtMost
)

// Value is an SSA value or an effect.
type Value struct {
	Kind         ValueKind
	Pointer      bool // it may hold an address
	Block        int32
	FirstOperand int32
	NumOperands  int32
	Detail       int64
}

// Operand names a value. For a phi, From is the block that supplies it; otherwise it is None.
type Operand struct {
	Value, From int32
}

// OperandsOf returns the operands of a value.
func (f *Flow) OperandsOf(value int32) []Operand {
	v := &f.Values[value]
	return f.Operands[v.FirstOperand : v.FirstOperand+v.NumOperands]
}

// Encode returns a module's flow in the form that [Module.Flow] holds.
func (f *Flow) Encode() []byte {
	var w writer
	w.count(len(f.Fields))
	for _, field := range f.Fields {
		w.text(field)
	}
	w.count(len(f.Values))
	for i, value := range f.Values {
		kind := uint64(value.Kind) << 1
		if value.Pointer {
			kind |= 1
		}
		w.number(kind)
		w.index(value.Block)
		w.number(uint64(value.Detail<<1 ^ value.Detail>>63))
		w.count(int(value.NumOperands))
		for _, operand := range f.OperandsOf(int32(i)) {
			w.index(operand.Value)
			if value.Kind == Merge {
				w.index(operand.From)
			}
		}
	}
	return w.data
}

// Flow decodes and links the value flow of every module.
func (p *Program) Flow() (*Flow, error) {
	size := 0
	for i := range p.Units {
		size += len(p.Units[i].flow)
	}
	const bytesPerValue = 7 // a low estimate, to spare regrowth
	f := &Flow{Values: make([]Value, 0, size/bytesPerValue), Operands: make([]Operand, 0, size/bytesPerValue)}
	fields := map[string]int32{}
	for i := range p.Units {
		if unit := &p.Units[i]; len(unit.flow) > 0 {
			r := reader{data: unit.flow}
			if f.decodeUnit(&r, unit, fields); r.failed {
				return nil, errDamaged
			}
		}
	}
	return f, nil
}

func (f *Flow) decodeUnit(r *reader, unit *Unit, knownFields map[string]int32) {
	fields := make([]int32, r.count())
	for i := range fields {
		fields[i] = intern(&f.Fields, knownFields, r.text())
	}
	block := func() int32 {
		if local := r.index(int(unit.NumBlocks)); local != None {
			return unit.FirstBlock + local
		}
		return None
	}
	first, count := int32(len(f.Values)), r.count()
	for range count {
		kind := r.number()
		value := Value{Kind: ValueKind(kind >> 1), Pointer: kind&1 != 0, Block: block()}
		detail := r.number()
		value.Detail = int64(detail>>1) ^ -int64(detail&1)
		value.FirstOperand, value.NumOperands = int32(len(f.Operands)), int32(r.count())
		for range value.NumOperands {
			operand := Operand{Value: first + r.required(count), From: None}
			if value.Kind == Merge {
				operand.From = block()
			}
			f.Operands = append(f.Operands, operand)
		}
		switch value.Kind {
		case AddressOfSymbol:
			value.Detail = relink(r, unit.names, value.Detail)
		case AddressOfField:
			value.Detail = relink(r, fields, value.Detail)
		}
		if !value.wellFormed() {
			r.fail()
		}
		f.Values = append(f.Values, value)
	}
}

func relink(r *reader, table []int32, local int64) int64 {
	if local < 0 || local >= int64(len(table)) {
		r.fail()
		return 0
	}
	return int64(table[local])
}

func (v *Value) wellFormed() bool {
	switch v.Kind {
	case Copy, Load:
		return v.NumOperands == 1
	case Return, Decision:
		return v.NumOperands == 1 && v.Block != None
	case Arithmetic, Store, Transfer:
		return v.NumOperands == 2
	case Call:
		return v.NumOperands >= 1 && v.Block != None
	case Parameter:
		return v.Block != None && v.Detail >= 0
	default:
		return v.Kind < numValueKinds
	}
}
