package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Plain makes text from the program under test safe to show on one line. Whatever could steer
// a terminal or reorder the line is spelled as an escape, and a tab becomes a space.
func Plain(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\t':
			out.WriteByte(' ')
		case size == 1 && (r == utf8.RuneError || !unicode.IsGraphic(r)):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case !unicode.IsGraphic(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Code makes text a Markdown code span that is also safe in a table's cell.
func Code(text string) string {
	text = strings.ReplaceAll(Plain(text), "|", `\|`)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Clip shortens text to at most width characters.
func Clip(text string, width int) string {
	const mark = "..."
	if runes := []rune(text); len(runes) > width {
		return string(runes[:max(0, width-len(mark))]) + mark[:min(len(mark), max(width, 0))]
	}
	return text
}

// Count spells a number of things, as in "1 query" and "1,204 queries".
func Count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0 && n > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits + " " + many
}

// Seconds spells a time with about three digits.
func Seconds(seconds float64) string {
	took, unit := time.Duration(seconds*float64(time.Second)), time.Microsecond
	for unit < time.Second && took >= 1000*unit {
		unit *= 10
	}
	return took.Round(unit).String()
}

// Offsets spells sorted input offsets, as in "bytes 0-3, 8".
func Offsets(offsets []int32) string {
	const mostRanges = 8
	var ranges []string
	for start, end := 0, 0; start < len(offsets); start = end {
		for end = start + 1; end < len(offsets) && offsets[end] == offsets[end-1]+1; {
			end++
		}
		switch {
		case len(ranges) == mostRanges:
			ranges, end = append(ranges, "..."), len(offsets)
		case end-start == 1:
			ranges = append(ranges, fmt.Sprint(offsets[start]))
		default:
			ranges = append(ranges, fmt.Sprintf("%d-%d", offsets[start], offsets[end-1]))
		}
	}
	if len(offsets) == 1 {
		return "byte " + ranges[0]
	}
	return "bytes " + strings.Join(ranges, ", ")
}
