package trace_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/trace"
)

func TestRuntimeEvents(t *testing.T) {
	config := build(t, "events.c", "-O1")
	run := func(t *testing.T, task string, input []byte) *trace.Trace {
		t.Helper()
		config.Args, config.TimeLimit = []string{task}, time.Minute
		e := start(t, config)
		result, err := e.Run(input, executor.Traced)
		if err != nil || result.Outcome != executor.Exited || result.Status != 3 {
			t.Fatalf("%+v, %v", result, err)
		}
		return e.Trace()
	}

	t.Run("a labelled size comes with the room that is left", func(t *testing.T) {
		pins := eventsOf(run(t, "copy", []byte("\x05hello")), trace.Pin)
		if len(pins) != 2 || pins[0].Use != trace.Size || pins[0].Value != 5 || pins[0].Limit-pins[0].Base != 32 {
			t.Errorf("%+v", pins)
		}
	})
	t.Run("a cursor is pinned once", func(t *testing.T) {
		pins := eventsOf(run(t, "walk", []byte{7}), trace.Pin)
		if len(pins) != 1 || pins[0].Use != trace.Store || pins[0].Value != pins[0].Base+7 || pins[0].Limit-pins[0].Base != 1<<16 {
			t.Errorf("%+v", pins)
		}
	})
	t.Run("a large table is pinned and counted", func(t *testing.T) {
		tr := run(t, "large", []byte{1, 2})
		if losses := eventsOf(tr, trace.Loss); len(losses) != 1 || losses[0].Cause != trace.LargeTable || len(eventsOf(tr, trace.Pin)) != 1 {
			t.Errorf("%+v", tr.Events)
		}
	})
	t.Run("compared text is located without its newline", func(t *testing.T) {
		tr := run(t, "text", []byte("a=key\n"))
		texts := eventsOf(tr, trace.Text)
		if len(texts) != 1 || texts[0].Offset != 2 || texts[0].Length != 3 || string(texts[0].Bytes) != "keyword" {
			t.Errorf("%+v", texts)
		}
		if !tr.InputRead() || tr.BytesRead() != 6 || tr.Wanted() != 1<<20 {
			t.Errorf("read %v, %d bytes, wanted %d", tr.InputRead(), tr.BytesRead(), tr.Wanted())
		}
	})
	t.Run("two processes share a trace", func(t *testing.T) {
		if err := run(t, "fork", bytes.Repeat([]byte("ab"), 50)).Check(); err != nil {
			t.Error(err)
		}
	})
	t.Run("an argument can be the input", func(t *testing.T) {
		e := start(t, executor.Config{Program: config.Program, Graph: config.Graph, Args: []string{"@@"}, InputAsArgument: true})
		if _, err := e.Run([]byte("abcdef"), executor.Traced); err != nil {
			t.Fatal(err)
		}
		texts := eventsOf(e.Trace(), trace.Text)
		if len(texts) == 0 || texts[0].Length != 6 || string(texts[0].Bytes) != "copy" || e.Trace().Check() != nil {
			t.Errorf("%+v, %v", texts, e.Trace().Check())
		}
	})
	mebibyte := bytes.Repeat([]byte("x"), 1<<20)
	t.Run("work on each byte of a mebibyte fits", func(t *testing.T) {
		if tr := run(t, "hash", mebibyte); tr.Cut || len(eventsOf(tr, trace.Branch)) < 1<<20 {
			t.Errorf("cut %v, with %d events", tr.Cut, len(tr.Events))
		}
	})
	t.Run("a full table ends tracing but not the run", func(t *testing.T) {
		if tr := run(t, "overflow", mebibyte); !tr.Cut {
			t.Errorf("%d records did not fill the table", tr.NumLabels())
		}
	})
}

func TestThinning(t *testing.T) {
	config := build(t, "events.c", "-O1")
	config.Args = []string{"hash"}
	e, input := start(t, config), bytes.Repeat([]byte("x"), 20000)
	run := func(thinning executor.Thinning) *trace.Trace {
		e.SetThinning(thinning)
		if result, err := e.Run(input, executor.Traced); err != nil || result.Status != 3 {
			t.Fatalf("%+v, %v", result, err)
		}
		if err := e.Trace().Check(); err != nil {
			t.Fatal(err)
		}
		return e.Trace()
	}
	branchSteps := func(tr *trace.Trace) map[int32]bool {
		steps := map[int32]bool{}
		for _, event := range eventsOf(tr, trace.Branch) {
			steps[event.Step] = true
		}
		return steps
	}
	whole := run(executor.Thinning{})
	path, labels, branches := slices.Clone(whole.Path), whole.NumLabels(), branchSteps(whole)
	end := int32(len(path))
	if whole.IsThinned(0, end) || len(branches) < 2*len(input) {
		t.Fatalf("the whole trace has %d branches, and losses %v", len(branches), eventsOf(whole, trace.Loss))
	}
	from := end - 1000
	for _, thinning := range []executor.Thinning{{Budget: 100}, {Budget: 100, From: int(from), LaterBudget: 2000}} {
		tr := run(thinning)
		if !slices.Equal(tr.Path, path) || tr.NumLabels() > labels/20 || tr.IsThinned(0, 99) {
			t.Errorf("%+v: %d of %d steps, and %d of %d labels", thinning, len(tr.Path), len(path), tr.NumLabels(), labels)
		}
		if thinning.LaterBudget != 0 && tr.IsThinned(from, end) {
			t.Errorf("%+v: the last steps are thinned", thinning)
		}
		kept := branchSteps(tr)
		for step := range branches {
			if !kept[step] && !tr.IsThinned(step, step) {
				t.Fatalf("%+v: the branch at step %d is lost, and no event says so", thinning, step)
			}
		}
	}
	if again := run(executor.Thinning{}); again.NumLabels() != labels {
		t.Errorf("after thinned runs there are %d labels, and not %d", again.NumLabels(), labels)
	}
}

func eventsOf(tr *trace.Trace, kind trace.EventKind) (events []*trace.Event) {
	for i := range tr.Events {
		if tr.Events[i].Kind == kind {
			events = append(events, &tr.Events[i])
		}
	}
	return events
}
