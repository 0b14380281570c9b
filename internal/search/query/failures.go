package query

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/colorgo/colorgo/solvers"
)

const (
	// mostFailureKinds bounds the messages that are kept, since each may quote another goal.
	mostFailureKinds = 5
	// hopelessFailures is how many queries a solver may fail on, with none answered, before the search ends.
	hopelessFailures = 20
)

// Failures tells of the times that a back end broke, gave a wrong model or was contradicted.
type Failures struct {
	Count int64
	// Messages holds the first few that differ.
	Messages []string
}

// FailureLog collects the solver failures of all jobs. The zero value is empty.
type FailureLog struct {
	answered atomic.Bool // some query has been answered

	mutex sync.Mutex
	Failures
	lost    int              // queries that got no answer for it
	byBlock map[int32]string // the last failure that cost a query about each block
}

// add records a failure that another back end made up for.
func (l *FailureLog) add(err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.Count++
	if message := oneLine(err); len(l.Messages) < mostFailureKinds && !slices.Contains(l.Messages, message) {
		l.Messages = append(l.Messages, message)
	}
}

// addLost records a failure that cost a query about block.
func (l *FailureLog) addLost(err error, block int32) {
	l.add(err)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.lost++; l.byBlock == nil {
		l.byBlock = map[int32]string{}
	}
	l.byBlock[block] = oneLine(err)
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }

// At returns the last failure that cost a query about block, or "".
func (l *FailureLog) At(block int32) string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.byBlock[block]
}

// Broken returns an error if the solver has answered no query, and failed on no fewer than least.
func (l *FailureLog) Broken(least int) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.answered.Load() || l.lost < least {
		return nil
	}
	return fmt.Errorf("the solver has answered no query, so mend it or choose another --solver: %s", l.Messages[0])
}

// Summary returns the failures so far.
func (l *FailureLog) Summary() Failures {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return Failures{l.Count, slices.Clone(l.Messages)}
}

// loggedSolver tells a log what the errors of Solve do not.
type loggedSolver struct {
	solvers.Solver
	log *FailureLog
}

func (s loggedSolver) Solve(ctx context.Context, q solvers.Query) (solvers.Answer, error) {
	answer, err := s.Solver.Solve(ctx, q)
	for _, failure := range answer.Failures {
		s.log.add(failure)
	}
	if answer.Status != solvers.Unknown && !s.log.answered.Load() {
		s.log.answered.Store(true)
	}
	return answer, err
}

// Close only logs a failure, which has cost no query.
func (s loggedSolver) Close() error {
	if err := solvers.Close(s.Solver); err != nil {
		s.log.add(err)
	}
	return nil
}
