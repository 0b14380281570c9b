// Package output keeps a search's results in its output folder.
package output

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
)

// Folder is an open output folder. It is the search's [search.Store].
type Folder struct {
	dir     string
	program *graph.Program

	mutex  sync.Mutex
	report report.Report
	staged map[string]bool
}

// Open creates a folder for a search of command, with targets of these names.
func Open(dir string, program *graph.Program, command, targets []string) (*Folder, error) {
	f := &Folder{dir: dir, program: program, report: report.Report{Version: report.Version, Command: command}, staged: map[string]bool{}}
	for _, name := range targets {
		f.report.Targets = append(f.report.Targets, report.Target{Target: name, Status: search.NotReached})
	}
	return f, os.MkdirAll(dir, 0o777)
}

// Stage implements [search.Store].
func (f *Folder) Stage(job int, input []byte) (string, error) {
	path := filepath.Join(f.dir, fmt.Sprintf(".input%d", job))
	f.mutex.Lock()
	f.staged[path] = true
	f.mutex.Unlock()
	return path, os.WriteFile(path, input, 0o666)
}

// Settle implements [search.Store].
func (f *Folder) Settle(index int, verdict search.Verdict) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	entry := report.NewTarget(f.program, f.report.Targets[index].Target, &verdict)
	entry.Input = filepath.Join("reached", fileName(entry.Target))
	f.report.Targets[index] = entry
	return f.write(entry.Input, verdict.Input)
}

// Queue implements [search.Store].
func (f *Folder) Queue([]byte) error { return nil }

// Crash implements [search.Store].
func (f *Folder) Crash(input []byte, stack []int32, status int) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	crash := report.Crash{Input: fmt.Sprintf("crashes/%d", len(f.report.Crashes)), Status: status, Stack: report.NewStack(f.program, stack)}
	f.report.Crashes = append(f.report.Crashes, crash)
	return f.write(crash.Input, input)
}

// Finish records the targets that were not found, and writes the report.
func (f *Folder) Finish(verdicts []search.Verdict, totals report.Totals) (*report.Report, error) {
	for path := range f.staged {
		os.Remove(path)
	}
	for i := range verdicts {
		entry := &f.report.Targets[i]
		if entry.Found() {
			continue
		}
		if *entry = report.NewTarget(f.program, entry.Target, &verdicts[i]); entry.Blocked != nil {
			entry.Blocked.Closest = filepath.Join("closest", fileName(entry.Target))
			if err := f.write(entry.Blocked.Closest, verdicts[i].Input); err != nil {
				return nil, err
			}
		}
	}
	f.report.Totals, f.report.Finished = totals, true
	text, err := json.MarshalIndent(&f.report, "", "  ")
	if err != nil {
		return nil, err
	}
	return &f.report, f.write("report.json", append(text, '\n'))
}

func (f *Folder) write(name string, content []byte) error {
	path := filepath.Join(f.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

func fileName(target string) string { return strings.NewReplacer(":", "_", "/", "_").Replace(target) }
