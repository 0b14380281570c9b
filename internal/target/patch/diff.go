package patch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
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

	// name is Path without git's prefix, and oldName likewise.
	name, oldName string
	// tail is the end of Path that does not depend on where the two versions lay.
	tail string
	// root is the folder that name starts from, or "" if that is not known.
	root  string
	hunks []*diff.Hunk
	// hidden says why the patch does not show the change, or is "".
	hidden string
	// copied means that the lines which the patch leaves out are new too.
	copied bool
	// commits holds a submodule's old and new commit, or is nil for a file.
	commits *[2]string
}

// before returns a file under its old name, as one that is gone.
func (f *File) before() *File {
	old := *f
	if old.Deleted = true; f.oldName != f.name {
		old.Path, old.name, old.tail = f.oldName, f.oldName, f.oldName
	}
	return &old
}

// Why a patch may hide a change.
const (
	hiddenBinary    = "the diff shows it only as binary; use git diff --text, diff -a or --git"
	hiddenOneSided  = "the diff only says that one side has it; use diff -N"
	hiddenLines     = "the diff says that it changed, and shows no lines"
	hiddenSubmodule = "it is a submodule, of which the diff shows only the commits; use git diff --submodule=diff or --git"
)

// Parse reads a unified diff. Text around it, as in a mail, is ignored.
func Parse(data []byte) ([]File, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	text = strings.ReplaceAll(withoutColours(text), "\u00a0", " ") // as web pages spell spaces
	var p parser
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i := 0; i < len(lines); {
		used, err := p.read(lines[i:])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+used, err)
		}
		i += used
	}
	if p.begin(header{}); !p.sawChange {
		return nil, errors.New(`it holds no unified diff (the output of "git diff" or "diff -u")`)
	}
	return withoutShownSubmodules(p.files), nil
}

// withoutColours leaves a plain diff alone, since its code may print colours. In a coloured one, lines begin with them.
func withoutColours(text string) string {
	plain := textfile.StripColours(text)
	if plain == text {
		return text
	}
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(textfile.StripColours(line), line[:1]) {
			return plain
		}
	}
	return text
}

// parser finds the files among other text. The library would take a mail's signature for a removed line,
// and knows only some of the ways in which tools tell of a change without showing it.
type parser struct {
	files     []File
	current   header
	sawChange bool
}

func (p *parser) begin(next header) {
	if file, changed := p.current.file(); changed {
		p.files = append(p.files, file)
	}
	p.current = next
}

// read takes in what lines begin with, and returns how many it used.
func (p *parser) read(lines []string) (int, error) {
	line := strings.TrimRight(lines[0], " \t")
	switch {
	case strings.HasPrefix(line, "diff --cc ") || strings.HasPrefix(line, "diff --combined ") || strings.HasPrefix(line, "@@@ "):
		return 1, errors.New("this is a combined diff of a merge; compare with one parent instead")
	case strings.HasPrefix(line, "diff --git "):
		p.begin(gitHeader(strings.TrimPrefix(line, "diff --git ")))
	case strings.HasPrefix(line, "Index: "):
		p.begin(header{newPath: strings.TrimPrefix(line, "Index: ")})
	case strings.HasPrefix(line, "--- ") && len(lines) > 1 && strings.HasPrefix(lines[1], "+++ "):
		if len(lines) == 2 || !strings.HasPrefix(lines[2], "@@ ") {
			return 2, errors.New("no hunk follows the file's names: is the diff cut short?")
		}
		if !p.current.open() {
			p.begin(header{})
		}
		p.current.setPaths(withoutTime(lines[0][len("--- "):]), withoutTime(lines[1][len("+++ "):]))
		return 2, nil
	case strings.HasPrefix(line, "@@ -"):
		if !p.current.named {
			return 1, errors.New(`a hunk comes before any "---" and "+++" lines that name its file`)
		}
		hunk, used, err := readHunk(lines)
		if err != nil {
			return 1, err
		}
		p.current.hunks, p.sawChange = append(p.current.hunks, hunk), true
		return used, nil
	default:
		p.readRemark(line)
	}
	return 1, nil
}

var (
	binaryRemark    = regexp.MustCompile(`^(?:Binary files|Files) (.+) and (.+) differ$`)
	oneSidedRemark  = regexp.MustCompile(`^Only in (.+?)/?: (.+)$`)
	submoduleRemark = regexp.MustCompile(`^Submodule (.+) (?:[0-9a-f]{4,}\.{2,3}[0-9a-f]{4,}(?::| \(.*\):?)?|contains modified content)$`)
)

// readRemark takes in a line that tells of a change without hunks.
func (p *parser) readRemark(line string) {
	h := &p.current
	binary := binaryRemark.FindStringSubmatch(line)
	if h.open() && (binary != nil || line == "GIT binary patch" || strings.HasPrefix(line, "Binary file ")) ||
		h.newPath != "" && strings.HasPrefix(line, "Cannot display: file marked as a binary type") {
		h.hidden = hiddenBinary
		p.begin(header{})
	} else if binary != nil {
		p.add(header{oldPath: unquote(binary[1]), newPath: unquote(binary[2]), hidden: hiddenBinary})
	} else if match := oneSidedRemark.FindStringSubmatch(line); match != nil {
		p.add(header{newPath: unquote(match[1]) + "/" + unquote(match[2]), hidden: hiddenOneSided})
	} else if match := submoduleRemark.FindStringSubmatch(line); match != nil {
		p.add(header{oldPath: match[1], newPath: match[1], hidden: hiddenSubmodule, deleted: strings.HasSuffix(line, "(submodule deleted)")})
	} else if !h.open() || !h.readGitLine(line) {
		return
	}
	p.sawChange = true
}

func (p *parser) add(whole header) {
	p.begin(whole)
	p.begin(header{})
}

// withoutShownSubmodules drops the heading that git diff --submodule=diff puts before a submodule's files.
func withoutShownSubmodules(files []File) (kept []File) {
	for _, file := range files {
		inside := func(other File) bool { return strings.HasPrefix(other.name, file.name+"/") }
		if file.hidden != hiddenSubmodule || file.commits != nil || !slices.ContainsFunc(files, inside) {
			kept = append(kept, file)
		}
	}
	return kept
}
