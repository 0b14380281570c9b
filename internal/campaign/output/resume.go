package output

import (
	"errors"

	"github.com/colorgo/colorgo/internal/report"
)

// Start says what a search takes over from those before it in its folder.
type Start struct {
	// Earlier is where the folder's results were moved to, or "".
	Earlier string
	// Resumed means that the verdicts were kept. When another search's folder is resumed, only its inputs are.
	Resumed bool
	// Inputs are to be added to the seeds.
	Inputs [][]byte
	Spent  report.Totals
	// Frontier is what SaveFrontier was last given, if the verdicts were kept.
	Frontier []byte
}

// begin resumes the search in a claimed folder, or sets it aside and starts a new one.
func begin(c *claim, plan *Plan) (*recorder, Start, error) {
	h := plan.header()
	var start Start
	if err := c.removeTrials(); err != nil {
		return nil, start, err
	}
	if plan.Resume {
		saved, err := read(c.dir)
		switch {
		case errors.Is(err, errNoSearch):
		case err != nil:
			return nil, start, err
		case saved.header.Search == h.Search && saved.header.Share.equal(h.Share):
			return resume(c, saved, h)
		default:
			if start.Inputs, err = saved.Inputs(h.Report.Run.Parts); err != nil {
				return nil, start, err
			}
		}
	}
	var err error
	if start.Earlier, err = c.setAside(); err != nil {
		return nil, start, err
	}
	r, err := newRecorder(c, newSaved(c.dir, h))
	return r, start, err
}

func resume(c *claim, saved *Saved, h *header) (*recorder, Start, error) {
	start := Start{Resumed: true, Spent: saved.Report.Totals}
	if c.held.wrote(frontierName) {
		start.Frontier, _ = c.held.text(frontierName)
	}
	// The command may name the same program by another path.
	now := h.Report
	now.Targets, now.Crashes, now.Totals = saved.Report.Targets, saved.Report.Crashes, start.Spent
	now.Coverage = saved.Report.Coverage // it says which files of the corpus are ours
	saved.Report, saved.Interrupted = &now, false
	r, err := newRecorder(c, saved)
	if err != nil {
		return nil, start, err
	}
	if start.Inputs, err = r.reopen(); err != nil {
		return nil, start, errors.Join(err, r.journal.close())
	}
	return r, start, nil
}

// reopen marks the search as running, withdraws each verdict whose input is no longer
// the one that was confirmed, and returns the inputs to go on from.
func (r *recorder) reopen() ([][]byte, error) {
	if err := r.writeReport(); err != nil {
		return nil, err
	}
	var inputs [][]byte
	for i := range r.Report.Targets {
		t := &r.Report.Targets[i]
		if inputOf(t) == "" {
			continue
		}
		input, err := r.Input(inputOf(t))
		if err == nil {
			inputs = append(inputs, input)
		}
		if t.Found() && (err != nil || !r.verdicts[i].confirms(input)) {
			if err := r.recordTarget(i, report.Target{Target: t.Target, Status: report.NotReached}, nil, nil); err != nil {
				return nil, err
			}
		}
	}
	queued, err := r.queue.load()
	return append(inputs, queued...), err
}
