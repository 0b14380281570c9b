package webpage

import (
	"maps"
	"slices"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/report"
)

const (
	rowBytes = 16
	// openingRows are always shown.
	openingRows = 6
	mostRows    = 96
)

// inputView is as much of an input as is worth showing. Its offsets are those of the flat form.
type inputView struct {
	Length int `json:"length"`
	// Rows show a plain input, and Parts one of several parts.
	Rows  []row      `json:"rows,omitzero"`
	Parts []partView `json:"parts,omitzero"`
	// Tested lists the bytes that a blocking condition reads.
	Tested []int `json:"tested"`
}

// partView is a part that is present.
type partView struct {
	Name   string `json:"name"`
	Start  int    `json:"start"`
	Length int    `json:"length"`
	Rows   []row  `json:"rows"`
}

type row struct {
	// Offset counts from the part's start.
	Offset int    `json:"offset"`
	Bytes  []byte `json:"bytes"`
}

func newInputView(layout input.Layout, flat []byte, detail *report.Detail, blocked *report.Blocked) *inputView {
	view, ranges := &inputView{Parts: []partView{}, Tested: []int{}}, layout.AppendRanges(nil, flat)
	for i, value := range layout.Split(flat) {
		part := layout.Part(i)
		shown := partView{Start: ranges[i].Start + part.ContentStart(), Length: len(value.Content)}
		if len(layout) > 0 {
			shown.Name = part.Label()
		}
		if blocked != nil && blocked.Part == shown.Name {
			for _, offset := range blocked.Offsets {
				if int(offset) < shown.Length {
					view.Tested = append(view.Tested, shown.Start+int(offset))
				}
			}
		}
		if !value.Absent {
			shown.Rows = rowsOf(value.Content, shown.Start, detail, view.Tested)
			view.Parts, view.Length = append(view.Parts, shown), view.Length+shown.Length
		}
	}
	if len(layout) == 0 {
		view.Rows, view.Parts = view.Parts[0].Rows, nil
	}
	return view
}

// rowsOf keeps a part's start, the rows of a blocking condition's offsets, and the ends of each edit.
func rowsOf(content []byte, start int, detail *report.Detail, tested []int) []row {
	shown := map[int]bool{}
	show := func(offset int) {
		if offset -= start; offset >= 0 && offset < len(content) && len(shown) < mostRows {
			shown[offset/rowBytes*rowBytes] = true
		}
	}
	for i := range openingRows {
		show(start + i*rowBytes)
	}
	for _, offset := range tested {
		show(offset)
	}
	if detail != nil {
		for _, edit := range detail.Edits {
			show(edit.Offset)
			show(edit.Offset + edit.Length - 1)
		}
	}
	rows := []row{}
	for _, offset := range slices.Sorted(maps.Keys(shown)) {
		rows = append(rows, row{Offset: offset, Bytes: slices.Clone(content[offset:min(offset+rowBytes, len(content))])})
	}
	return rows
}
