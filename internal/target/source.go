package target

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// EditedFiles returns the files of targets' places whose text on disk is not what was compiled.
func (f *Finder) EditedFiles(targets []Target) (paths []string) {
	seen := map[int32]bool{}
	for i := range targets {
		probes := targets[i].Place().Probes
		if len(probes) == 0 || targets[i].Speculative || seen[f.Lines[probes[0]].File] {
			continue
		}
		file := f.Lines[probes[0]].File
		seen[file] = true
		if sums := f.Checksums[file]; len(sums) > 0 {
			if text, readable := ReadSource(f.Files[file]); readable && !slices.Contains(sums, crc32.ChecksumIEEE(text)) {
				paths = append(paths, f.Files[file])
			}
		}
	}
	return paths
}

func (f *Finder) sourceLines(file int32) []string {
	lines, known := f.sources[file]
	if !known {
		if text, readable := ReadSource(f.Files[file]); readable {
			lines = strings.Split(string(text), "\n")
		}
		f.sources[file] = lines
	}
	return lines
}

var definition = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*#\s*define\s+(\w+)`) })

// macroAt returns the name of the macro whose definition holds a line, or "".
func macroAt(lines []string, line int32) string {
	if int(line) > len(lines) {
		return ""
	}
	for line > 1 && strings.HasSuffix(strings.TrimRight(lines[line-2], "\r"), `\`) {
		line--
	}
	if match := definition().FindStringSubmatch(lines[line-1]); match != nil {
		return match[1]
	}
	return ""
}

// macroAdvice names the uses of the macro that holds a line, since its code counts as theirs. It is "" for any other line.
func (f *Finder) macroAdvice(lines []string, line int32) string {
	const mostUses = 5
	name := macroAt(lines, line)
	if name == "" {
		return ""
	}
	word := regexp.MustCompile(`\b` + name + `\b`)
	var uses []string
	for file := range int32(len(f.Files)) {
		if IsSystemHeader(f.Files[file]) {
			continue
		}
		for i, text := range f.sourceLines(file) {
			if len(uses) <= mostUses && strings.Contains(text, name) && word.MatchString(text) && len(f.linesIn(file)[int32(i+1)]) > 0 {
				uses = append(uses, fmt.Sprintf("%s:%d", f.ShortName(file), i+1))
			}
		}
	}
	if len(uses) > mostUses {
		uses[mostUses] = "..."
	}
	if advice := "; it is in the macro " + name + ", whose code counts as the line that uses it"; len(uses) > 0 {
		return advice + ": " + strings.Join(uses, ", ")
	}
	return "; it is in the macro " + name + ", which no line with code uses by that name"
}
