package patch

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// Change is an added line, or the place of lines that were only removed.
type Change struct {
	// Line is in the new version. For a removal it is the line that follows.
	Line    int32
	Removal bool
}

// readHunk reads the hunk that lines begin with, and returns how many it has. It checks
// the hunk against its stated length, since the library would take half of one for a whole.
func readHunk(lines []string) (hunk *diff.Hunk, used int, err error) {
	fields := strings.Fields(lines[0])
	if len(fields) < 4 {
		return nil, 0, errors.New("the hunk's header is cut short")
	}
	before, after := statedLength(fields[1]), statedLength(fields[2])
	var body []byte
	changed := false
	for used = 1; before > 0 || after > 0; used++ {
		if used == len(lines) {
			return nil, 0, errors.New("the hunk has fewer lines than its header says: is the diff cut short?")
		}
		line := lines[used]
		if line == "" || line[0] == '\t' { // editors strip the space before such a line of context
			line = " " + line
		}
		switch line[0] {
		case ' ':
			before, after = before-1, after-1
		case '-':
			before, changed = before-1, true
		case '+':
			after, changed = after-1, true
		case '\\':
			continue
		default:
			return nil, 0, errors.New("the hunk has fewer lines than its header says: was it edited, or wrapped by a mailer?")
		}
		body = append(append(body, line...), '\n')
	}
	if before != 0 || after != 0 {
		return nil, 0, errors.New("the hunk's lines do not add up to what its header says: was it edited?")
	}
	if !changed {
		return nil, 0, errors.New("the hunk adds and removes no line: is it a diff of words?")
	}
	hunks, err := diff.ParseHunks([]byte(strings.Join(fields[:4], " ") + "\n"))
	if err != nil || len(hunks) != 1 {
		return nil, 0, fmt.Errorf("%.60q is not the header of a hunk", lines[0])
	}
	hunks[0].Body = body
	return hunks[0], used, nil
}

func statedLength(span string) int {
	_, written, found := strings.Cut(span, ",")
	if !found {
		return 1
	}
	length, err := strconv.Atoi(written)
	if err != nil {
		return -1
	}
	return length
}

// hunkLine is a line of a hunk, with its number in each version. In the one that lacks it, that is the next line's.
type hunkLine struct {
	mark          byte
	text          string
	before, after int32
}

func linesOf(hunk *diff.Hunk) iter.Seq[hunkLine] {
	return func(yield func(hunkLine) bool) {
		next := hunkLine{before: hunk.OrigStartLine, after: hunk.NewStartLine}
		if hunk.OrigLines == 0 { // an empty range names the line before it
			next.before++
		}
		if hunk.NewLines == 0 {
			next.after++
		}
		for line := range strings.Lines(string(hunk.Body)) {
			if next.mark, next.text = line[0], line[1:len(line)-1]; !yield(next) {
				return
			}
			if next.mark != '+' {
				next.before++
			}
			if next.mark != '-' {
				next.after++
			}
		}
	}
}

func changesIn(hunk *diff.Hunk) []Change {
	var changes []Change
	removedCode, next := false, int32(0)
	for line := range linesOf(hunk) {
		isCode := looksLikeCode(strings.TrimSpace(line.text))
		switch next = line.after; {
		case line.mark == '-':
			removedCode = removedCode || isCode
		case line.mark == '+':
			changes, removedCode = append(changes, Change{Line: next}), removedCode && !isCode
			next++
		case removedCode:
			changes, removedCode = append(changes, Change{Line: next, Removal: true}), false
		}
	}
	if removedCode {
		changes = append(changes, Change{Line: next, Removal: true})
	}
	return changes
}

// commitsIn returns the old and new commit from the hunk that git shows for a submodule, or nil for any other.
func commitsIn(hunks []*diff.Hunk) *[2]string {
	if len(hunks) != 1 {
		return nil
	}
	var commits [2]string
	for line := range linesOf(hunks[0]) {
		commit, ok := strings.CutPrefix(strings.TrimSpace(line.text), "Subproject commit ")
		if !ok || line.mark == ' ' {
			return nil
		}
		commits[strings.IndexByte("-+", line.mark)] = commit
	}
	return &commits
}

// looksLikeCode judges a removed line, of which the program can say nothing.
func looksLikeCode(text string) bool {
	for _, prefix := range []string{"//", "/*", "* ", "*/", "#"} {
		if strings.HasPrefix(text, prefix) {
			return false
		}
	}
	return strings.ContainsAny(text, ";(")
}
