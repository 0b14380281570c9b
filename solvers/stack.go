package solvers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/solvers/internal/wordlevel"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

// stack is the "auto" solver: cheap layers first, and complete ones for what is left.
type stack struct {
	steps []step
	off   []string // the names of the layers that are switched off

	meter  work.Meter
	engine wordlevel.Engine
	cache  cache
	slicer slicer
	routes []route
}

// step is one try by one layer.
type step struct {
	layer string
	try   func() wordlevel.Verdict
	// costly marks a step whose answers are worth caching.
	costly bool
}

func layerNames() []string {
	return []string{"bytes", "ranges", "invert", "cuts", "cache", "enumerate", "search", "slice", "cdcl", "gini", "z3"}
}

func newAuto(switches string) (Solver, error) {
	var off []string
	for option := range strings.FieldsFuncSeq(switches, func(r rune) bool { return r == ':' }) {
		name, isSwitch := strings.CutPrefix(option, "-")
		if !isSwitch || !slices.Contains(layerNames(), name) {
			return nil, fmt.Errorf("cannot switch off %q: write auto:-LAYER for any of %s", name, strings.Join(layerNames(), ", "))
		}
		off = append(off, name)
	}
	s := newStack(off)
	s.routes = s.newRoutes()
	return s, nil
}

func newLayers(spec string) (Solver, error) {
	if spec == "" {
		return nil, errors.New("name a back end, as in layers:cvc5")
	}
	backend, err := New(spec)
	if err != nil {
		return nil, err
	}
	s := newStack(nil)
	s.routes = []route{{solver: backend}}
	return s, nil
}

// newStack orders the layers by cost. About half of a search's queries are unsatisfiable, so
// steps that refute alternate with steps that find models. The cache comes after the steps
// that cost less than looking in it.
func newStack(off []string) *stack {
	s := &stack{off: off}
	e := &s.engine
	s.steps = slices.DeleteFunc([]step{
		{"bytes", e.Bytes, false},
		{"ranges", e.Ranges, false},
		{"invert", e.Invert, false},
		{"cuts", e.Cuts, false},
		{"cache", func() wordlevel.Verdict { return s.cache.recall(e) }, false},
		{"enumerate", e.Enumerate, true},
		{"ranges", e.AllRanges, true},
		{"search", e.Search, true},
		{"enumerate", e.Exhaust, true},
	}, func(st step) bool { return !s.uses(st.layer) })
	return s
}

func (s *stack) uses(layer string) bool { return !slices.Contains(s.off, layer) }

func (s *stack) Close() (err error) {
	for _, r := range s.routes {
		err = errors.Join(err, Close(r.solver))
	}
	return err
}

func (s *stack) Solve(ctx context.Context, q Query) (Answer, error) {
	s.meter.Start(ctx, int64(q.Budget))
	s.engine.Load(q.Pool, q.Path, q.Goal, q.Current, &s.meter)
	s.cache.query = q
	for i := range s.steps {
		st := &s.steps[i]
		if verdict := st.try(); verdict != wordlevel.Unknown {
			return s.answer(st, verdict, &q), nil
		}
		if !s.meter.Spend(0) {
			return Answer{Layer: st.layer, Work: Budget(s.meter.Used())}, nil
		}
	}
	return s.solveCompletely(ctx, q)
}

func (s *stack) answer(st *step, verdict wordlevel.Verdict, q *Query) Answer {
	a := Answer{Status: Unsat, Layer: st.layer, Work: Budget(s.meter.Used())}
	if verdict == wordlevel.Sat {
		a.Status, a.Changes = Sat, s.engine.Model()
	}
	if st.costly {
		s.cache.store(q, a)
	}
	return a
}

func (s *stack) solveCompletely(ctx context.Context, q Query) (Answer, error) {
	sliced, nodes := q, s.slicer.load(&q)
	if s.uses("slice") {
		sliced.Path, nodes = s.slicer.slice(&q, &s.meter)
	}
	a, err := solveByRoutes(ctx, s.routes, sliced, arithmeticGates(q.Pool, nodes), &s.meter)
	a.Work = Budget(s.meter.Used())
	if a.Status == Sat && s.engine.Try(a.Changes) != wordlevel.Sat {
		return Answer{Layer: a.Layer, Work: a.Work, Failures: a.Failures}, fmt.Errorf("from %s, %w", a.Layer, ErrWrongModel)
	}
	s.cache.store(&q, a)
	return a, err
}
