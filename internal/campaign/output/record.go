package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/colorgo/colorgo/internal/report"
)

// mostCrashes bounds the crashes in a folder, however often it is resumed or merged.
const mostCrashes = 1000

// recorder writes a folder. One goroutine uses it at a time.
type recorder struct {
	*Saved
	lock    *os.File
	journal logFile
	queue   *queue
	// names holds the file name of each target's input.
	names     []string
	crashKeys map[string]bool
}

// newRecorder takes over a claimed folder that holds what saved says, and starts its journal if it has none.
func newRecorder(c *claim, saved *Saved) (*recorder, error) {
	r := &recorder{
		Saved: saved, lock: c.lock, crashKeys: map[string]bool{},
		journal: logFile{path: filepath.Join(c.dir, journalName), size: saved.journalSize},
		queue:   newQueue(filepath.Join(c.dir, queueName)),
	}
	allNames := c.inputNames(saved.header)
	for _, index := range saved.header.ownTargets() {
		r.names = append(r.names, allNames[index])
	}
	for i := range saved.Report.Crashes {
		r.crashKeys[crashKey(&saved.Report.Crashes[i])] = true
	}
	if r.journal.size > 0 {
		return r, nil
	}
	if err := r.journal.appendJSON(saved.header); err != nil {
		return nil, errors.Join(err, r.journal.close())
	}
	return r, nil
}

// recordTarget saves the verdict on the report's index-th target, with its confirmed or closest input.
func (r *recorder) recordTarget(index int, t report.Target, input []byte, detail json.RawMessage) error {
	e := &event{Index: index, Target: &t, Detail: detail}
	if t.Found() {
		t.Input, e.Checksum = filepath.Join(reachedDir, r.names[index]), checksum(input)
	} else if t.Blocked != nil {
		t.Blocked.Closest = filepath.Join(closestDir, r.names[index])
	}
	if !t.Found() || !r.Report.Targets[index].Found() {
		return r.record(e, inputOf(&t), input)
	}
	// A smaller input takes the place of the first. The line goes ahead and vouches for both,
	// so that the verdict stands wherever a kill falls.
	e.Replaces = r.verdicts[index].Checksum
	if err := r.record(e, "", nil); err != nil {
		return err
	}
	return writeInput(r.header.format(), r.dir, t.Input, input)
}

// nextCrashName returns the name that a crash would be saved under, or "" if there is no room or one like it is there.
func (r *recorder) nextCrashName(crash *report.Crash) string {
	if r.crashKeys[crashKey(crash)] || len(r.Report.Crashes) >= mostCrashes {
		return ""
	}
	return freeName(r.dir, crashesDir+"/", len(r.Report.Crashes), ending(r.header.format()))
}

// recordCrash saves a crash, if it has a name to get.
func (r *recorder) recordCrash(crash report.Crash, input []byte) error {
	if crash.Input = r.nextCrashName(&crash); crash.Input == "" {
		return nil
	}
	r.crashKeys[crashKey(&crash)] = true
	return r.record(&event{Crash: &crash}, crash.Input, input)
}

func crashKey(crash *report.Crash) string {
	const framesCompared = 4
	return fmt.Sprint(crash.Status, crash.Stack[:min(len(crash.Stack), framesCompared)])
}

func (r *recorder) record(e *event, path string, input []byte) error {
	if path != "" {
		if err := writeInput(r.header.format(), r.dir, path, input); err != nil {
			return err
		}
	}
	if err := r.journal.appendJSON(e); err != nil {
		return err
	}
	r.apply(e)
	e.Detail = nil // it is only ever read from the journal
	return nil
}

func (r *recorder) writeReport() error {
	file := reportFile{Report: r.Report, Interrupted: r.Interrupted}
	if r.header.Share != nil {
		file.Shard = r.header.Share.String()
	}
	text, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(r.dir, reportName, append(text, '\n'))
}

func (r *recorder) close() error {
	return errors.Join(r.journal.close(), r.queue.log.close(), r.lock.Close())
}
