package solvers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/colorgo/colorgo/expr"
)

// firstQueryGrace is how long a loser may go on with a race's first query. Without it, a back end
// that is slow to start would always be stopped before it could answer or fail.
const firstQueryGrace = 250 * time.Millisecond

// withFailures makes the errors of back ends the query's own if it is undecided.
func withFailures(a Answer, failures []error) (Answer, error) {
	if a.Status == Unknown {
		return a, errors.Join(failures...)
	}
	a.Failures = append(a.Failures, failures...)
	return a, nil
}

// race asks several solvers at once and takes the first decision.
type race struct {
	spec    string
	solvers []Solver
	// turns has a token for each solver. A loser keeps its token until it has stopped,
	// so the next query waits only where it must.
	turns   []chan struct{}
	running sync.WaitGroup
	asked   bool

	mutex sync.Mutex
	late  []error // of losers, for the next answer to carry
}

type raceResult struct {
	answer Answer
	err    error
}

func newRace(specs string) (Solver, error) {
	solvers, err := newSeveral(specs)
	r := &race{spec: "race:" + specs, solvers: solvers}
	for range solvers {
		r.turns = append(r.turns, make(chan struct{}, 1))
	}
	return r, err
}

func (r *race) Close() error {
	r.running.Wait()
	return errors.Join(append(r.takeLate(), closeAll(r.solvers))...)
}

func (r *race) takeLate() (late []error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	late, r.late = r.late, nil
	return late
}

func (r *race) Solve(ctx context.Context, q Query) (Answer, error) {
	racing, stop := context.WithCancel(context.WithoutCancel(ctx))
	results := r.start(racing, q)
	var best Answer
	var failures []error
	carried, waiting := r.takeLate(), len(r.solvers)
	for waiting > 0 && best.Status == Unknown && ctx.Err() == nil {
		select {
		case <-ctx.Done():
			best.Reason = TimeOut
		case next := <-results:
			waiting--
			if carried = append(carried, next.answer.Failures...); next.err != nil {
				failures = append(failures, next.err)
			} else if next.answer.Status != Unknown {
				best = next.answer
			} else if best.Reason != TimeOut {
				best.Work, best.Reason = max(best.Work, next.answer.Work), next.answer.Reason
			}
		}
	}
	if r.asked || best.Status == Unknown {
		stop()
	} else {
		time.AfterFunc(firstQueryGrace, stop)
	}
	r.asked, best.Failures = true, carried
	r.running.Go(func() { r.awaitLosers(results, waiting, best) })
	return withFailures(best, failures)
}

// start returns a channel that gets one result from each solver.
func (r *race) start(ctx context.Context, q Query) <-chan raceResult {
	results := make(chan raceResult, len(r.solvers))
	for i, s := range r.solvers {
		private := isolate(q)
		r.running.Go(func() {
			select {
			case r.turns[i] <- struct{}{}:
				a, err := s.Solve(ctx, private)
				<-r.turns[i]
				results <- raceResult{a, err}
			case <-ctx.Done():
				results <- raceResult{}
			}
		})
	}
	return results
}

func (r *race) awaitLosers(results <-chan raceResult, count int, winner Answer) {
	for range count {
		loser := <-results
		if contradicts(winner, loser.answer) {
			loser.err = &Error{r.spec, disagreement(winner, loser.answer)}
		}
		r.mutex.Lock()
		if r.late = append(r.late, loser.answer.Failures...); loser.err != nil {
			r.late = append(r.late, loser.err)
		}
		r.mutex.Unlock()
	}
}

// isolate copies a query, so that a loser can go on reading it after the caller has moved on.
func isolate(q Query) Query {
	pool := expr.NewPool()
	nodes := pool.Import(q.Pool, q.Conditions()...)
	return Query{pool, nodes[:len(q.Path)], nodes[len(q.Path)], q.Current.Clone(), q.Budget}
}

// ErrDisagreement means that one solver answered Sat and another Unsat.
var ErrDisagreement = errors.New("solvers disagree")

func contradicts(a, b Answer) bool {
	return a.Status != Unknown && b.Status != Unknown && a.Status != b.Status
}

func disagreement(a, b Answer) error {
	return fmt.Errorf("%w: %s says %v and %s says %v", ErrDisagreement, a.Layer, a.Status, b.Layer, b.Status)
}

// crossCheck asks several solvers in turn, and gives the first one's decision if none contradicts it.
type crossCheck struct{ solvers []Solver }

func newCrossCheck(specs string) (Solver, error) {
	solvers, err := newSeveral(specs)
	return &crossCheck{solvers}, err
}

func (c *crossCheck) Close() error { return closeAll(c.solvers) }

func (c *crossCheck) Solve(ctx context.Context, q Query) (first Answer, err error) {
	var carried []error
	for _, s := range c.solvers {
		a, err := s.Solve(ctx, q)
		switch carried = append(carried, a.Failures...); {
		case err != nil:
			return Answer{Failures: carried}, err
		case contradicts(first, a):
			return Answer{Failures: carried}, fmt.Errorf("%w, with the goal %s", disagreement(first, a), q.Pool.Format(q.Goal, nil))
		case a.Status != Unknown && first.Status == Unknown, first.Status == Unknown && first.Reason != TimeOut:
			first = a
		}
	}
	first.Failures = carried
	return first, nil
}
