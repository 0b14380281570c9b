package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/search/dictionary"
)

// inventory tells the files that colorgo wrote in a folder from the user's. A name proves nothing:
// a file is known by its content, and an input by being named in a known file. That needs no list
// of its own, so it holds for every release's folders, and for copies of them.
type inventory struct {
	dir string
	// inputs maps each input that the journal names to the last line that confirmed it, or to nil.
	inputs  map[string]*event
	targets int
	format  input.Format
}

func takeInventory(dir string) *inventory {
	v := &inventory{dir: dir, inputs: map[string]*event{}}
	path := v.find(journalName)
	if !isFile(path) {
		return v
	}
	// A damaged journal is worth reading as far as it goes: what it fails to name stays where it is.
	_, _ = readLines(path, func(line []byte) error {
		if h, err := parseHeader(line); err == nil {
			v.targets, v.format = len(h.Targets), h.format()
		} else if e, err := parseEvent(line, v.targets); err == nil {
			v.note(e)
		}
		return nil
	})
	return v
}

func (v *inventory) note(e *event) {
	switch {
	case e.Crash != nil:
		v.inputs[e.Crash.Input] = nil
	case e.Target != nil && e.Target.Found():
		v.inputs[e.Target.Input] = e
	case e.Target != nil:
		v.inputs[inputOf(e.Target)] = nil
	}
}

// find returns the path of a result, which a killed search may have left on its way to earlier/N.
func (v *inventory) find(name string) string {
	if path := filepath.Join(v.dir, movingName, name); exists(path) {
		return path
	}
	return filepath.Join(v.dir, name)
}

func (v *inventory) text(name string) (text []byte, ok bool) {
	path := v.find(name)
	if !isFile(path) {
		return nil, false
	}
	text, err := os.ReadFile(path)
	return text, err == nil
}

// wrote reports whether one of resultNames is there, and is colorgo's.
func (v *inventory) wrote(name string) bool {
	switch name {
	case journalName:
		return isJournal(v.find(name))
	case queueName:
		return isFile(v.find(name)) && (v.wrote(journalName) || v.wrote(reportName))
	}
	text, ok := v.text(name)
	if !ok {
		return false
	}
	switch name {
	case reportName:
		return hasFields(text, "version", "command", "targets", "totals") || v.wrote(journalName) && isCutShort(text)
	case frontierName:
		return bytes.HasPrefix(text, []byte(`{"frontier_version":`))
	case wordsName:
		return bytes.HasPrefix(text, []byte(dictionary.Heading))
	case PatchName:
		return hasFields(text, "version", "covered", "by_seeds", "lines", "inputs")
	case HuntName:
		return hasFields(text, "version", "places", "targets", "findings")
	case TestsName:
		return hasFields(text, "version", "arguments", "run", "tests")
	case CoverageName:
		return bytes.HasPrefix(text, []byte(CoverageMark))
	case CoberturaName:
		return bytes.Contains(text, []byte(CoberturaMark))
	case PageName:
		return bytes.Contains(text, []byte("\n<title>colorgo report</title>\n"))
	case SummaryName:
		return v.wroteSummary(text)
	case FindingsName:
		return v.wroteFindings(text)
	}
	return false
}

// files lists what colorgo wrote and has not begun to move.
func (v *inventory) files() []string {
	inputs := append(v.patchInputs(), v.corpusInputs()...)
	for name := range v.inputs {
		if slices.Contains(inputDirs, filepath.Dir(name)) && v.holdsInput(name) {
			inputs = append(inputs, name)
		}
	}
	var names []string
	for _, name := range inputs {
		path := filepath.Join(v.dir, name)
		for _, file := range filesOf(v.format, path) {
			names = append(names, name+strings.TrimPrefix(file, path))
		}
	}
	for _, name := range resultNames {
		if v.wrote(name) {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return v.find(name) != filepath.Join(v.dir, name) })
}

// holdsInput follows no link, which could lead to anyone's files.
func (v *inventory) holdsInput(name string) bool {
	path := filepath.Join(v.dir, name)
	return isFolder(filepath.Dir(path)) && (v.format.IsFolder() && isFolder(path) || !v.format.IsFolder() && isFile(path))
}

// mayWriteInput reports whether a name is free, or is that of an input which is still as the search saved it.
func (v *inventory) mayWriteInput(name string) bool {
	if !exists(filepath.Join(v.dir, name)) {
		return true
	}
	confirmed, named := v.inputs[name]
	if !named || !v.holdsInput(name) {
		return false
	}
	if confirmed == nil {
		return true
	}
	flat, err := readInput(v.format, v.dir, name)
	return err == nil && confirmed.confirms(flat)
}

// patchInputs lists the covering inputs that patch.json names.
func (v *inventory) patchInputs() (names []string) {
	var result struct{ Inputs []struct{ Path string } }
	if text, _ := v.text(PatchName); !v.wrote(PatchName) || json.Unmarshal(text, &result) != nil {
		return nil
	}
	for _, input := range result.Inputs {
		names = append(names, input.Path)
	}
	return v.heldIn(PatchInputsName, names)
}

// heldIn returns those of paths that are inputs right within a folder.
func (v *inventory) heldIn(folder string, paths []string) (names []string) {
	for _, path := range paths {
		if name := filepath.Clean(path); filepath.Dir(name) == folder && v.holdsInput(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// summaryMark begins the last line of summary.md. People add to a summary, and it is then theirs.
const summaryMark = "\n<!-- colorgo "

func markSummary(text []byte) []byte {
	return fmt.Appendf(slices.Clip(text), "%s%s -->\n", summaryMark, checksum(text))
}

func (v *inventory) wroteSummary(text []byte) bool {
	if at := bytes.LastIndex(text, []byte(summaryMark)); at >= 0 {
		return bytes.Equal(text, markSummary(text[:at]))
	}
	// The first release left no mark.
	return bytes.HasPrefix(text, []byte("### Patch coverage\n\n")) && v.wrote(PatchName) ||
		bytes.HasPrefix(text, []byte("### Fault hunt\n\n")) && v.wrote(HuntName)
}

func (v *inventory) wroteFindings(text []byte) bool {
	type marked struct{ Properties struct{ Colorgo any } }
	var log struct {
		marked
		Runs []struct{ Results []*marked }
	}
	if !hasFields(text, "runs") {
		return false
	}
	if _ = json.Unmarshal(text, &log); log.Properties.Colorgo != nil { // a field of another type is only passed over
		return true
	}
	// The first release marked only the results.
	for _, run := range log.Runs {
		if len(run.Results) > 0 {
			return run.Results[0] != nil && run.Results[0].Properties.Colorgo != nil
		}
	}
	return v.wrote(journalName) && v.targets == 0
}

func hasFields(text []byte, names ...string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal(text, &fields) == nil && !slices.ContainsFunc(names, func(name string) bool { return fields[name] == nil })
}

// isCutShort recognises what a loss of power leaves of a JSON object.
func isCutShort(text []byte) bool {
	text, _, _ = bytes.Cut(text, []byte{0})
	return len(text) == 0 || text[0] == '{' && !json.Valid(text)
}

// isJournal also accepts one that was cut short within its header.
func isJournal(path string) bool {
	const opening = `{"format":"` + formatName + `"`
	if !isFile(path) {
		return false
	}
	file, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(opening))
	_, _ = file.Read(start) // what is not read stays zero
	written, _, _ := bytes.Cut(start, []byte{0})
	return strings.HasPrefix(opening, string(written)) || checkHeader(filepath.Dir(path)) == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
