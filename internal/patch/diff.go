package patch

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/colorgo/colorgo/internal/textfile"
)

// File is what a patch does to one file.
type File struct {
	// Path is the new name, as the patch spells it. It is the old name if Deleted is set.
	Path    string
	Deleted bool
	Changes []Change
}

// Change is an added line, or the place of lines that were only removed.
type Change struct {
	// Line is in the new version. For a removal it is the line that follows.
	Line    int32
	Text    string
	Removal bool
}

// Parse reads a unified diff. Text around it, as in a mail, is ignored.
func Parse(data []byte) ([]File, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	text = strings.ReplaceAll(textfile.StripColours(text), "\u00a0", " ") // as web pages spell spaces
	clean, sawGit, err := isolate(strings.Split(strings.TrimSuffix(text, "\n"), "\n"))
	if err != nil {
		return nil, err
	}
	diffs, err := diff.ParseMultiFileDiff([]byte(clean))
	if err != nil {
		return nil, fmt.Errorf("it is not a unified diff: %w", err)
	}
	if len(diffs) == 0 && !sawGit {
		return nil, errors.New(`it holds no unified diff (the output of "git diff" or "diff -u")`)
	}
	var files []File
	for _, d := range diffs {
		file := File{Path: d.NewName, Deleted: d.NewName == "/dev/null"}
		if file.Deleted {
			file.Path = d.OrigName
		}
		for _, hunk := range d.Hunks {
			file.Changes = append(file.Changes, changesIn(hunk)...)
		}
		files = append(files, file)
	}
	return files, nil
}

// isolate keeps the file headers and the hunks, and checks each hunk against its stated length.
// The library does neither: it would take a mail's signature for a removed line, and half a hunk for a whole.
// sawGit reports a change that git describes without hunks, such as a rename.
func isolate(lines []string) (clean string, sawGit bool, err error) {
	var out strings.Builder
	for i := 0; i < len(lines); i++ {
		line := strings.TrimRight(lines[i], " \t")
		switch {
		case strings.HasPrefix(line, "diff --cc ") || strings.HasPrefix(line, "@@@ "):
			return "", false, fmt.Errorf("line %d: this is a combined diff of a merge; compare with one parent instead", i+1)
		case isHunklessChange(line):
			sawGit = true
		case strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ "):
			if i+2 == len(lines) || !strings.HasPrefix(lines[i+2], "@@ ") {
				return "", false, fmt.Errorf("line %d: no hunk follows the file's names: is the diff cut short?", i+2)
			}
			fmt.Fprintf(&out, "diff\n%s\n%s\n", withoutTime(line), withoutTime(lines[i+1]))
			i++
		case strings.HasPrefix(line, "@@ -"):
			if out.Len() == 0 {
				return "", false, fmt.Errorf(`line %d: a hunk comes before any "---" and "+++" lines that name its file`, i+1)
			}
			used, err := copyHunk(&out, lines[i:])
			if err != nil {
				return "", false, fmt.Errorf("line %d: %w", i+1, err)
			}
			i += used - 1
		}
	}
	return out.String(), sawGit, nil
}

func isHunklessChange(line string) bool {
	for _, prefix := range []string{"rename to ", "copy to ", "new mode ", "new file mode ", "deleted file mode ", "Binary files ", "GIT binary patch"} {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

// withoutTime drops what follows a file's name, which each tool writes in its own way.
func withoutTime(header string) string {
	name, _, _ := strings.Cut(header, "\t")
	name, _, _ = strings.Cut(name, "  ")
	return name
}

// copyHunk copies the hunk that lines begin with, and returns how many lines it has.
func copyHunk(out *strings.Builder, lines []string) (int, error) {
	fields := strings.Fields(lines[0])
	if len(fields) < 4 {
		return 0, errors.New("the hunk's header is cut short")
	}
	before, after := statedLength(fields[1]), statedLength(fields[2])
	out.WriteString(strings.Join(fields[:4], " ") + "\n")
	used := 1
	for ; before > 0 || after > 0; used++ {
		if used == len(lines) {
			return 0, errors.New("the hunk has fewer lines than its header says: is the diff cut short?")
		}
		line := lines[used] + " " // editors strip the space of an empty line of context
		switch line[0] {
		case ' ', '\t':
			line, before, after = " ", before-1, after-1
		case '-':
			before--
		case '+':
			after--
		case '\\':
			continue
		default:
			return 0, errors.New("the hunk has fewer lines than its header says: was it edited, or wrapped by a mailer?")
		}
		// The space keeps a line of code from looking like a file's header.
		out.WriteString(line[:1] + " " + line[1:] + "\n")
	}
	if before != 0 || after != 0 {
		return 0, errors.New("the hunk's lines do not add up to what its header says: was it edited?")
	}
	return used, nil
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

func changesIn(hunk *diff.Hunk) []Change {
	var changes []Change
	next := hunk.NewStartLine
	if hunk.NewLines == 0 { // an empty range names the line before it
		next++
	}
	removedCode := false
	for line := range strings.Lines(string(hunk.Body) + " ") {
		text := strings.TrimSpace(line[1:])
		if line[0] == '-' {
			removedCode = removedCode || looksLikeCode(text)
			continue
		}
		if line[0] == '+' {
			changes = append(changes, Change{Line: next, Text: text})
			removedCode = removedCode && !looksLikeCode(text)
		} else if removedCode {
			changes, removedCode = append(changes, Change{Line: next, Removal: true}), false
		}
		next++
	}
	return changes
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
