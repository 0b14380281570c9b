package campaign

import (
	"os"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

// OpenedLibraries returns the instrumented libraries that a program opens when it runs some inputs, and that its graph lacks.
func OpenedLibraries(config executor.Config, inputs [][]byte) ([]string, error) {
	const patience = 2 * time.Second
	e, err := executor.Start(config)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	if len(inputs) == 0 {
		inputs = [][]byte{nil}
	}
	started := time.Now()
	for i := 0; i < len(inputs) && time.Since(started) < patience; i++ {
		if _, err := e.Run(inputs[i], executor.Lean); err != nil {
			return nil, err
		}
	}
	// The program can write over the list, or remove a library that it has unpacked.
	opened := slices.DeleteFunc(e.UnknownLibraries(), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
	slices.Sort(opened)
	return slices.Compact(opened), nil
}
