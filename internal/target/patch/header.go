package patch

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

const noFile = "/dev/null"

// header gathers what a diff says of one file.
type header struct {
	// The paths are as the diff spells them. movedFrom and movedTo have no prefix.
	oldPath, newPath   string
	movedFrom, movedTo string
	// git means that a "diff --git" line began it, and named that "---" and "+++" lines have come.
	git, named bool
	// rewritten means that the two versions have different hashes.
	rewritten                       bool
	added, deleted, copied, gitlink bool
	hidden                          string
	hunks                           []*diff.Hunk
}

// open reports whether more lines of git's header may follow.
func (h *header) open() bool { return h.git && !h.named }

// gitHeader reads the two paths of a "diff --git" line. Git does not quote a space, so it looks for the middle.
func gitHeader(paths string) header {
	h := header{git: true}
	for i := range len(paths) {
		if paths[i] != ' ' {
			continue
		}
		before, after := unquote(paths[:i]), unquote(paths[i+1:])
		if before == after || withoutFirst(before) == withoutFirst(after) {
			return header{git: true, oldPath: before, newPath: after}
		}
		if h.newPath == "" || displayName(after) != after {
			h.oldPath, h.newPath = before, after
		}
	}
	return h
}

// readGitLine reports whether a line of git's header shows a change by itself.
func (h *header) readGitLine(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	second, value, _ := strings.Cut(rest, " ")
	h.gitlink = h.gitlink || strings.HasSuffix(line, " 160000")
	switch first + " " + second {
	case "rename from", "copy from":
		h.movedFrom = unquote(value)
	case "rename to", "copy to":
		h.movedTo, h.copied = unquote(value), first == "copy"
	case "new file":
		h.added = true
	case "deleted file":
		h.deleted = true
	case "new mode":
	default:
		h.rewritten = h.rewritten || first == "index"
		return false
	}
	return true
}

func (h *header) setPaths(oldPath, newPath string) {
	h.named, h.deleted = true, newPath == noFile
	if oldPath != noFile || !h.git {
		h.oldPath = oldPath
	}
	if newPath != noFile || !h.git {
		h.newPath = newPath
	}
}

// file reports false if there is no change of content.
func (h *header) file() (File, bool) {
	f := File{Path: h.newPath, Deleted: h.deleted, hunks: h.hunks, hidden: h.hidden, copied: h.copied}
	if f.Path == noFile {
		f.Path, f.Deleted = h.oldPath, true
	}
	f.name, f.tail = h.names(f.Path)
	f.oldName = cmp.Or(h.movedFrom, f.name)
	if commits := commitsIn(h.hunks); commits != nil || h.gitlink {
		f.hunks, f.commits, f.hidden = nil, commits, hiddenSubmodule
	} else if h.rewritten && !h.added && !h.deleted && len(h.hunks) == 0 {
		f.hidden = cmp.Or(f.hidden, hiddenLines)
	}
	for _, hunk := range f.hunks {
		f.Changes = append(f.Changes, changesIn(hunk)...)
	}
	return f, len(f.hunks) > 0 || f.hidden != "" || f.copied
}

// names works out how much of a path is prefix, by what the two sides have in common.
func (h *header) names(spelled string) (name, tail string) {
	switch {
	case h.movedTo != "":
		return h.movedTo, h.movedTo
	case h.oldPath == h.newPath:
		return spelled, spelled
	case h.git && withoutFirst(h.oldPath) == withoutFirst(h.newPath):
		return withoutFirst(spelled), withoutFirst(spelled)
	case h.hidden == hiddenOneSided:
		return spelled, withoutFirst(spelled)
	}
	name = displayName(spelled)
	for tail = name; !hasTail(h.oldPath, tail); tail = withoutFirst(tail) {
		if !strings.Contains(tail, "/") {
			return name, name
		}
	}
	return name, tail
}

// displayName drops the "b/" that git puts before a path.
func displayName(written string) string {
	if prefix, rest, _ := strings.Cut(written, "/"); len(prefix) == 1 && strings.Contains("abciwo", prefix) && rest != "" {
		return rest
	}
	return written
}

func withoutFirst(name string) string { return name[strings.Index(name, "/")+1:] }

func hasTail(name, tail string) bool { return strings.HasSuffix("/"+name, path.Clean("/"+tail)) }

var (
	endsInExtension = regexp.MustCompile(`\.[A-Za-z][\w+]*"?$`)
	spacedTime      = regexp.MustCompile(`^(.*?\.[A-Za-z][\w+]*"?|/dev/null) +[^/]*$|^(.*?)  `)
)

// withoutTime drops what follows a file's name after a tab, or after the spaces that an editor has made of it.
func withoutTime(rest string) string {
	name, _, tabbed := strings.Cut(rest, "\t")
	if name = strings.TrimSpace(name); !tabbed && !endsInExtension.MatchString(name) {
		if match := spacedTime.FindStringSubmatch(name); match != nil {
			name = match[1] + match[2]
		}
	}
	return unquote(name)
}

// unquote reads a name that git or diff has written as a C string.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
