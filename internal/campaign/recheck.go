package campaign

import (
	"context"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/verdict"
	"github.com/colorgo/colorgo/internal/target"
)

// recheck replays the inputs of the verdicts that a resumed search takes over.
func (c *Campaign) recheck(ctx context.Context, s *store, config executor.Config) error {
	var exec *executor.Executor
	var judge *verdict.Judge
	withdrawn, err := s.Recheck(func(t *target.Target, path string) (holds bool, err error) {
		if ctx.Err() != nil {
			return false, executor.ErrInterrupted
		}
		if exec == nil {
			if exec, err = executor.Start(config); err != nil {
				return false, err
			}
			judge = verdict.New(config.Graph, exec)
		}
		doubt, err := judge.Examine(path).Doubt(t)
		return doubt == "", err
	})
	if exec != nil {
		exec.Close()
	}
	if withdrawn > 0 {
		c.Note("%s withdrawn: the saved input does not get there in this environment",
			report.Count(int64(withdrawn), "verdict is", "verdicts are"))
	}
	return err
}
