package cmd

import (
	"errors"
	"fmt"

	"github.com/colorgo/colorgo/internal/campaign/seeds"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search"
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

// startingInputs returns the seeds, then what the folder and the campaign hold, and the length that inputs may grow to.
func (f *searchFlags) startingInputs(k *keeper) (inputs [][]byte, maxLength int) {
	set := f.seedSet
	set.Add("a saved input", k.Start.Inputs...)
	if k.campaign != nil {
		set.Add("an input of "+f.sync, k.campaign.Import(importBudget)...)
	}
	for _, notice := range set.Notices() {
		f.display.note("seeds: %s", notice)
	}
	inputs, maxLength = set.Inputs(), f.options.MaxLength
	if len(inputs) == 0 && len(f.seeds) > 0 {
		f.display.note("seeds: there are none to use, so the search starts from an empty input")
	}
	for _, input := range inputs {
		if len(input) > maxLength { // only if --max-length was not given
			maxLength = min(len(input)+search.DefaultMaxLength, executor.MaxInputSize)
		}
	}
	return inputs, maxLength
}
