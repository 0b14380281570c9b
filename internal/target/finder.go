package target

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// ErrNoFile and ErrNoCode are wrapped by the errors for a file that the program
// does not hold and for a line without code.
var (
	ErrNoFile = errors.New("no such source file in the program")
	ErrNoCode = errors.New("no code")
)

// ErrUntraced is wrapped by the error for a place in code that sets no probes. It wraps [ErrNoCode].
var ErrUntraced = fmt.Errorf("%w that can be observed", ErrNoCode)

// Finder looks up source positions in a program.
type Finder struct {
	*graph.Program
	probes     map[int32]map[int32][]int32 // file -> line -> probes
	shortNames map[int32]string
	sources    map[int32][]string
	// listedLines are the CodeLines of listedFiles.
	listedFiles, listedLines []int32
}

// NewFinder returns a finder for a program.
func NewFinder(p *graph.Program) *Finder {
	return &Finder{Program: p, probes: map[int32]map[int32][]int32{}, shortNames: map[int32]string{}, sources: map[int32][]string{}}
}

// SplitPlace reads "FILE:LINE" or "FILE,LINE". A column after the line is ignored.
func SplitPlace(place string) (file string, line int32, err error) {
	file, line, ok := cutNumber(strings.TrimSpace(place))
	if !ok || file == "" || line <= 0 {
		return "", 0, fmt.Errorf("%.80q is not of the form FILE:LINE", place)
	}
	if rest, number, hasColumn := cutNumber(file); hasColumn && rest != "" && number > 0 {
		return rest, number, nil
	}
	return file, line, nil
}

func cutNumber(text string) (rest string, number int32, ok bool) {
	cut := strings.LastIndexAny(text, ":,")
	if cut < 0 {
		return "", 0, false
	}
	value, err := strconv.ParseInt(strings.TrimSpace(text[cut+1:]), 10, 32)
	return strings.TrimSpace(text[:cut]), int32(value), err == nil
}

// Line returns the target for "FILE:LINE".
func (f *Finder) Line(place string) (Target, error) {
	file, line, err := SplitPlace(place)
	if err != nil {
		return Target{}, err
	}
	files, err := f.File(file)
	if err != nil {
		return Target{}, err
	}
	name := fmt.Sprintf("%s:%d", file, line)
	probes := f.Probes(files, line)
	if err := f.Untraced(files, line); err != nil {
		return Target{}, fmt.Errorf("%s has %w", name, err)
	}
	if len(probes) == 0 {
		advice := cmp.Or(f.macroAdvice(f.sourceLines(files[0]), line), f.nearestLines(files, file, line))
		return Target{}, fmt.Errorf("%s has %w%s", name, ErrNoCode, advice)
	}
	return Target{Name: name, Steps: []Step{{Probes: probes}}}, nil
}

// File returns the source file whose path ends in tail. The result has several
// entries if the build named that one file by several paths.
func (f *Finder) File(tail string) ([]int32, error) {
	if IsWholePath(tail) {
		return f.Locate(ForeignFile{Path: tail})
	}
	clean := path.Clean(strings.ReplaceAll(tail, `\`, "/"))
	for strings.HasPrefix(clean, "../") {
		clean = clean[len("../"):]
	}
	files, shared := f.Closest(clean)
	if shared < len(components(clean)) {
		return nil, fmt.Errorf("%s: %w%s", tail, ErrNoFile, f.filesLike(clean))
	}
	if !f.OneFile(files) {
		return nil, fmt.Errorf("%s is ambiguous; give more of its path: %s", tail, f.list(files))
	}
	return files, nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func (f *Finder) filesLike(tail string) string {
	var files []int32
	for id, full := range f.Files {
		if strings.EqualFold(path.Base(full), path.Base(tail)) {
			files = append(files, int32(id))
		}
	}
	if len(files) == 0 {
		return " (was it compiled with colorgo cc?)"
	}
	return "; it has " + f.list(files)
}

func (f *Finder) list(files []int32) string {
	paths := make([]string, len(files))
	for i, id := range files {
		paths[i] = f.Files[id]
	}
	slices.Sort(paths)
	return strings.Join(paths, ", ")
}

// Probes returns the probes of a line in any of files. It is empty if the line has no code.
func (f *Finder) Probes(files []int32, line int32) []int32 {
	var probes []int32
	for _, file := range files {
		probes = append(probes, f.linesIn(file)[line]...)
	}
	return probes
}

// Untraced returns an [ErrUntraced] that gives the reason, if all of a line's code is in untraced functions.
func (f *Finder) Untraced(files []int32, line int32) error {
	var funcs []int32
	for _, probe := range f.Probes(files, line) {
		funcs = append(funcs, f.FuncOfProbe(probe))
	}
	return f.allUntraced(funcs)
}

func (f *Finder) allUntraced(funcs []int32) error {
	if len(funcs) == 0 || slices.ContainsFunc(funcs, func(fn int32) bool { return !f.Funcs[fn].Untraced }) {
		return nil
	}
	return fmt.Errorf("%w: %s was compiled without tracing: %s", ErrUntraced, f.qualifiedName(funcs[0]), f.Funcs[funcs[0]].Reason)
}

// CodeLines returns, in order, the lines of files that have code.
func (f *Finder) CodeLines(files []int32) []int32 {
	var lines []int32
	for _, file := range files {
		lines = slices.AppendSeq(lines, maps.Keys(f.linesIn(file)))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (f *Finder) linesIn(file int32) map[int32][]int32 {
	lines, ok := f.probes[file]
	if !ok {
		lines = map[int32][]int32{}
		for probe, line := range f.Lines {
			if line.File == file {
				lines[line.Number] = append(lines[line.Number], int32(probe))
			}
		}
		f.probes[file] = lines
	}
	return lines
}

func (f *Finder) nearestLines(files []int32, file string, line int32) string {
	if !slices.Equal(files, f.listedFiles) { // a list of targets may miss hundreds of lines in one file
		f.listedFiles, f.listedLines = files, f.CodeLines(files)
	}
	lines := f.listedLines
	after, _ := slices.BinarySearch(lines, line)
	var nearest []string
	for _, number := range lines[max(after-1, 0):min(after+1, len(lines))] {
		nearest = append(nearest, fmt.Sprintf("%s:%d", file, number))
	}
	if len(nearest) == 0 {
		return ""
	}
	return "; the nearest with code: " + strings.Join(nearest, ", ")
}

// CallsTo returns the blocks that call any of funcs by name, or through a pointer of its type.
func (f *Finder) CallsTo(funcs []int32) []int32 {
	var direct, indirect []int32
	for id := range f.Blocks {
		block := &f.Blocks[id]
		if block.End != graph.EndCall {
			continue
		}
		for _, fn := range funcs {
			if block.Callee != graph.None && slices.Contains(f.Names[block.Callee].Funcs, fn) {
				direct = append(direct, int32(id))
			} else if block.Callee == graph.None && block.Signature == f.Funcs[fn].Signature {
				indirect = append(indirect, int32(id))
			}
		}
	}
	if len(direct) > 0 {
		return slices.Compact(direct)
	}
	return slices.Compact(indirect)
}
