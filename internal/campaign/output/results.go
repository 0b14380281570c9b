package output

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/colorgo/colorgo/internal/input"
)

// The results that commands add to a search's.
const (
	PageName        = "report.html"
	SummaryName     = "summary.md"
	PatchName       = "patch.json"
	PatchInputsName = "inputs"
	CoberturaName   = "cobertura.xml"
	CoverageName    = "coverage.info"
	CorpusName      = "corpus"
	TestsName       = "tests.json"
	HuntName        = "hunt.json"
	FindingsName    = "findings.sarif"
)

// The marks by which results in other tools' formats are known as ours.
const (
	CoverageMark  = "TN:colorgo\n"
	CoberturaMark = `version="colorgo 1"`
)

// CheckFree fails if something of the user's is in the way of one of these results.
// A command asks before it searches.
func CheckFree(dir string, names ...string) error {
	if !slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) }) {
		return nil
	}
	if err := takeInventory(dir).checkFree(names...); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	return nil
}

func (v *inventory) checkFree(names ...string) error {
	for _, name := range names {
		path := filepath.Join(v.dir, name)
		if !exists(path) {
			continue
		}
		free := false
		if slices.Contains(resultNames, name) {
			free = v.find(name) == path && v.wrote(name)
		} else if info, err := os.Stat(path); err == nil { // a folder is shared with the user
			free = info.IsDir()
		}
		if !free {
			return inTheWay(name)
		}
	}
	return nil
}

func inTheWay(name string) error {
	return fmt.Errorf("its %s is not what colorgo wrote, and is in the way; move it, or choose another folder", name)
}

// WriteResult writes one of the results that commands add, unless the user has a file of that name.
func WriteResult(dir, name string, content []byte) error {
	if err := CheckFree(dir, name); err != nil {
		return err
	}
	if name == SummaryName {
		content = markSummary(content)
	}
	return WriteFile(dir, name, content)
}

// WritePatchInputs replaces the inputs that patch.json names, and returns the paths of the new ones within dir.
func WritePatchInputs(dir string, inputs [][]byte, format input.Format) ([]string, error) {
	for _, name := range (&inventory{dir: dir, format: format}).patchInputs() {
		if err := removeInput(format, filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	names := make([]string, len(inputs))
	for i, input := range inputs {
		names[i] = freeName(dir, PatchInputsName+"/patch-", i+1, ending(format))
		if err := writeInput(format, dir, names[i], input); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// freeName returns the first name, from a number on, that nothing in dir has.
func freeName(dir, prefix string, number int, suffix string) string {
	for exists(filepath.Join(dir, prefix+strconv.Itoa(number)+suffix)) {
		number++
	}
	return prefix + strconv.Itoa(number) + suffix
}
