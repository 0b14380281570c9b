package report

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

// Run says how a search ran its program, so that a saved input can be run in the same way.
type Run struct {
	// Dir is the search's working directory, from which relative paths count.
	Dir string `json:"dir"`
	// Env holds only what was added to the environment.
	Env       []string `json:"env,omitempty"`
	Libraries []string `json:"libraries,omitempty"`

	InputPath       string `json:"input_path,omitempty"`
	Extension       string `json:"extension,omitempty"`
	InputAsArgument bool   `json:"input_as_argument,omitempty"`
	Scratch         bool   `json:"scratch,omitempty"`
	ForkEachRun     bool   `json:"fork_each_run,omitempty"`
	// The limits are zero where they were left to their defaults.
	TimeLimitSeconds float64 `json:"time_limit_seconds,omitempty"`
	MemoryLimit      int64   `json:"memory_limit,omitempty"`
}

// NewRun describes a search that started in dir.
func NewRun(c *executor.Config, dir string, libraries []string) Run {
	return Run{
		Dir: dir, Env: c.Env, Libraries: libraries,
		InputPath: c.InputPath, Extension: c.Extension, InputAsArgument: c.InputAsArgument,
		Scratch: c.Scratch, ForkEachRun: c.ForkEachRun,
		TimeLimitSeconds: c.TimeLimit.Seconds(), MemoryLimit: c.MemoryLimit,
	}
}

// Config gives the options back, without the program and its arguments.
func (r *Run) Config() executor.Config {
	return executor.Config{
		Dir: r.Dir, Env: r.Env,
		InputPath: r.InputPath, Extension: r.Extension, InputAsArgument: r.InputAsArgument,
		Scratch: r.Scratch, ForkEachRun: r.ForkEachRun,
		TimeLimit: time.Duration(r.TimeLimitSeconds * float64(time.Second)), MemoryLimit: r.MemoryLimit,
	}
}
