package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/trace"
)

// describe spells a goal over all of the input.
func describe(r *run.Run, wanted query.Goal) Decision {
	const mostOffsets = 256
	t := &r.Trace
	offsets, _ := t.AppendBytes(nil, wanted.Event.Label, query.RefuteRecords)
	// A free length shows each byte with its test for the input's end, so it is left fixed if it can be.
	pastEnd := len(offsets) == 0 || int(offsets[len(offsets)-1]) >= len(t.Input)
	condition := spell(t, wanted, expr.NewPool(), pastEnd)
	if condition == "" {
		condition = spell(t, wanted, expr.NewPool(), true)
	}
	if condition == "" { // simplifying has already decided it
		condition = spell(t, wanted, expr.NewLiteralPool(), pastEnd)
	}
	return Decision{Stack: r.Stack(wanted.Event.Step), Condition: condition, Offsets: offsets[:min(len(offsets), mostOffsets)]}
}

// spell returns "" for a condition that comes out as a constant.
func spell(t *trace.Trace, wanted query.Goal, pool *expr.Pool, freeLength bool) string {
	var lifter trace.Lifter
	lifter.Reset(t, pool)
	lifter.FocusAll(freeLength, query.RefuteRecords)
	value := lifter.Lift(wanted.Event.Label)
	if value == 0 {
		return "(too large to show)"
	}
	condition := wanted.Condition(pool, value)
	if _, constant := pool.ConstValue(condition); constant {
		return ""
	}
	return joinFields(pool.Format(condition, variableName))
}

func variableName(id uint32) string {
	if offset, ok := trace.VarOffset(id); ok {
		return fmt.Sprintf("input[%d]", offset)
	}
	if id == trace.LengthVar {
		return "length"
	}
	return "number"
}

var joinedBytes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(input\[\d+\], )+input\[\d+\]\}`) })

// joinFields rewrites {input[5], input[4]} as le16(input+4), and the other order as be16.
func joinFields(condition string) string {
	return joinedBytes().ReplaceAllStringFunc(condition, func(joined string) string {
		var offsets []int
		for _, digits := range strings.FieldsFunc(joined, func(r rune) bool { return r < '0' || r > '9' }) {
			offset, _ := strconv.Atoi(digits)
			offsets = append(offsets, offset)
		}
		order := "be"
		if offsets[0] > offsets[1] {
			order = "le"
			slices.Reverse(offsets)
		}
		for i, offset := range offsets {
			if offset != offsets[0]+i {
				return joined
			}
		}
		return fmt.Sprintf("%s%d(input+%d)", order, 8*len(offsets), offsets[0])
	})
}
