package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/report"
)

// Merged is the outcome of [Merge].
type Merged struct {
	Report *report.Report
	// Gaps has a sentence for each shard that is missing or unfinished.
	Gaps []string
	// Skipped lists the folders that were named but hold no search.
	Skipped []string
	// Earlier is where the results that were in the folder were moved to, or "".
	Earlier string
}

// Merge joins folders of one search into dir, which is then like that of a search with no shards.
func Merge(dir string, sources []string) (*Merged, error) {
	m := &Merged{}
	parts, err := m.readParts(dir, sources)
	if err != nil {
		return nil, err
	}
	m.Gaps = findGaps(parts)
	c, err := claimFolder(dir)
	if err != nil {
		return nil, fmt.Errorf("--out %s: %w", dir, err)
	}
	defer c.lock.Close()
	if m.Earlier, err = c.setAside(); err != nil {
		return nil, err
	}
	whole := *parts[0].header
	whole.Share, whole.Merged = nil, true
	r, err := newRecorder(c, newSaved(dir, &whole))
	if err != nil {
		return nil, err
	}
	m.Report, r.Report.Finished = r.Report, len(m.Gaps) == 0
	return m, errors.Join(r.join(parts), r.close())
}

func (m *Merged) readParts(dir string, sources []string) ([]*Saved, error) {
	out, _ := os.Stat(dir) // nil if it is yet to be made
	var parts []*Saved
	for _, source := range sources {
		part, err := Read(source)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, errNoSearch):
			m.Skipped = append(m.Skipped, source)
		case err != nil:
			return nil, err
		case os.SameFile(part.identity, out) && !part.header.Merged:
			return nil, fmt.Errorf("--out %s is one of the folders to merge; choose another", dir)
		case os.SameFile(part.identity, out): // a pattern that names the shards may match their earlier merge too
		case slices.ContainsFunc(parts, func(other *Saved) bool { return os.SameFile(part.identity, other.identity) }):
		case len(parts) > 0 && !sameSearch(part.header, parts[0].header):
			return nil, fmt.Errorf("%s and %s are different searches: their programs, arguments or targets differ", parts[0].dir, source)
		default:
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return nil, errors.New("none of the folders to merge holds a search")
	}
	return parts, nil
}

func sameSearch(a, b *header) bool {
	return a.Search == b.Search && slices.Equal(a.Targets, b.Targets)
}

// findGaps names the shards that are unfinished, and those of which there is no folder.
func findGaps(parts []*Saved) (gaps []string) {
	type shard struct{ index, count int }
	present := map[shard]bool{}
	var counts []int
	for _, part := range parts {
		name := "the search"
		if share := part.header.Share; share != nil {
			name, present[shard{share.Index, share.Count}] = "shard "+share.String(), true
			counts = append(counts, share.Count)
		}
		if part.Interrupted {
			gaps = append(gaps, fmt.Sprintf("%s in %s is unfinished: it was interrupted", name, part.dir))
		} else if !part.Report.Finished {
			gaps = append(gaps, fmt.Sprintf("%s in %s is unfinished: it is still running, or was killed", name, part.dir))
		}
	}
	slices.Sort(counts)
	for _, count := range slices.Compact(counts) {
		for index := range count {
			if !present[shard{index, count}] {
				gaps = append(gaps, fmt.Sprintf("shard %d/%d is missing", index, count))
			}
		}
	}
	return gaps
}

func (r *recorder) join(parts []*Saved) error {
	if err := r.joinTargets(parts); err != nil {
		return err
	}
	for _, part := range parts {
		r.Report.Totals = addTotals(r.Report.Totals, part.Report.Totals)
		if err := errors.Join(r.joinCrashes(part), r.joinQueue(part)); err != nil {
			return err
		}
	}
	r.Report.FindBlockers()
	return r.writeReport()
}

// joinTargets takes the best verdict on each target.
func (r *recorder) joinTargets(parts []*Saved) error {
	type choice struct {
		*event
		dir string
	}
	best := make([]choice, len(r.Report.Targets))
	for _, part := range parts {
		for i, index := range part.header.ownTargets() {
			if e := part.verdicts[i]; e != nil && (best[index].event == nil || better(e.Target, best[index].Target)) {
				best[index] = choice{event: e, dir: part.dir}
			}
		}
	}
	for index, c := range best {
		if c.event == nil {
			continue
		}
		input, err := confirmedInput(r.header.format(), c.dir, c.event)
		if err == nil {
			err = r.recordTarget(index, *c.Target, input, c.Detail)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// confirmedInput returns the input that a verdict names, if it names one.
func confirmedInput(format input.Format, dir string, e *event) ([]byte, error) {
	if inputOf(e.Target) == "" && !e.Target.Found() {
		return nil, nil
	}
	path := filepath.Join(dir, inputOf(e.Target))
	input, err := readInput(format, dir, inputOf(e.Target))
	if err == nil && e.Target.Found() && !e.confirms(input) {
		return nil, fmt.Errorf("%s has changed since it was confirmed; run that search again with --resume", path)
	}
	return input, err
}

func better(a, b *report.Target) bool {
	rank := func(t *report.Target) int {
		switch {
		case t.Found():
			return 3
		case t.Status == report.Unreachable:
			return 1
		case t.Blocked != nil: // that search saw a reason to doubt the proof
			return 2
		}
		return 0
	}
	return rank(a) > rank(b) || a.Found() && b.Found() && a.Seconds < b.Seconds
}

func (r *recorder) joinCrashes(part *Saved) error {
	for _, crash := range part.Report.Crashes {
		input, err := part.Input(crash.Input)
		if err == nil {
			err = r.recordCrash(crash, input)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (r *recorder) joinQueue(part *Saved) error {
	_, err := readQueue(filepath.Join(part.dir, queueName), func(input []byte) error {
		r.queue.add(input)
		return nil
	})
	return errors.Join(err, r.queue.flush())
}
