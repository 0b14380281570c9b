package output

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/campaign/convert"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
)

// An input is replayed under the name that it will keep, since a program may act on its name. Until the
// journal names it, a link that begins with trialPrefix does, so that a killed search leaves no false input for good.
const trialPrefix = ".colorgo-trial-"

// Try implements [search.Store].
func (f *Folder) Try(pending int, input []byte, replay func(path string)) error {
	return f.try(filepath.Join(reachedDir, f.recorder.names[f.indices[pending]]), input, replay)
}

// TryCrash implements [search.Store].
func (f *Folder) TryCrash(input []byte, stack []int32, status int, crashes func(path string) bool) error {
	crash := report.Crash{Status: status, Stack: convert.NewStack(f.program, stack)}
	f.tryingCrash.Lock()
	defer f.tryingCrash.Unlock()
	name, confirmed := f.recorder.nextCrashName(&crash), false
	if name == "" {
		return nil
	}
	if err := f.try(name, input, func(path string) { confirmed = crashes(path) }); err != nil || !confirmed {
		return err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.recorder.recordCrash(crash, input)
}

func (f *Folder) try(name string, input []byte, replay func(path string)) error {
	dir, format := f.recorder.dir, f.recorder.header.format()
	path, link := filepath.Join(dir, name), filepath.Join(dir, trialPrefix+strings.ReplaceAll(name, "/", "-"))
	_ = os.Symlink(name, link) // some shared folders have no links, and only a kill would make that matter
	defer os.Remove(link)
	f.mutex.Lock()
	err := writeInput(format, dir, name, input)
	f.mutex.Unlock()
	if err != nil {
		return err
	}
	replay(path)
	return removeInput(format, path)
}

// removeTrials removes the inputs that a killed search was trying.
func (c *claim) removeTrials() error {
	if c.held == nil {
		return nil
	}
	names, err := list(c.dir)
	for _, link := range names {
		if !strings.HasPrefix(link, trialPrefix) {
			continue
		}
		link = filepath.Join(c.dir, link)
		name, _ := os.Readlink(link)
		if _, recorded := c.held.inputs[name]; !recorded && slices.Contains(inputDirs, filepath.Dir(name)) && c.held.holdsInput(name) {
			err = errors.Join(err, removeInput(c.held.format, filepath.Join(c.dir, name)))
		}
		err = errors.Join(err, os.Remove(link))
	}
	return err
}

// Recheck withdraws each verdict of a resumed search for which holds says no, and returns how many.
// The environment, or a file that the program reads, may have changed. Their inputs stay in the queue.
func (f *Folder) Recheck(holds func(t *target.Target, path string) (bool, error)) (withdrawn int, err error) {
	r := f.recorder
	defer f.listPending()
	for i, index := range r.header.ownTargets() {
		t := r.Report.Targets[i]
		if !t.Found() {
			continue
		}
		path := filepath.Join(r.dir, t.Input)
		if ok, err := holds(&f.targets[index], path); err != nil {
			return withdrawn, err
		} else if ok {
			continue
		}
		input, err := r.Input(t.Input)
		if err != nil {
			return withdrawn, err
		}
		r.queue.add(input)
		if err := errors.Join(r.queue.flush(), r.recordTarget(i, report.Target{Target: t.Target, Status: report.NotReached}, nil, nil)); err != nil {
			return withdrawn, err
		}
		withdrawn++
		_ = removeInput(r.header.format(), path) // the journal no longer names it
	}
	return withdrawn, nil
}
