package output

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/colorgo/colorgo/internal/report"
)

// Queued returns every input that this search, or one that it resumes, has kept.
func (f *Folder) Queued() (inputs [][]byte, err error) {
	if err := f.Flush(); err != nil {
		return nil, err
	}
	_, err = readQueue(filepath.Join(f.recorder.dir, queueName), func(input []byte) error {
		inputs = append(inputs, input)
		return nil
	})
	return inputs, err
}

// SaveCoverage replaces the corpus of new inputs. Their names come from their content, so that corpora can be copied together.
func (f *Folder) SaveCoverage(coverage report.Coverage, corpus [][]byte, lcov []byte, blockers func(*report.Report) []report.Blocker) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	r, format := f.recorder, f.recorder.header.format()
	coverage.Inputs = []string{}
	for _, input := range corpus {
		sum := sha256.Sum256(input)
		name := fmt.Sprintf("%s/%x%s", CorpusName, sum[:12], ending(format))
		if coverage.Inputs = append(coverage.Inputs, name); exists(filepath.Join(r.dir, name)) {
			continue
		}
		if err := writeInput(format, r.dir, name, input); err != nil {
			return err
		}
	}
	for _, name := range (&inventory{dir: r.dir, format: format}).corpusInputs() {
		if slices.Contains(coverage.Inputs, name) {
			continue
		}
		if err := removeInput(format, filepath.Join(r.dir, name)); err != nil {
			return err
		}
	}
	r.Report.Coverage, r.Report.Blockers = &coverage, blockers(r.Report)
	return WriteResult(r.dir, CoverageName, lcov)
}

// corpusInputs lists the new inputs that report.json names.
func (v *inventory) corpusInputs() (names []string) {
	var result struct{ Coverage report.Coverage }
	if text, _ := v.text(reportName); json.Unmarshal(text, &result) != nil {
		return nil
	}
	return v.heldIn(CorpusName, result.Coverage.Inputs)
}

// ResultInputs lists the inputs that are results: those of targets, of crashes, of a patch and of a corpus.
func (s *Saved) ResultInputs() (names []string) {
	for i := range s.Report.Targets {
		if t := &s.Report.Targets[i]; t.Found() {
			names = append(names, t.Input)
		}
	}
	for _, crash := range s.Report.Crashes {
		names = append(names, crash.Input)
	}
	v := &inventory{dir: s.dir, format: s.header.format()}
	return slices.Concat(v.patchInputs(), names, v.corpusInputs())
}

// Result returns the text of a result that a command has added, or nil.
func (s *Saved) Result(name string) []byte {
	v := &inventory{dir: s.dir}
	if text, _ := v.text(name); v.wrote(name) {
		return text
	}
	return nil
}
