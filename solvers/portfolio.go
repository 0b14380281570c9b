package solvers

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/colorgo/colorgo/expr"
)

// race asks several solvers at once and takes the first decision.
type race struct {
	solvers []Solver
	// turns has a token for each solver. A loser keeps its token until it has stopped,
	// so the next query waits only where it must.
	turns   []chan struct{}
	running sync.WaitGroup
}

func newRace(specs string) (Solver, error) {
	solvers, err := newSeveral(specs)
	r := &race{solvers: solvers}
	for range solvers {
		r.turns = append(r.turns, make(chan struct{}, 1))
	}
	return r, err
}

func (r *race) Close() error {
	r.running.Wait()
	return closeAll(r.solvers)
}

func (r *race) Solve(ctx context.Context, q Query) (Answer, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		answer Answer
		err    error
	}
	results := make(chan result, len(r.solvers))
	for i, s := range r.solvers {
		private := isolate(q)
		r.running.Go(func() {
			select {
			case r.turns[i] <- struct{}{}:
				a, err := s.Solve(ctx, private)
				<-r.turns[i]
				results <- result{a, err}
			case <-ctx.Done():
				results <- result{}
			}
		})
	}
	var undecided Answer
	var failures error
	for range r.solvers {
		next := <-results
		if next.answer.Status != Unknown {
			return next.answer, nil
		}
		undecided.Work, failures = max(undecided.Work, next.answer.Work), errors.Join(failures, next.err)
	}
	return undecided, failures
}

// isolate copies a query, so that a loser can go on reading it after the caller has moved on.
func isolate(q Query) Query {
	pool := expr.NewPool()
	nodes := pool.Import(q.Pool, q.Conditions()...)
	return Query{pool, nodes[:len(q.Path)], nodes[len(q.Path)], q.Current.Clone(), q.Budget}
}

// ErrDisagreement means that one solver answered Sat and another Unsat.
var ErrDisagreement = errors.New("solvers disagree")

// crossCheck asks several solvers in turn, and gives the first one's decision if none contradicts it.
type crossCheck struct{ solvers []Solver }

func newCrossCheck(specs string) (Solver, error) {
	solvers, err := newSeveral(specs)
	return &crossCheck{solvers}, err
}

func (c *crossCheck) Close() error { return closeAll(c.solvers) }

func (c *crossCheck) Solve(ctx context.Context, q Query) (first Answer, err error) {
	for _, s := range c.solvers {
		a, err := s.Solve(ctx, q)
		switch {
		case err != nil:
			return Answer{}, err
		case first.Status == Unknown:
			first = a
		case a.Status != Unknown && a.Status != first.Status:
			return Answer{}, fmt.Errorf("%w: %s says %v and %s says %v, with the goal %s",
				ErrDisagreement, first.Layer, first.Status, a.Layer, a.Status, q.Pool.Format(q.Goal, nil))
		}
	}
	return first, nil
}
