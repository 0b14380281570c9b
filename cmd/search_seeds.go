package cmd

import (
	"errors"
	"fmt"

	"github.com/colorgo/colorgo/internal/campaign/seeds"
	"github.com/colorgo/colorgo/internal/executor"
)

// longestSeed is the length past which an input from outside is left out.
func (f *searchFlags) longestSeed() int {
	if f.given("max-length") {
		return f.options.MaxLength
	}
	return executor.MaxInputSize
}

func (f *searchFlags) readSeeds() error {
	f.seedSet = seeds.NewSet(f.longestSeed())
	f.seedSet.Format = f.run.Format()
	for _, path := range f.seeds {
		if err := f.seedSet.AddPath(path); errors.Is(err, seeds.ErrTooLong) {
			return fmt.Errorf("--seeds %s: it is longer than %d bytes, %s", path, f.longestSeed(), f.lengthLimitName())
		} else if err != nil {
			return fmt.Errorf("--seeds %s: %w", path, err)
		}
	}
	f.options.Seeds = f.seedSet.Inputs()
	return nil
}

func (f *searchFlags) lengthLimitName() string {
	if f.given("max-length") {
		return "which --max-length allows"
	}
	return "the most that colorgo takes"
}
