package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/report"
)

// Saved is what a folder holds.
type Saved struct {
	// Report has every result so far, also if the search still runs or was killed.
	Report *report.Report
	// Interrupted means that a signal or an error ended the search before its budget did.
	Interrupted bool

	dir      string
	identity os.FileInfo
	header   *header
	// verdicts holds each target's last line in the journal, or nil.
	verdicts    []*event
	journalSize int64
}

// reportFile is the form of report.json.
type reportFile struct {
	*report.Report
	Shard       string `json:"shard,omitempty"`
	Interrupted bool   `json:"interrupted,omitempty"`
}

// Read returns the results in a folder, and changes nothing there.
func Read(dir string) (*Saved, error) {
	s, err := read(dir)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", dir, err)
	}
	return s, nil
}

func read(dir string) (*Saved, error) {
	identity, err := os.Stat(dir)
	if err != nil {
		return nil, cause(err)
	}
	// In this order, the journal is never behind the report of a search that is running.
	text, reportErr := os.ReadFile(filepath.Join(dir, reportName))
	s, err := readJournal(dir)
	if err != nil {
		return nil, err
	}
	if reportErr != nil && !errors.Is(reportErr, fs.ErrNotExist) {
		return nil, reportErr
	}
	s.identity = identity
	s.takeReport(text)
	return s, nil
}

// newSaved returns the state of a search that has found nothing yet.
func newSaved(dir string, h *header) *Saved {
	own := h.ownTargets()
	s := &Saved{Report: new(h.Report), dir: dir, header: h, verdicts: make([]*event, len(own))}
	s.Report.Targets = make([]report.Target, len(own))
	for i, index := range own {
		s.Report.Targets[i] = report.Target{Target: h.Targets[index], Status: report.NotReached}
	}
	return s
}

func readJournal(dir string) (s *Saved, err error) {
	lines := 0
	size, err := readLines(filepath.Join(dir, journalName), func(line []byte) error {
		if lines++; lines == 1 {
			h, err := parseHeader(line)
			if err == nil {
				s = newSaved(dir, h)
			}
			return err
		}
		e, err := parseEvent(line, len(s.verdicts))
		if err == nil {
			s.apply(e)
		}
		return err
	})
	switch {
	case errors.Is(err, errNewer), errors.Is(err, errNoSearch), err != nil && lines == 0:
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("line %d of %s is damaged: %w", lines, journalName, err)
	case s == nil:
		return nil, errNoSearch
	}
	s.journalSize = size
	return s, nil
}

func (s *Saved) apply(e *event) {
	switch {
	case e.Crash != nil:
		s.Report.Crashes = append(s.Report.Crashes, *e.Crash)
	case e.Target != nil:
		s.Report.Targets[e.Index], s.verdicts[e.Index] = *e.Target, e
	}
}

// takeReport adds what only report.json knows: the totals, and how the search ended.
// One that is missing or damaged counts as that of a search which was killed.
func (s *Saved) takeReport(text []byte) {
	file := reportFile{Report: &report.Report{}}
	if json.Unmarshal(text, &file) != nil || file.Version == 0 {
		return
	}
	file.Targets, file.Crashes = s.Report.Targets, s.Report.Crashes
	s.Report, s.Interrupted = file.Report, file.Interrupted
}

// Detail returns what was kept of the way to the report's i-th target, or nil.
func (s *Saved) Detail(i int) (*report.Detail, error) {
	if s.verdicts[i] == nil || len(s.verdicts[i].Detail) == 0 {
		return nil, nil
	}
	detail := &report.Detail{}
	if err := json.Unmarshal(s.verdicts[i].Detail, detail); err != nil {
		return nil, fmt.Errorf("read %s: the story of %s is damaged: %w", s.dir, s.Report.Targets[i].Target, err)
	}
	return detail, nil
}

// Input returns the flat form of an input by the path that the report gives for it.
func (s *Saved) Input(path string) ([]byte, error) { return readInput(s.header.format(), s.dir, path) }

// IsFolder reports whether a search has used dir for its output.
func IsFolder(dir string) bool {
	err := checkHeader(dir)
	return err == nil || errors.Is(err, errNewer)
}

// ShareOf returns the part of a search that a folder holds, or nil if it holds no shard.
func ShareOf(dir string) *Share {
	if h, err := readHeader(dir); err == nil {
		return h.Share
	}
	return nil
}

func checkHeader(dir string) error {
	_, err := readHeader(dir)
	return err
}

func readHeader(dir string) (h *header, err error) {
	enough := errors.New("the first line is read")
	_, err = readLines(filepath.Join(dir, journalName), func(line []byte) (err error) {
		if h, err = parseHeader(line); err != nil {
			return err
		}
		return enough
	})
	switch {
	case errors.Is(err, enough):
		return h, nil
	case err == nil:
		return nil, errNoSearch
	}
	return nil, err
}

// Inputs returns the inputs that the report names and that are still there, then the queue, for a search that has a layout.
func (s *Saved) Inputs(layout input.Layout) ([][]byte, error) {
	inputs := s.namedInputs()
	_, err := readQueue(filepath.Join(s.dir, queueName), func(input []byte) error {
		inputs = append(inputs, input)
		return nil
	})
	for i := range inputs {
		inputs[i] = layout.From(s.header.format().Layout, inputs[i])
	}
	return inputs, err
}

func (s *Saved) namedInputs() (inputs [][]byte) {
	for i := range s.Report.Targets {
		if t := &s.Report.Targets[i]; inputOf(t) != "" {
			if input, err := s.Input(inputOf(t)); err == nil {
				inputs = append(inputs, input)
			}
		}
	}
	return inputs
}
