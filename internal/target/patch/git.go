package patch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/textfile"
)

// FromGit returns what git diff shows for a range in the current folder, whatever the user's settings and
// attributes. It looks into submodules, and into each file marked as binary that may be one of the program's.
func FromGit(revisions string, finder *target.Finder) ([]File, error) {
	r := repository{finder: finder, env: os.Environ()}
	top, _ := r.run("rev-parse", "--show-toplevel") // a bare repository has none
	r.top = strings.TrimSuffix(string(top), "\n")
	return r.changes(revisions)
}

// RecentProbes returns the probes of the lines that a range of commits changes, or the latest few commits if it is empty.
// They are only hints, so it does not matter if the program has moved on a little.
func RecentProbes(revisions string, finder *target.Finder) (probes []int32, err error) {
	if revisions == "" {
		commits, err := (&repository{}).run("rev-list", "--first-parent", "--max-count=11", "HEAD")
		if err != nil {
			return nil, err
		}
		text := strings.TrimSpace(string(commits))
		revisions = text[strings.LastIndex(text, "\n")+1:]
	}
	files, err := FromGit(revisions, finder)
	if err != nil {
		return nil, err
	}
	p := &Plan{finder: finder, planned: map[string]bool{}}
	for i := range files {
		ids, err := files[i].resolve(finder)
		if err != nil {
			return nil, err
		}
		if !files[i].Deleted {
			p.addLines(&files[i], ids)
		}
	}
	return p.Changed(), nil
}

type repository struct {
	finder *target.Finder
	// dir is where git runs, and top the root of the work tree.
	dir, top string
	env      []string
}

func (r *repository) changes(revisions ...string) ([]File, error) {
	files, err := r.diff(nil, revisions, nil)
	if err != nil {
		return nil, err
	}
	var shown []File
	var marked []string
	for _, file := range files {
		namesakes, _ := r.finder.Closest(file.name)
		switch {
		case file.commits != nil && !file.Deleted:
			shown = append(shown, r.submodule(file)...)
		case file.hidden == hiddenBinary && (len(namesakes) > 0 || isSource(file.name)):
			marked = append(marked, ":(top,literal)"+file.oldName, ":(top,literal)"+file.name)
		default:
			shown = append(shown, file)
		}
	}
	if len(marked) == 0 {
		return shown, nil
	}
	files, err = r.diff([]string{"--text"}, revisions, marked) // only these, since real binary files can be huge
	return append(shown, files...), err
}

func (r *repository) diff(flags, revisions, paths []string) ([]File, error) {
	text, err := r.run(slices.Concat([]string{
		"-c", "core.quotePath=true", "-c", "diff.autoRefreshIndex=true", "--no-literal-pathspecs",
		"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--find-renames", "--unified=3",
		"--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "--ignore-submodules=untracked",
	}, flags, []string{"--end-of-options"}, revisions, []string{"--"}, paths)...)
	if err != nil {
		return nil, err
	}
	files, err := Parse(text)
	if errors.Is(err, textfile.ErrEmpty) {
		return nil, nil
	}
	for i := range files {
		files[i].root = r.top
	}
	return files, err
}

// aboutRepository matches the variables by which a hook's git would stay in the outer repository.
var aboutRepository = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)=`)

// submodule returns the changes within a submodule, or else the submodule with the reason.
func (r *repository) submodule(outer File) []File {
	dir := filepath.Join(r.top, outer.name)
	inner := repository{finder: r.finder, dir: dir, top: dir, env: slices.DeleteFunc(slices.Clone(r.env), aboutRepository.MatchString)}
	files, err := inner.between(outer.commits[0], outer.commits[1])
	if err != nil {
		outer.hidden = fmt.Sprintf("it is a submodule whose commits cannot be compared: %v", err)
		return []File{outer}
	}
	for i := range files {
		file := &files[i]
		file.name, file.oldName, file.root = path.Join(outer.name, file.name), path.Join(outer.name, file.oldName), r.top
		file.Path, file.tail = file.name, file.name
	}
	return files
}

func (r *repository) between(before, after string) ([]File, error) {
	if _, err := os.Stat(filepath.Join(r.dir, ".git")); err != nil {
		return nil, errors.New("it is not checked out")
	}
	if before == "" {
		emptyTree, err := r.run("hash-object", "-t", "tree", os.DevNull)
		if err != nil {
			return nil, err
		}
		before = strings.TrimSpace(string(emptyTree))
	}
	if strings.HasSuffix(after, "-dirty") {
		return r.changes(before)
	}
	return r.changes(before, after)
}

func (r *repository) run(args ...string) ([]byte, error) {
	git := exec.Command("git", args...)
	git.Dir, git.Env = r.dir, r.env
	text, err := git.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ := bytes.Cut(failure.Stderr, []byte("\n"))
		return nil, fmt.Errorf("git: %s", reason)
	}
	return text, err
}
