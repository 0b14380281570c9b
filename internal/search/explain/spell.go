package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/report"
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
	d := Decision{Stack: r.Stack(wanted.Event.Step), Condition: condition, Offsets: offsets[:min(len(offsets), mostOffsets)]}
	if len(t.Layout) > 0 {
		d.Part, d.Offsets = offsetsInPart(t, t.PartToGrow(wanted.Event.Label, 0), d.Offsets)
	}
	return d
}

// spell returns "" for a condition that comes out as a constant.
func spell(t *trace.Trace, wanted query.Goal, pool *expr.Pool, freeLength bool) string {
	var lifter trace.Lifter
	lifter.Reset(t, pool)
	growing := t.PartToGrow(wanted.Event.Label, 0)
	lifter.Grow(growing)
	lifter.FocusAll(freeLength, query.RefuteRecords)
	value := lifter.Lift(wanted.Event.Label)
	if value == 0 {
		return "(too large to show)"
	}
	condition := wanted.Condition(pool, value)
	if _, constant := pool.ConstValue(condition); constant {
		return ""
	}
	return withoutNoise(joinFields(pool.Format(condition, func(id uint32) string { return variableName(t, growing, id) })))
}

// address matches where Linux puts programs, heaps, libraries and stacks, also under a sanitizer.
var address = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-?\b0x(?:5[0-6]|6[0-3]|7[b-f])[0-9a-f]{10}\b|0xffff(?:8[0-4]|9[c-f]|a[9a-f])[0-9a-f]{10}\b`)
})

var comparisons = []string{" != ", " == ", " < ", " <= ", " > ", " >= "}

// isComparison reports whether a text is one comparison in brackets.
func isComparison(text string) (found bool) {
	depth := 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case depth == 0:
			return false
		case c == ')':
			depth--
		case depth == 1 && slices.ContainsFunc(comparisons, func(operator string) bool { return strings.HasPrefix(text[i:], operator) }):
			found = true
		}
	}
	return found && !strings.Contains(text, " ? ")
}

// withoutNoise hides addresses, which differ in each run, and a comparison whose sides read alike.
func withoutNoise(condition string) string {
	if inner, ok := strings.CutSuffix(condition, " != 0"); ok && isComparison(inner) {
		condition = inner[1 : len(inner)-1]
	}
	for _, operator := range comparisons {
		if half := (len(condition) - len(operator)) / 2; half > 0 && condition == condition[:half]+operator+condition[:half] {
			return report.SidesAlike
		}
	}
	return strings.ReplaceAll(address().ReplaceAllString(condition, "address"), " + -", " - ")
}

func variableName(t *trace.Trace, growing int, id uint32) string {
	if offset, ok := trace.VarOffset(id); ok {
		part, within := locate(t, growing, offset)
		if within < 0 {
			return fmt.Sprintf("switch(%s)", t.Layout.Part(part).Label())
		}
		return fmt.Sprintf("%s[%d]", t.Layout.Part(part).Label(), within)
	}
	switch {
	case id != trace.LengthVar:
		return "number"
	case len(t.Layout) == 0:
		return "length"
	}
	part := t.Layout.Part(growing)
	return fmt.Sprintf("length(%s)%s", part.Label(), strings.Repeat("+1", part.ContentStart()))
}

// locate returns a byte's part, and its offset in that part's content. A switch has -1.
func locate(t *trace.Trace, growing, offset int) (part, within int) {
	switch {
	case len(t.Layout) == 0:
		return 0, offset
	case offset >= len(t.Input):
		part, within = growing, t.Range(growing).Len()+offset-len(t.Input)
	default:
		part, within = input.Locate(t.Parts, offset)
	}
	return part, within - t.Layout.Part(part).ContentStart()
}

// offsetsInPart keeps the offsets that lie in the first part that has any, and counts them from its start.
func offsetsInPart(t *trace.Trace, growing int, offsets []int32) (label string, kept []int32) {
	for _, offset := range offsets {
		part, within := locate(t, growing, int(offset))
		if name := t.Layout.Part(part).Label(); within >= 0 && (label == "" || label == name) {
			label, kept = name, append(kept, int32(within))
		}
	}
	return label, kept
}

var joinedBytes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{([\w-]+\[\d+\], )+[\w-]+\[\d+\]\}`) })

// joinFields rewrites {input[5], input[4]} as le16(input+4), and the other order as be16.
func joinFields(condition string) string {
	return joinedBytes().ReplaceAllStringFunc(condition, func(joined string) string {
		var offsets []int
		name, _, _ := strings.Cut(joined[1:], "[")
		for item := range strings.SplitSeq(strings.Trim(joined, "{}"), ", ") {
			digits, same := strings.CutPrefix(strings.TrimSuffix(item, "]"), name+"[")
			if !same {
				return joined
			}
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
		return fmt.Sprintf("%s%d(%s+%d)", order, 8*len(offsets), name, offsets[0])
	})
}
