package smtlib

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/expr"
)

// catchUp expands the postponed assertions, as far as the next check's time goes.
func (s *session) catchUp() overrun {
	for s.expanded < len(s.postponed) {
		var condition expr.Node
		if met := s.within(s.clock.deadline(), func() { condition = s.force(s.postponed[s.expanded]).node }); met != "" {
			return met
		}
		record(s.environment, &s.assertions, condition)
		s.expanded++
		s.undo = append(s.undo, func() { s.expanded-- })
	}
	return ""
}

func (s *session) checkSat(assumptions []*sexp) {
	s.model = nil
	s.overrun = s.catchUp()
	defer s.rollBack(s.mark())
	var conditions []expr.Node
	var others map[scalar]expr.Node
	if s.overrun == "" {
		s.overrun = s.within(s.clock.deadline(), func() {
			conditions = slices.Clone(s.assertions)
			for _, term := range assumptions {
				conditions = append(conditions, s.condition(term))
			}
			s.addCongruence()
			others = s.instantiate()
		})
	}
	defer s.clock.restart()
	result, err := Result{Reason: string(s.overrun)}, error(nil)
	if s.overrun == "" {
		result, err = s.decide(slices.Concat(s.arrays.lemmas, conditions))
	}
	s.reason = result.Reason
	switch {
	case err != nil:
		s.broken = err
	case result.Unsat:
		s.respond("unsat")
	case result.Model == nil:
		s.respond("unknown")
	case len(s.dropped) > 0:
		s.reason = fmt.Sprintf("the assertion on line %d could not be read", s.dropped[0].line)
		s.respond("unknown")
	default:
		s.model = newModel(s.environment, result.Model, s.declared, others)
		s.respond("sat")
	}
}

func (s *session) decide(conditions []expr.Node) (Result, error) {
	ctx := context.Background()
	if deadline := s.clock.deadline(); !deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	return s.check(ctx, s.pool, conditions)
}

// readModel does work that needs the model. It has a time of its own, apart from the next check's.
func (s *session) readModel(c *sexp, work func()) {
	if s.model == nil {
		c.fail("there is no model: %s must follow a check that answered sat", c.head())
	}
	own := newClock(s.clock.timeout)
	defer s.clock.skip(own.started)
	defer s.rollBack(s.mark())
	if met := s.within(own.deadline(), work); met != "" {
		s.model.eval = expr.Evaluator{}
		c.fail("%s ran %v", c.head(), met)
	}
}

func (s *session) getModel(c *sexp) {
	var out strings.Builder
	s.readModel(c, func() {
		for _, d := range s.declared {
			if d.function != nil {
				fmt.Fprintf(&out, "  (define-fun %v %s)\n", d.name, s.model.formatFunction(d.function))
			} else {
				fmt.Fprintf(&out, "  (define-fun %v () %v %s)\n", d.name, d.value.sort, s.model.format(d.value))
			}
		}
	})
	s.respond("(\n%s)", out.String())
}

func (s *session) getValue(c *sexp) {
	var pairs []string
	s.readModel(c, func() {
		for _, term := range c.arguments(1)[0].list() {
			pairs = append(pairs, fmt.Sprintf("(%v %s)", term, s.model.format(s.term(term))))
		}
	})
	s.respond("(%s)", strings.Join(pairs, "\n "))
}
