package pass

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// maxOperands is how many registers a site asks for, unless one operation alone needs more.
const maxOperands = 8

// A site gathers successive hooks into one statement of inline assembly. As assembly, a hook adds
// no block for the optimiser to work on, and its slow path takes no register from the fast one.
// Operand 0 is scratch and, in the end, the result; r11 is scratch too.
type site struct {
	block       *llir.Block // where the statement will go
	text        []byte
	inputs      []input
	converted   map[word]value.Value
	clobbersAVX bool
	noSanitize  ir.Node
}

type input struct {
	value      value.Value
	constraint string
}

func (s *site) printf(format string, args ...any) {
	s.text = append(fmt.Appendf(s.text, format, args...), '\n')
}

// operand returns the number by which the assembly names v.
func (s *site) operand(v value.Value, constraint string) int {
	in := input{v, constraint}
	if !slices.Contains(s.inputs, in) {
		s.inputs = append(s.inputs, in)
	}
	return 1 + slices.Index(s.inputs, in)
}

// makeRoom ends the statement if it could not take n more operands.
func (s *site) makeRoom(n int) {
	for _, in := range s.inputs {
		if in.constraint != "i" {
			n++
		}
	}
	if n > maxOperands {
		s.flush()
	}
}

func (s *site) flush() {
	if len(s.text) > 0 {
		s.finish(types.I32)
	}
}

// finish emits the statement, and returns operand 0.
func (s *site) finish(result types.Type) value.Value {
	constraints := "=&r"
	sig := types.NewFunc(result)
	call := &llir.InstCall{Typ: result}
	for _, in := range s.inputs {
		constraints += "," + in.constraint
		sig.Params, call.Args = append(sig.Params, in.value.Type()), append(call.Args, in.value)
	}
	constraints += ",~{r11},~{flags}"
	// The runtime keeps the xmm registers, but the C library may clear what AVX adds to them.
	for i := 0; s.clobbersAVX && i < 32; i++ {
		constraints += fmt.Sprintf(",~{xmm%d},~{k%d}", i, i%8)
	}
	call.Callee = &llir.InlineAsm{Typ: types.NewPointer(sig), Asm: string(s.text), Constraint: constraints, SideEffect: true}
	call.FuncAttrs = []llir.FuncAttribute{enum.FuncAttrNoUnwind}
	ir.Attach(call, "nosanitize", s.noSanitize) // to MemorySanitizer, an operand of assembly is a use
	s.block.Insts = append(s.block.Insts, call)
	s.text, s.inputs = s.text[:0], s.inputs[:0]
	clear(s.converted)
	return call
}

// A guard is a reason, besides its labels, for a program to run: a field of the GS segment is not
// zero, or the filter counts labels among size bytes at base+offset.
type guard struct {
	field  int
	base   value.Value
	offset int64
	size   int64
}

var (
	ifLabelling = guard{field: hotLabelling}
	ifPending   = guard{field: hotPending}
	ifWatching  = guard{field: hotWatching}
)

// run adds a hook that runs a program if one of its labels or guards is not zero:
//
//	movl label1, $0
//	orl  label2, $0
//	jnz  1f
//	2:
func (s *site) run(program code, guards ...guard) { s.hook(program, guards, false) }

// ask is run for a program with an answer, which is zero if it does not run, and nil if it never can.
func (s *site) ask(program code, guards ...guard) value.Value {
	if !s.hook(program, guards, true) {
		return nil
	}
	return s.finish(types.I32)
}

func (s *site) hook(program code, guards []guard, answers bool) bool {
	if len(guards) == 0 && !program.isLabelled() {
		return false
	}
	s.makeRoom(len(program.operands()))
	tests := s.testsOf(program, guards)
	switch {
	case len(tests) == 1 && len(guards) == 0 && !answers:
		s.printf("testl %s,%[1]s", tests[0].source)
	case len(tests) == 2 && len(guards) == 1 && guards[0] == ifWatching: // which is zero, or else no label
		s.printf("cmpl %s,%s", tests[0].source, tests[1].source)
	case len(tests) == 1 && !answers:
		s.printf("cmp%c $$0,%s", tests[0].suffix(), tests[0].source)
	default:
		s.combine(tests)
	}
	s.slowPath(program, answers)
	return true
}

// A test is an operand in assembly that must be zero for the fast path.
type test struct {
	source string
	size   int64
}

func (t test) suffix() byte { return "bwlq"[bits.TrailingZeros64(uint64(t.size))] }

