package webpage

import (
	"maps"
	"slices"

	"github.com/colorgo/colorgo/internal/report"
)

const (
	rowBytes = 16
	// openingRows are always shown.
	openingRows = 6
	mostRows    = 96
)

// inputView is the part of an input that is worth showing.
type inputView struct {
	Length int   `json:"length"`
	Rows   []row `json:"rows"`
}

type row struct {
	Offset int    `json:"offset"`
	Bytes  []byte `json:"bytes"`
}

// newInputView keeps an input's start, the rows of a blocking condition's offsets, and the ends of each edit.
func newInputView(input []byte, detail *report.Detail, offsets []int32) *inputView {
	shown := map[int]bool{}
	show := func(offset int) {
		if offset >= 0 && offset < len(input) && len(shown) < mostRows {
			shown[offset/rowBytes*rowBytes] = true
		}
	}
	for i := range openingRows {
		show(i * rowBytes)
	}
	for _, offset := range offsets {
		show(int(offset))
	}
	if detail != nil {
		for _, edit := range detail.Edits {
			show(edit.Offset)
			show(edit.Offset + edit.Length - 1)
		}
	}
	view := &inputView{Length: len(input), Rows: []row{}}
	for _, offset := range slices.Sorted(maps.Keys(shown)) {
		view.Rows = append(view.Rows, row{Offset: offset, Bytes: slices.Clone(input[offset:min(offset+rowBytes, len(input))])})
	}
	return view
}
