package target

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/colorgo/colorgo/internal/textfile"
)

// Listed is one entry of a list of targets.
type Listed struct {
	// Place is "FILE:LINE".
	Place string
	// Weight is zero if none was given.
	Weight float64
}

// ParseList reads AFLGo's BBtargets.txt: a FILE:LINE or FILE,LINE on each line, and after it an optional weight.
func ParseList(data []byte) ([]Listed, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var list []Listed
	text = strings.ReplaceAll(textfile.StripColours(text), "\u00a0", " ")
	for i, row := range strings.Split(text, "\n") {
		if row = strings.TrimRight(strings.TrimSpace(comment.ReplaceAllString(row, "")), ",; \t"); row == "" {
			continue
		}
		entry, err := parseListed(fromCells(row))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		list = append(list, entry)
	}
	if len(list) == 0 {
		return nil, errors.New("it holds only comments")
	}
	return list, nil
}

var comment = regexp.MustCompile(`(^|\s)#.*`)

// fromCells rewrites a row of a spreadsheet, in which the file and the line may have a cell each.
func fromCells(row string) string {
	reader := csv.NewReader(strings.NewReader(row))
	if at := strings.IndexAny(row, "\t;"); at >= 0 {
		reader.Comma = rune(row[at])
	} else if !strings.Contains(row, `"`) {
		return row
	}
	cells, err := reader.Read()
	if err != nil {
		return row
	}
	if len(cells) > 1 && !isPlace(cells[0]) && isPlace(cells[0]+":"+cells[1]) {
		cells = append([]string{cells[0] + ":" + cells[1]}, cells[2:]...)
	}
	return strings.TrimSpace(strings.Join(cells, " "))
}

func parseListed(row string) (Listed, error) {
	var entry Listed
	if cut := strings.LastIndexAny(row, " ,;"); cut >= 0 {
		place := strings.TrimRight(row[:cut], " ,;")
		if isPlace(place) {
			var err error
			written := strings.TrimLeft(row[cut:], " ,;")
			entry.Weight, err = strconv.ParseFloat(written, 64)
			if err != nil || !(entry.Weight > 0) || math.IsInf(entry.Weight, 0) {
				return Listed{}, fmt.Errorf("the weight %.40q is not a positive number", written)
			}
			row = place
		}
	}
	file, line, err := SplitPlace(row)
	if err != nil {
		return Listed{}, err
	}
	if cut := strings.LastIndex(file, " "); cut >= 0 && isPlace(strings.TrimSpace(file[:cut])) {
		return Listed{}, fmt.Errorf("%.80q has more numbers than a line and a weight (write a fraction as 2.5)", row)
	}
	entry.Place = fmt.Sprintf("%s:%d", file, line)
	return entry, nil
}

func isPlace(text string) bool {
	_, _, err := SplitPlace(text)
	return err == nil
}

// Sequence returns the target that is met by executing lines in order, given as "a.c:1,b.c:2".
func (f *Finder) Sequence(places string) (Target, error) {
	var sequence Target
	var names []string
	for place := range strings.SplitSeq(places, ",") {
		line, err := f.Line(place)
		if err != nil {
			return Target{}, err
		}
		names, sequence.Steps = append(names, line.Name), append(sequence.Steps, line.Steps...)
	}
	// One pass over a line with several blocks must not count as two.
	for i := len(sequence.Steps) - 1; i > 0; i-- {
		if before, step := &sequence.Steps[i-1], &sequence.Steps[i]; before.Probes[0] == step.Probes[0] {
			before.Probes, step.Probes = f.firstInEachFunc(before.Probes), f.firstInEachFunc(step.Probes)
		}
	}
	sequence.Name = strings.Join(names, ",")
	return sequence, nil
}

func (f *Finder) firstInEachFunc(probes []int32) []int32 {
	return slices.CompactFunc(slices.Clone(probes), func(a, b int32) bool { return f.FuncOfProbe(a) == f.FuncOfProbe(b) })
}

// FuncOfProbe returns the function that holds a probe.
func (f *Finder) FuncOfProbe(probe int32) int32 { return f.Blocks[f.BlockOfProbe(probe)].Func }
