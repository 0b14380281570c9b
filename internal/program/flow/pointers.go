package flow

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// maxPointees bounds a points-to set. Larger sets say little, and make the analysis cubic.
// Functions are exempt, since a table of handlers is what the analysis is for.
const maxPointees = 24

// maxOverriders bounds the callees of a virtual call, which in a large program may be those of thousands of unrelated classes.
const maxOverriders = 256

// objects numbers what pointers point to: the program's symbols, then its struct
// fields (one object for a field of all structs of a type), then stack slots and
// the results of outside calls such as malloc.
type objects struct {
	firstField, firstSite int32
	sites                 int32
}

func (o *objects) count() int { return int(o.firstSite + o.sites) }

// pointerSolver runs Andersen's inclusion analysis. Its nodes are the values,
// followed by the contents of each object.
type pointerSolver struct {
	*Analysis
	copies  [][]int32   // node -> nodes that include it
	users   graph.Index // value -> the loads, stores and calls through it
	pending [][]int32   // node -> objects not yet passed on
	queue   []int32
}

func (a *Analysis) solvePointers() {
	a.objects.firstField = int32(len(a.program.Names))
	a.objects.firstSite = a.objects.firstField + int32(len(a.Fields))
	for id := range a.Values {
		if a.isSite(int32(id)) {
			a.objects.sites++
		}
	}
	nodes := len(a.Values) + a.objects.count()
	a.pointsTo = make([][]int32, nodes)
	s := pointerSolver{Analysis: a, copies: make([][]int32, nodes), pending: make([][]int32, nodes)}
	s.users = graph.NewIndex(len(a.Values), s.eachDereference)
	s.seed()
	for next := 0; next < len(s.queue); next++ {
		s.propagate(s.queue[next])
	}
}

func (a *Analysis) isSite(id int32) bool {
	value := &a.Values[id]
	if value.Kind == graph.Call && value.Pointer {
		name := a.program.Blocks[value.Block].Callee
		return name != graph.None && len(a.program.Names[name].Funcs) == 0
	}
	return value.Kind == graph.AddressOfLocal
}

func (s *pointerSolver) contents(object int32) int32 { return int32(len(s.Values)) + object }

func (s *pointerSolver) eachDereference(add func(pointer, user int32)) {
	for i := range s.Values {
		id, value := int32(i), &s.Values[i]
		switch {
		case value.Kind == graph.Load && value.Pointer,
			value.Kind == graph.Store && s.Values[s.operand(id, 1)].Pointer,
			value.Kind == graph.Call && s.program.Blocks[value.Block].Callee == graph.None:
			add(s.operand(id, 0), id)
		case value.Kind == graph.Transfer:
			add(s.operand(id, 0), id)
			add(s.operand(id, 1), id)
		}
	}
}

func (s *pointerSolver) seed() {
	site := s.objects.firstSite
	for i := range s.Values {
		id, value := int32(i), &s.Values[i]
		switch {
		case s.isSite(id):
			s.add(id, site)
			site++
		case value.Kind == graph.AddressOfSymbol:
			s.add(id, int32(value.Detail))
		case value.Kind == graph.AddressOfField:
			s.add(id, s.objects.firstField+int32(value.Detail))
		case value.Kind == graph.Call:
			for _, fn := range s.Callees(value.Block) {
				s.bind(id, fn)
			}
		case value.Pointer && (value.Kind == graph.Copy || value.Kind == graph.Merge):
			for _, operand := range s.OperandsOf(id) {
				s.include(id, operand.Value)
			}
		}
	}
}

// bind passes a call's arguments to a function, and its results back.
func (s *pointerSolver) bind(call, fn int32) {
	arguments := s.OperandsOf(call)[1:]
	for _, param := range s.params.At(fn) {
		if value := &s.Values[param]; value.Pointer && value.Detail < int64(len(arguments)) {
			s.include(param, arguments[value.Detail].Value)
		}
	}
	if s.Values[call].Pointer {
		for _, result := range s.returns.At(fn) {
			s.include(call, s.operand(result, 0))
		}
	}
}

func (s *pointerSolver) include(to, from int32) {
	s.copies[from] = append(s.copies[from], to)
	if to != from {
		for _, object := range s.pointsTo[from] {
			s.add(to, object)
		}
	}
}

func (s *pointerSolver) add(node, object int32) {
	set := s.pointsTo[node]
	if len(set) >= maxPointees && len(s.funcsAt(object)) == 0 {
		return
	}
	position, present := slices.BinarySearch(set, object)
	if present {
		return
	}
	s.pointsTo[node] = slices.Insert(set, position, object)
	if len(s.pending[node]) == 0 {
		s.queue = append(s.queue, node)
	}
	s.pending[node] = append(s.pending[node], object)
}

func (s *pointerSolver) propagate(node int32) {
	fresh := s.pending[node]
	s.pending[node] = nil
	for _, object := range fresh {
		for _, to := range s.copies[node] {
			s.add(to, object)
		}
		if int(node) < len(s.Values) {
			for _, user := range s.users.At(node) {
				s.dereference(user, node, object)
			}
		}
	}
}

// dereference applies user, now that its operand pointer may point to object.
func (s *pointerSolver) dereference(user, pointer, object int32) {
	switch value := &s.Values[user]; value.Kind {
	case graph.Load:
		s.include(user, s.contents(object))
	case graph.Store:
		s.include(s.contents(object), s.operand(user, 1))
	case graph.Transfer: // its own node stands for the bytes in transit
		if pointer == s.operand(user, 0) {
			s.include(s.contents(object), user)
		} else {
			s.include(user, s.contents(object))
		}
	case graph.Call:
		if isVirtual := s.Values[pointer].Block == graph.None; isVirtual && len(s.callees[value.Block]) >= maxOverriders {
			return
		}
		for _, fn := range s.funcsAt(object) {
			if s.program.Funcs[fn].Signature == s.program.Blocks[value.Block].Signature {
				s.callees[value.Block] = append(s.callees[value.Block], fn)
				s.bind(user, fn)
			}
		}
	}
}
