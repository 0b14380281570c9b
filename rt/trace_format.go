package rt

// This file is the twin of c/base/trace_format.h.

// TraceVersion changes whenever the layout or the meaning of a trace does.
const TraceVersion = 1

// TraceRegionSize is a good size for a trace's region. Only the pages that a run fills take memory.
const TraceRegionSize = 512 << 20

// A region holds the header, then four tables that share the rest in sixteenths, in this order.
// A sixteenth is rounded down to a multiple of 64 bytes.
const (
	TraceHeaderSize = 128
	PathShare       = 2
	DataShare       = 1
	EventShare      = 3
	RecordShare     = 10
)

// PartShift is where, in the Constant of a record of the input, the number of the part begins. The main part has zero.
const PartShift = 48

// Op is the operation of a Record.
type Op uint16

// The operations. Unless noted, each means what the LLVM instruction or intrinsic of its name does.
const (
	OpConstant    Op = iota + 1 // constant, zero-extended
	OpInputByte                 // the input's byte at offset Constant; Value, if the input ends before it
	OpInputChar                 // the same as getc returns it: 32 bits, and -1 past the end
	OpInputLength               // 64 bits
	OpField                     // a variable that stands for a piece of text; Constant locates a Field in the data
	OpTable                     // a load from the address a; constant locates a Table in the data
	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpAnd
	OpOr
	OpXor
	OpShl
	OpLShr
	OpAShr
	OpUMin
	OpUMax
	OpSMin
	OpSMax
	OpUAddSat
	OpSAddSat
	OpUSubSat
	OpSSubSat
	OpEq // from here to OpSMulOverflow the result has one bit
	OpNe
	OpUGt
	OpUGe
	OpULt
	OpULe
	OpSGt
	OpSGe
	OpSLt
	OpSLe
	OpUAddOverflow
	OpSAddOverflow
	OpUSubOverflow
	OpSSubOverflow
	OpUMulOverflow
	OpSMulOverflow
	OpConcat  // a is the high part, b the low part
	OpExtract // the bits of a from bit number constant upward; also truncation
	OpZExt
	OpSExt
	OpAbs
	OpBSwap
	OpBitReverse
	OpPopCount
	OpClz  // of zero: the width
	OpCtz  // of zero: the width
	OpIte  // a ? b : c
	OpFShl // funnel shifts of a:b by c, modulo the width
	OpFShr
	OpFAdd // floating point works on the bit patterns of floats and doubles
	OpFSub
	OpFMul
	OpFDiv
	OpFRem
	OpFMin
	OpFMax
	OpFCopySign
	OpFNeg
	OpFAbs
	OpFSqrt
	OpFFloor
	OpFCeil
	OpFTrunc
	OpFRound   // ties away from zero
	OpFRint    // ties to even
	OpFConvert // float to double, or back
	OpFToSI
	OpFToUI
	OpSIToF
	OpUIToF
	OpFCmp // the first of 16: add the outcomes that make it true (1 equal, 2 greater, 4 less, 8 unordered)
	NumOps = OpFCmp + 16
)

// Record is one operation on labelled values. Its label is its index; its operands have smaller ones.
type Record struct {
	Op       Op
	Width    uint16 // of the result, in bits
	A, B, C  uint32
	Constant uint64 // the value of every operand that Op needs and whose label is zero
	Value    uint64 // the low 64 bits of the result that the run saw
}

// EventKind says what an Event tells of.
type EventKind uint16

// The kinds of event.
const (
	EventBranch EventKind = iota + 1
	EventSwitch
	EventPin
	EventAccess
	EventDivisor
	EventText
	EventLoss
	EventComparison
	EventComparedTexts
)

// Use says what a pinned value was used as.
type Use uint16

// The uses of a pinned value.
const (
	UseLoad Use = iota + 1
	UseStore
	UseSize
	UseAllocation
	UseCallee
	UseSeek
	UseOther
)

// Cause says why tracking was lost.
type Cause uint16

// The causes of a loss.
const (
	LossOutsideCall Cause = iota + 1
	LossAssembly
	LossIntrinsic
	LossInstruction
	LossTable
	LossOverwritten
	LossFormat
	LossThinned
)

// Event is a use of a label that matters to the search.
type Event struct {
	Kind        EventKind
	Detail      uint16 // a Use or a Cause
	Label       uint32
	Step        uint32
	Size        uint32
	Value       uint64
	Base, Limit uint64
}

// Table heads a snapshot of memory: entry i was at Base + i*Stride. The entries follow, packed.
type Table struct {
	Base          uint64
	Count, Stride uint32
}

// FieldForm says what a Field's variable stands for.
type FieldForm uint16

// The forms of a field.
const (
	FieldSigned FieldForm = iota + 1 // the number that the text spells
	FieldUnsigned
	FieldFloat
	FieldLength    // the length of a line or word
	FieldInsertion // one bit: whether to insert the Room bytes that follow the Field
)

// Field is a piece of the input that the search rewrites as a whole, shifting what follows.
type Field struct {
	Offset, Length uint32
	Room           uint32 // the longest text that the program would take
	Radix          uint16 // zero: told by a prefix
	Form           FieldForm
}

// The bits of TraceHeader.Flags.
const (
	TraceCut       = 1
	TraceInputRead = 2
)

// TraceHeader opens a trace's region.
type TraceHeader struct {
	Version, Flags                              uint32
	PathLength, NumRecords, NumEvents, DataSize uint32
	BytesRead, Wanted                           uint32
}
