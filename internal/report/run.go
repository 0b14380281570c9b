package report

import "github.com/colorgo/colorgo/internal/input"

// Run says how a search ran its program, so that a saved input can be run in the same way.
type Run struct {
	// Dir is the search's working directory, from which relative paths count.
	Dir string `json:"dir"`
	// Env holds only what was added to the environment.
	Env       []string `json:"env,omitempty"`
	Libraries []string `json:"libraries,omitempty"`

	// Parts lists what the input has beside its main part. With any, each saved input is a folder.
	Parts input.Layout `json:"parts,omitempty"`

	InputPath       string `json:"input_path,omitempty"`
	Extension       string `json:"extension,omitempty"`
	InputAsArgument bool   `json:"input_as_argument,omitempty"`
	Scratch         bool   `json:"scratch,omitempty"`
	ForkEachRun     bool   `json:"fork_each_run,omitempty"`
	// The limits are zero where they were left to their defaults.
	TimeLimitSeconds float64 `json:"time_limit_seconds,omitempty"`
	MemoryLimit      int64   `json:"memory_limit,omitempty"`
}

// Format says how the search's inputs are saved.
func (r *Run) Format() input.Format { return input.Format{Layout: r.Parts, Extension: r.Extension} }
