package pass

import (
	"slices"

	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/rt"
)

// This file is the twin of rt/c/trace/hooks.h, which describes the steps.

// Offsets in the GS segment, and other facts of the runtime.
const (
	hotRun           = -64
	hotHeader        = -56
	hotZeros         = -48
	hotMaxPath       = -40
	hotStepLimit     = -20
	hotLabelling     = -32
	hotPending       = -28
	hotOuterDead     = -24
	hotWatching      = -16
	headerPathLength = 8

	modelTag         = 1
	variadicSlot     = 31
	registerSaveSize = 176

	colourDead          = 1
	colourDeadAfterCall = 2
)

type step uint8

const (
	stepEnd step = iota
	stepConstant
	stepValue
	stepFetch
	stepLabel
	stepBareLabel
	stepPart
	stepApply
	stepAnswer
	stepEvent
	stepPin
	stepLose
	stepLoad
	stepStore
	stepCopy
	stepFill
	stepLoadImage
	stepStoreImage
	stepNewImage
	stepSplice
	stepPut
	stepPutArgument
	stepEndImage
	stepAddObject
	stepRelease
	stepForgetCall
	stepArgument
	stepEnter
	stepLeave
	stepReturned
	stepVaStart
	stepStop
	stepReplaceObject
	stepIfWatching
	stepWatch
	stepLend
)

// role says what a program takes from an IR value.
type role uint8

const (
	asLiteral role = iota // nothing: the word is a number
	asValue
	asHighHalf // of an integer wider than 64 bits
	asLabel    // which also makes the program run when it is not zero
	asMemory   // the address of a copy
)

// A word of a program is a number, or the slot that will hold an operand.
type word struct {
	number  uint64
	operand value.Value
	role    role
}

type code []word

func do(s step, numbers ...uint64) code {
	c := make(code, 1, 1+len(numbers))
	c[0].number = uint64(s)
	for _, n := range numbers {
		c = append(c, word{number: n})
	}
	return c
}

func slot(operand value.Value, r role) code { return code{{operand: operand, role: r}} }

func join(parts ...code) code { return slices.Concat(parts...) }

// operands lists the words that need slots, each once.
func (c code) operands() []word {
	var list []word
	for _, w := range c {
		if w.role != asLiteral && !slices.Contains(list, w) {
			list = append(list, w)
		}
	}
	return list
}

func (c code) isLabelled() bool {
	return slices.ContainsFunc(c, func(w word) bool { return w.role == asLabel })
}

// A term is code that pushes one scalar.
type term struct {
	code
	width uint64
}

func number(width, n uint64) term { return term{do(stepConstant, width, n), width} }

// apply operates on terms. For rt.OpExtract it takes the low bits.
func apply(op rt.Op, width uint64, operands ...term) term {
	var c code
	for _, operand := range operands {
		c = append(c, operand.code...)
	}
	return term{append(c, do(stepApply, uint64(op), width)...), width}
}

// resize truncates t, or widens it by extension.
func resize(t term, width uint64, extension rt.Op) term {
	switch {
	case width < t.width:
		return apply(rt.OpExtract, width, t)
	case width > t.width:
		return apply(extension, width, t)
	}
	return t
}

// bareLabel pushes a label or an image, which may be nil, without a value.
func bareLabel(label value.Value) code {
	if label == nil {
		return number(1, 0).code
	}
	return join(do(stepBareLabel), slot(label, asLabel))
}