// testsOf lists narrow tests first, since a narrow instruction would clear what a wide one found.
func (s *site) testsOf(program code, guards []guard) []test {
	var tests []test
	for _, g := range guards {
		if g.base == nil {
			tests = append(tests, test{fmt.Sprintf("%%gs:%d", g.field), 4})
			continue
		}
		unit := min(int64(1)<<bits.Len64(uint64(g.size-1)), 8)
		if len(guards) > 1 {
			unit = max(unit, 4) // only the first test can be narrower
		}
		for done := int64(0); done < g.size; done += unit {
			tests = append(tests, test{fmt.Sprintf("%%gs:%d(${%d:k})", g.offset+done, s.operand(g.base, "r")), unit})
		}
	}
	for _, w := range program.operands() {
		if w.role == asLabel {
			tests = append(tests, test{fmt.Sprintf("${%d:k}", s.operand(w.operand, "r")), 4})
		}
	}
	slices.SortStableFunc(tests, func(a, b test) int { return int(a.size - b.size) })
	return tests
}

// combine leaves operand 0 zero, and the zero flag set, only if all tests are zero.
func (s *site) combine(tests []test) {
	for i, t := range tests {
		result := "${0:k}"
		if t.size == 8 {
			result = "${0:q}"
		}
		switch {
		case i > 0:
			s.printf("or%c %s,%s", t.suffix(), t.source, result)
		case t.size < 4:
			s.printf("movz%cl %s,%s", t.suffix(), t.source, result)
		default:
			s.printf("mov%c %s,%s", t.suffix(), t.source, result)
		}
	}
	if len(tests) == 1 {
		s.printf("testq ${0:q},${0:q}")
	}
}

// slowPath runs a program unless the zero flag is set. Its code lies after all functions:
//
//	1: movq operand, -16(%rsp)   ; and so on for each slot
//	   leaq 3f(%rip), %r11
//	   call *%gs:run
//	   jmp  2b
//	3: the program
func (s *site) slowPath(program code, answers bool) {
	s.printf("jnz 1f\n2:\n.subsection 1\n1:")
	operands := program.operands()
	for i, w := range operands {
		s.fillSlot(w, -16-8*i)
	}
	s.printf("leaq 3f(%%rip),%%r11\ncallq *%%gs:%d", hotRun)
	if answers {
		s.printf("movq %%r11,${0:q}")
	}
	s.printf("jmp 2b\n3:.quad %s\n.previous", encode(program, operands))
}

func (s *site) fillSlot(w word, offset int) {
	v := s.convert(w)
	if w.role == asMemory {
		s.printf("leaq $%d,%%r11\nmovq %%r11,%d(%%rsp)", s.operand(v, "m"), offset)
	} else {
		s.printf("movq ${%d:q},%d(%%rsp)", s.operand(v, "r"), offset)
	}
}

// convert returns what a word needs of its operand, in a type that assembly can take.
func (s *site) convert(w word) value.Value {
	if s.converted[w] != nil {
		return s.converted[w]
	}
	v := w.operand
	switch t := v.Type().(type) {
	case *types.VectorType:
		if hasBitLanes(t) {
			v = s.block.NewZExt(v, types.NewVector(t.Len, types.I8))
		}
	case *types.FloatType:
		// A vector register would not do: a target may have none, and under AVX a hook clobbers them all.
		if w.role != asMemory {
			v = s.block.NewBitCast(v, types.NewInt(scalarWidth(t)))
		}
	case *types.IntType:
		if w.role == asHighHalf {
			v = s.block.NewLShr(v, constant.NewInt(t, 64))
		}
		if t.BitSize > 64 {
			v = s.block.NewTrunc(v, types.I64)
		} else if t.BitSize < 8 || t.BitSize&(t.BitSize-1) != 0 {
			v = s.block.NewZExt(v, types.I64)
		}
	}
	s.converted[w] = v
	return v
}

// encode spells a program as 64-bit numbers, which the assembler reads faster than bytes.
func encode(program code, operands []word) string {
	var encoded []byte
	for _, w := range program {
		if w.role != asLiteral {
			w.number = uint64(slices.Index(operands, w))
		}
		encoded = binary.AppendUvarint(encoded, w.number)
	}
	encoded = append(encoded, byte(stepEnd))
	var numbers []string
	for chunk := range slices.Chunk(encoded, 8) {
		var padded [8]byte
		copy(padded[:], chunk)
		numbers = append(numbers, fmt.Sprintf("%#x", binary.LittleEndian.Uint64(padded[:])))
	}
	return strings.Join(numbers, ",")
}

// symbolAt spells the address of a byte of one of the module's tables.
func (s *site) symbolAt(table *llir.Global, offset int) string {
	return fmt.Sprintf("${%d:c}+%d(%%rip)", s.operand(table, "i"), offset)
}
