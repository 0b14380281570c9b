package convert

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
)

// NewRun describes a search that started in dir.
func NewRun(c *executor.Config, dir string, libraries []string) report.Run {
	return report.Run{
		Dir: dir, Env: c.Env, Libraries: libraries,
		InputPath: c.InputPath, Extension: c.Extension, InputAsArgument: c.InputAsArgument, Parts: c.Parts,
		Scratch: c.Scratch, ForkEachRun: c.ForkEachRun,
		TimeLimitSeconds: c.TimeLimit.Seconds(), MemoryLimit: c.MemoryLimit,
	}
}

// RunConfig gives the options back, without the program and its arguments.
func RunConfig(r *report.Run) executor.Config {
	return executor.Config{
		Dir: r.Dir, Env: r.Env,
		InputPath: r.InputPath, Extension: r.Extension, InputAsArgument: r.InputAsArgument, Parts: r.Parts,
		Scratch: r.Scratch, ForkEachRun: r.ForkEachRun,
		TimeLimit: time.Duration(r.TimeLimitSeconds * float64(time.Second)), MemoryLimit: r.MemoryLimit,
	}
}
