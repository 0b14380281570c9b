package flow

import (
	"slices"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// Analysis is read-only once built, and safe for concurrent use.
type Analysis struct {
	program *graph.Program
	*graph.Flow

	ending  []int32     // by block: its Call or Decision value, or None
	returns graph.Index // function -> Return values
	params  graph.Index // function -> Parameter values

	objects  objects
	pointsTo [][]int32         // by value, then by object: sorted objects
	callees  map[int32][]int32 // by block that calls through a pointer

	callers      graph.Index        // function -> Call values
	stores       graph.Index        // object -> Store values
	copiers      func() graph.Index // object -> blocks that copy or format bytes into it
	constructors func() graph.Index // function -> blocks
	exposed      func() []bool      // by object
}

// Analyse decodes a program's value flow and solves its pointers.
func Analyse(program *graph.Program) (*Analysis, error) {
	values, err := program.Flow()
	if err != nil {
		return nil, err
	}
	a := &Analysis{program: program, Flow: values, callees: map[int32][]int32{}}
	a.ending = slices.Repeat([]int32{graph.None}, len(program.Blocks))
	for id, value := range a.Values {
		if value.Kind == graph.Call || value.Kind == graph.Decision {
			a.ending[value.Block] = int32(id)
		}
	}
	a.returns, a.params = a.byFunc(graph.Return), a.byFunc(graph.Parameter)
	a.solvePointers()
	a.callers = graph.NewIndex(len(program.Funcs), func(add func(key, item int32)) {
		for block, id := range a.ending {
			if id != graph.None && a.Values[id].Kind == graph.Call {
				for _, fn := range a.Callees(int32(block)) {
					add(fn, id)
				}
			}
		}
	})
	a.stores = graph.NewIndex(a.objects.count(), func(add func(key, item int32)) {
		for id := range a.Values {
			if a.Values[id].Kind == graph.Store {
				for _, object := range a.pointsTo[a.operand(int32(id), 0)] {
					add(object, int32(id))
				}
			}
		}
	})
	a.copiers, a.constructors = sync.OnceValue(a.findCopiers), sync.OnceValue(a.findConstructors)
	a.exposed = sync.OnceValue(a.findExposed)
	return a, nil
}

func (a *Analysis) findCopiers() graph.Index {
	return graph.NewIndex(a.objects.count(), func(add func(key, item int32)) {
		for id, value := range a.Values {
			operands := a.OperandsOf(int32(id))
			if value.Kind == graph.Call && len(operands) > 2 && isCopy(a.program.CalleeName(value.Block)) {
				operands = operands[1:]
			} else if value.Kind != graph.Transfer || value.Block == graph.None {
				continue
			}
			for _, object := range a.pointsTo[operands[0].Value] {
				add(object, value.Block)
			}
		}
	})
}

func isCopy(callee string) bool {
	return slices.ContainsFunc([]string{"cpy", "cat", "sprintf", "snprintf", "memmove"}, func(ending string) bool {
		return strings.HasSuffix(strings.TrimSuffix(callee, "_chk"), ending)
	})
}

func (a *Analysis) byFunc(kind graph.ValueKind) graph.Index {
	return graph.NewIndex(len(a.program.Funcs), func(add func(key, item int32)) {
		for id := range a.Values {
			if value := &a.Values[id]; value.Kind == kind {
				add(a.program.Blocks[value.Block].Func, int32(id))
			}
		}
	})
}

func (a *Analysis) operand(value int32, position int) int32 {
	return a.OperandsOf(value)[position].Value
}

// Callees returns the functions that a block's call is thought to enter.
func (a *Analysis) Callees(block int32) []int32 {
	if name := a.program.Blocks[block].Callee; name != graph.None {
		return a.program.Names[name].Funcs
	}
	return a.callees[block]
}

// FuncArguments returns the functions whose addresses a block's call may be given.
func (a *Analysis) FuncArguments(block int32) []int32 {
	call := a.ending[block]
	if call == graph.None {
		return nil
	}
	var funcs []int32
	for _, argument := range a.OperandsOf(call)[1:] {
		for _, object := range a.pointsTo[argument.Value] {
			funcs = append(funcs, a.funcsAt(object)...)
		}
	}
	return funcs
}

// funcsAt returns the copies of the function that an object stands for, if it is one.
func (a *Analysis) funcsAt(object int32) []int32 {
	if int(object) < len(a.program.Names) {
		return a.program.Names[object].Funcs
	}
	return nil
}
