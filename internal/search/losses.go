package search

import (
	"cmp"
	"slices"

	"github.com/colorgo/colorgo/internal/trace"
)

// Loss counts the times that traced runs lost hold of the input at one block, for one cause.
type Loss struct {
	Block int32
	Cause trace.Cause
	Count int64
}

// InCall reports whether the block's call is where it happened.
func (l *Loss) InCall() bool { return l.Cause == trace.OutsideCall }

type lossSite struct {
	block int32
	cause trace.Cause
}

func (w *worker) countLosses(t *trace.Trace) {
	for i := range t.Events {
		if event := &t.Events[i]; event.Kind == trace.Loss {
			w.losses[lossSite{block: t.Path[event.Step], cause: event.Cause}]++
		}
	}
}

func (s *Search) addLosses(losses map[lossSite]int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for site, count := range losses {
		s.allLosses[site] += count
	}
}

// Losses returns, once Run has, where tracking was lost, the commonest first.
func (s *Search) Losses() []Loss {
	var losses []Loss
	for site, count := range s.allLosses {
		losses = append(losses, Loss{Block: site.block, Cause: site.cause, Count: count})
	}
	slices.SortFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Block, b.Block), cmp.Compare(a.Cause, b.Cause))
	})
	return losses
}
