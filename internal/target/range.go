package target

import (
	"fmt"
	"regexp"
	"strconv"
)

var lineRange = regexp.MustCompile(`^(.+):(\d{1,9})-(\d{1,9})$`)

// Range returns a target for each line of "FILE:FIRST-LAST" that has code, or the one for "FILE:LINE".
func (f *Finder) Range(place string) (targets []Target, err error) {
	match := lineRange.FindStringSubmatch(place)
	if match == nil {
		line, err := f.Line(place)
		return []Target{line}, err
	}
	first, _ := strconv.Atoi(match[2]) // nine digits fit
	last, _ := strconv.Atoi(match[3])
	if first > last {
		return nil, fmt.Errorf("%s: the range ends before it begins", place)
	}
	files, err := f.File(match[1])
	if err != nil {
		return nil, err
	}
	for _, line := range f.CodeLines(files) {
		if first <= int(line) && int(line) <= last && f.Untraced(files, line) == nil {
			targets = append(targets, Target{Name: fmt.Sprintf("%s:%d", match[1], line), Steps: []Step{{Probes: f.Probes(files, line)}}})
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s has %w%s", place, ErrNoCode, f.nearestLines(files, match[1], int32(first)))
	}
	return targets, nil
}
