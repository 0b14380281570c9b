package output

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/colorgo/colorgo/internal/campaign/convert"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/search/dictionary"
	"github.com/colorgo/colorgo/internal/target"
)

// mostFullDetail is how many bytes of detail a search writes before it keeps them brief. Thousands
// of targets deep in a large program would otherwise spend a sixth of the time on them.
const mostFullDetail = 4 << 20

// Folder is an output folder that a search is writing. It is the search's [search.Store].
type Folder struct {
	// Start says what the folder held when it was opened.
	Start Start
	// FindNear, unless it is nil, picks a miss's near match among the crashes, once the search has ended.
	FindNear func([]report.Crash) *report.Near

	program *graph.Program
	sources report.Sources
	targets []target.Target
	pending []target.Target
	// indices gives the position in the report of each pending target.
	indices     []int
	detailBytes atomic.Int64

	mutex    sync.Mutex
	recorder *recorder
	// tryingCrash is held while the next crash's name is taken.
	tryingCrash sync.Mutex
}

// Open takes a folder for a search, until Close. It refuses one that is in use, that a newer
// version wrote, or that holds other files and no search.
func Open(dir string, plan Plan) (*Folder, error) {
	c, err := claimFolder(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{program: plan.Program, targets: plan.Targets}
	if f.recorder, f.Start, err = begin(c, &plan); err != nil {
		c.lock.Close()
		return nil, err
	}
	f.listPending()
	return f, nil
}

func (f *Folder) listPending() {
	f.pending, f.indices = nil, nil
	for i, index := range f.recorder.header.ownTargets() {
		if !f.recorder.Report.Targets[i].Found() {
			f.pending, f.indices = append(f.pending, f.targets[index]), append(f.indices, i)
		}
	}
}

// Pending returns the targets to search for. Settle and Finish count targets as it does.
func (f *Folder) Pending() []target.Target { return f.pending }

// Settle implements [search.Store]. It saves the verdict's bytes, whatever the program did to the staged file.
func (f *Folder) Settle(pending int, verdict search.Verdict) error {
	verdict.Input = f.recorder.header.format().Canonical(verdict.Input) // as it will be read back
	entry := convert.NewTarget(f.program, f.pending[pending].Name, &verdict, &f.sources)
	if !entry.Found() && f.FindNear != nil {
		entry.Near = f.FindNear(f.recorder.Report.Crashes)
	}
	entry.Seconds += f.Start.Spent.Seconds
	entry.Executions += f.Start.Spent.Executions
	entry.Queries += f.Start.Spent.Queries
	detail, err := json.Marshal(convert.NewDetail(f.program, &f.pending[pending], &verdict, &f.sources, f.detailBytes.Load() > mostFullDetail))
	if err != nil {
		return err
	}
	f.detailBytes.Add(int64(len(detail)))
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.recorder.recordTarget(f.indices[pending], entry, verdict.Input, detail)
}

// Queue implements [search.Store]. The input reaches the disk with the next Flush.
func (f *Folder) Queue(input []byte) error {
	f.recorder.queue.add(input)
	return nil
}

// Flush writes the inputs that were queued since the last time.
// Flush, Checkpoint and Finish must not run at the same time as each other.
func (f *Folder) Flush() error { return f.recorder.queue.flush() }

// SaveFrontier keeps what a resumed search can go on from.
func (f *Folder) SaveFrontier(text []byte) error { return f.save(frontierName, text) }

// SaveWords adds to the folder's dictionary.
func (f *Folder) SaveWords(words []string) error {
	if len(words) == 0 {
		return nil
	}
	text, _ := (&inventory{dir: f.recorder.dir}).text(wordsName)
	if earlier, err := dictionary.Parse(text, math.MaxInt); err == nil {
		for _, token := range earlier.Tokens {
			words = append(words, string(token))
		}
	}
	slices.Sort(words)
	return f.save(wordsName, dictionary.Format(slices.Compact(words)))
}

// save writes a file, unless the user has one of that name.
func (f *Folder) save(name string, text []byte) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if dir := f.recorder.dir; !exists(filepath.Join(dir, name)) || (&inventory{dir: dir}).wrote(name) {
		return WriteFile(dir, name, text)
	}
	return nil
}

// Checkpoint writes the report of a search that is still running.
func (f *Folder) Checkpoint(totals report.Totals) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.recorder.Report.Totals = resumedTotals(f.Start.Spent, totals)
	return f.recorder.writeReport()
}

// Finish records the pending targets that were not found, and writes the last report.
// Even beside an error it returns the report, which then has only what was saved.
func (f *Folder) Finish(verdicts []search.Verdict, totals report.Totals, interrupted bool) (*report.Report, error) {
	r := f.recorder
	err := f.Flush()
	for i := range verdicts[:min(len(verdicts), len(f.pending))] { // the rest are unrecorded
		if err == nil && !r.Report.Targets[f.indices[i]].Found() {
			err = f.Settle(i, verdicts[i])
		}
	}
	r.Report.FindBlockers()
	r.Report.Finished, r.Interrupted = true, interrupted || err != nil
	if reportErr := f.Checkpoint(totals); err == nil {
		err = reportErr
	}
	return r.Report, err
}

// Close gives the folder up.
func (f *Folder) Close() error { return f.recorder.close() }
