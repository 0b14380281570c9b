package expr

// Op names an operation. Unless its comment says otherwise, an operation has
// the meaning of its SMT-LIB namesake, for division by zero and oversized shifts too.
type Op uint8

// The operations.
const (
	Invalid Op = iota
	Const
	Var

	Not
	Neg
	And
	Or
	Xor
	Add
	Sub
	Mul
	UDiv
	URem
	SDiv
	SRem
	Shl
	LShr
	AShr

	Concat // the first operand supplies the high bits
	Extract
	ZeroExtend
	SignExtend

	Eq
	Ult
	Ule
	Slt
	Sle

	Ite
	Read // little-endian bytes of a table; those beyond its end are zero

	// Floating-point operations work on 32- and 64-bit IEEE 754 bit patterns and round
	// to nearest, ties to even. They can be evaluated but have no circuit.
	FAdd
	FSub
	FMul
	FDiv
	FRem // C's fmod
	FSqrt
	FFloor
	FCeil
	FTrunc
	FRound     // ties away from zero, as C's round
	FRoundEven // ties to even, as C's rint
	FEq        // FEq, FLt and FLe are false when an operand is NaN
	FLt
	FLe
	FUnordered
	SIntToFloat
	UIntToFloat
	FloatToSInt // out of range, the result is the one x86-64 gives
	FloatToUInt
	FloatToFloat

	numOps
)

type trait uint8

const (
	commutes   trait = 1 << iota
	compares         // the result has one bit
	parametric       // has a constructor of its own, since operands do not determine it
	converts         // built by Convert
)

type opInfo struct {
	name   string // SMT-LIB's spelling, where there is one
	symbol string // C's infix spelling, where there is one
	arity  uint8
	traits trait
}

var ops = [numOps]opInfo{
	Invalid:      {"invalid", "", 0, parametric},
	Const:        {"const", "", 0, parametric},
	Var:          {"var", "", 0, parametric},
	Not:          {"bvnot", "", 1, 0},
	Neg:          {"bvneg", "", 1, 0},
	And:          {"bvand", "&", 2, commutes},
	Or:           {"bvor", "|", 2, commutes},
	Xor:          {"bvxor", "^", 2, commutes},
	Add:          {"bvadd", "+", 2, commutes},
	Sub:          {"bvsub", "-", 2, 0},
	Mul:          {"bvmul", "*", 2, commutes},
	UDiv:         {"bvudiv", "/", 2, 0},
	URem:         {"bvurem", "%", 2, 0},
	SDiv:         {"bvsdiv", "/", 2, 0},
	SRem:         {"bvsrem", "%", 2, 0},
	Shl:          {"bvshl", "<<", 2, 0},
	LShr:         {"bvlshr", ">>", 2, 0},
	AShr:         {"bvashr", ">>", 2, 0},
	Concat:       {"concat", "", 2, 0},
	Extract:      {"extract", "", 1, parametric},
	ZeroExtend:   {"zero_extend", "", 1, parametric},
	SignExtend:   {"sign_extend", "", 1, parametric},
	Eq:           {"=", "==", 2, commutes | compares},
	Ult:          {"bvult", "<", 2, compares},
	Ule:          {"bvule", "<=", 2, compares},
	Slt:          {"bvslt", "<", 2, compares},
	Sle:          {"bvsle", "<=", 2, compares},
	Ite:          {"ite", "", 3, parametric},
	Read:         {"read", "", 1, parametric},
	FAdd:         {"fadd", "+", 2, 0},
	FSub:         {"fsub", "-", 2, 0},
	FMul:         {"fmul", "*", 2, 0},
	FDiv:         {"fdiv", "/", 2, 0},
	FRem:         {"fmod", "", 2, 0},
	FSqrt:        {"sqrt", "", 1, 0},
	FFloor:       {"floor", "", 1, 0},
	FCeil:        {"ceil", "", 1, 0},
	FTrunc:       {"trunc", "", 1, 0},
	FRound:       {"round", "", 1, 0},
	FRoundEven:   {"rint", "", 1, 0},
	FEq:          {"feq", "==", 2, compares},
	FLt:          {"flt", "<", 2, compares},
	FLe:          {"fle", "<=", 2, compares},
	FUnordered:   {"isunordered", "", 2, compares},
	SIntToFloat:  {"sitofp", "", 1, converts},
	UIntToFloat:  {"uitofp", "", 1, converts},
	FloatToSInt:  {"fptosi", "", 1, converts},
	FloatToUInt:  {"fptoui", "", 1, converts},
	FloatToFloat: {"fptofp", "", 1, converts},
}

// String returns the operation's name, as SMT-LIB spells it where it has one.
func (op Op) String() string {
	if op >= numOps {
		return ops[Invalid].name
	}
	return ops[op].name
}

// Arity returns the number of operands.
func (op Op) Arity() int { return int(ops[op].arity) }

// IsFloat reports whether op is a floating-point operation or conversion.
func (op Op) IsFloat() bool { return op >= FAdd && op < numOps }

// IsConversion reports whether op is built by [Pool.Convert].
func (op Op) IsConversion() bool { return op.has(converts) }

func (op Op) has(t trait) bool { return ops[op].traits&t != 0 }
