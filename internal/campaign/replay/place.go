package replay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
)

// locator finds a search's places in a later build.
type locator struct {
	*target.Finder
	sources report.Sources
}

// find returns the number that a target's line has now, and its probes.
func (l *locator) find(detail *report.Detail) (line int32, probes []int32, err error) {
	if detail == nil || detail.Place.File == "" {
		return 0, nil, errors.New("the folder does not record it")
	}
	old := detail.Place
	files, err := l.file(old.File)
	if err != nil {
		return 0, nil, err
	}
	line = old.Line // without the source, that is all there is to go by
	if path := l.Files[files[0]]; len(detail.Around) == 2*report.AroundLines+1 && l.sources.Lines(path) != nil {
		line = l.bestMatch(files, detail)
	}
	if probes = l.Probes(files, line); !l.inFunction(probes, old.Function) {
		return 0, nil, fmt.Errorf("%s is no longer in %s", old.Place(), old.Function)
	}
	return line, probes, nil
}

// file finds a source file by the longest tail of its old path, since the new build may be in another folder.
func (l *locator) file(path string) ([]int32, error) {
	for {
		files, err := l.File(path)
		_, tail, hasTail := strings.Cut(path, "/")
		if !errors.Is(err, target.ErrNoFile) || !hasTail {
			return files, err
		}
		path = tail
	}
}

func (l *locator) inFunction(probes []int32, name string) bool {
	return slices.ContainsFunc(probes, func(probe int32) bool {
		return report.FunctionName(l.FuncOf(l.BlockOfProbe(probe)).Name) == name
	})
}

// bestMatch returns the line of the target's function that is most like the old one, and the nearest among equals, or zero.
func (l *locator) bestMatch(files []int32, detail *report.Detail) int32 {
	best, bestScore := int32(0), 0
	shift := func(line int32) int32 { return max(line-detail.Place.Line, detail.Place.Line-line) }
	for _, line := range l.CodeLines(files) {
		score := likeness(detail.Around, l.sources.Around(l.Files[files[0]], line))
		better := score > bestScore || score == bestScore && score > 0 && shift(line) < shift(best)
		if better && l.inFunction(l.Probes(files, line), detail.Place.Function) {
			best, bestScore = line, score
		}
	}
	return best
}

// likeness compares two lines with their neighbours. It is zero unless the lines are the same, or else all of their neighbours are.
func likeness(old, now []string) int {
	same := 0
	for i := range old {
		if old[i] == now[i] {
			same++
		}
	}
	if old[report.AroundLines] != now[report.AroundLines] && same < len(old)-1 {
		return 0
	}
	return same
}
