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
	line, err := f.run.find(f.Place, finder)
	if err != nil {
		return target.Target{}, err
	}
	seen := map[Place]bool{f.Place: true}
	for _, place := range slices.Backward(f.Flow) {
		if seen[place] || len(line.Hints) == mostHints {
			continue
		}
		seen[place] = true
		if hint, err := f.run.find(place, finder); err == nil {
			line.Hints = append(line.Hints, *hint.Place())
		}
	}
	return line, nil
}

// located is a file's name in the program, or why it has none.
type located struct {
	name string
	err  error
}

func (r *run) find(p Place, finder *target.Finder) (target.Target, error) {
	file, known := r.located[p.File]
	if !known {
		var files []int32
		if files, file.err = finder.Locate(r.files[p.File]); file.err == nil {
			file.name = finder.ShortName(files[0])
		}
		r.located[p.File] = file
	}
	if file.err != nil {
		return target.Target{}, file.err
	}
	return finder.Line(fmt.Sprintf("%s:%d", file.name, p.Line))
}
