package sarif

import (
	"errors"
	"fmt"
	"slices"

	"github.com/colorgo/colorgo/internal/target"
)

// mostHints keeps the end of a long flow, which is nearest to the finding.
const mostHints = 16

// Target returns a finding's line, with its flow as hints.
func (f *Finding) Target(finder *target.Finder) (target.Target, error) {
	if f.Place.File == "" {
		return target.Target{}, errors.New("the finding names no line")
	}
	line, err := f.Place.find(finder)
	if err != nil {
		return target.Target{}, err
	}
	seen := map[Place]bool{f.Place: true}
	for _, place := range slices.Backward(f.Flow) {
		if seen[place] || len(line.Hints) == mostHints {
			continue
		}
		seen[place] = true
		if hint, err := place.find(finder); err == nil {
			line.Hints = append(line.Hints, *hint.Place())
		}
	}
	return line, nil
}

func (p Place) find(finder *target.Finder) (target.Target, error) {
	files, _ := finder.Closest(p.File)
	switch {
	case len(files) == 0:
		return target.Target{}, fmt.Errorf("%s: %w", p.File, target.ErrNoFile)
	case !finder.OneFile(files):
		return target.Target{}, fmt.Errorf("%s could be any of %d files of the program", p.File, len(files))
	}
	return finder.Line(fmt.Sprintf("%s:%d", finder.ShortName(files[0]), p.Line))
}
