package output

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
)

// killedSearch leaves a folder in which the first of two targets was reached.
func killedSearch(t *testing.T) string {
	dir := t.TempDir()
	f := mustOpen(t, dir, testPlan(2))
	must(t, f.Queue(nil), f.Queue([]byte("q\n\x00")), f.Flush(), f.Checkpoint(report.Totals{Seconds: 2, Executions: 100}))
	must(t, f.Settle(0, reached("first")), f.Crash([]byte("boom"), []int32{0}, 11), f.Close())
	return dir
}

func TestResume(t *testing.T) {
	dir := killedSearch(t)
	f := mustOpen(t, dir, resumed(testPlan(2)))
	expect(t, "pending", f.Pending(), testPlan(2).Targets[1:])
	expect(t, "inputs", texts(f.Start.Inputs), "first,,q\n\x00")
	must(t, f.Queue([]byte("q\n\x00")), f.Queue([]byte("new")), f.Settle(0, reached("second")))
	must(t, f.Crash([]byte("again"), []int32{0}, 11), f.Crash([]byte("other"), []int32{1}, 11))
	outcome := finish(t, f, report.Totals{Seconds: 1, Executions: 20}, false)

	expect(t, "results", results(t, dir), []string{"a.c:1 reached first", "a.c:2 reached second", "crash boom", "crash other"})
	expect(t, "totals", outcome.Totals, report.Totals{Seconds: 3, Executions: 120})
	expect(t, "executions of each", []int64{outcome.Targets[0].Executions, outcome.Targets[1].Executions}, []int64{10, 110})
	expect(t, "queued inputs", strings.Count(snapshot(t, dir)[queueName], "\n"), 3)
}

func TestResumeAfterLogsAreCutShort(t *testing.T) {
	whole := snapshot(t, killedSearch(t))
	for _, log := range []string{journalName, queueName} {
		for _, tail := range []string{"", "\x00\x00\n"} {
			for _, length := range cutsOf(whole[log]) {
				dir := killedSearch(t)
				must(t, os.WriteFile(filepath.Join(dir, log), []byte(whole[log][:length]+tail), 0o600))
				f := mustOpen(t, dir, resumed(testPlan(2)))
				kept := log != journalName || strings.Count(whole[log][:length], "\n") >= 2
				expect(t, "the verdict is kept", len(f.Pending()) == 1, kept)
				must(t, f.Queue([]byte("new")), f.Settle(len(f.Pending())-1, reached("second")))
				finish(t, f, report.Totals{}, false)
				expect(t, "second target", results(t, dir)[1], "a.c:2 reached second")
				saved, err := Read(dir)
				must(t, err)
				inputs, err := saved.Inputs(nil)
				must(t, err)
				expect(t, "last queued input", string(inputs[len(inputs)-1]), "new")
			}
		}
	}
}

// cutsOf returns the lengths around the ends of a log's lines.
func cutsOf(log string) []int {
	cuts := []int{0}
	for i := range len(log) {
		if log[i] == '\n' {
			cuts = append(cuts, i, i+1, min(i+2, len(log)))
		}
	}
	return cuts
}

func TestResumeWithdrawsVerdictsWithoutTheirInput(t *testing.T) {
	for _, spoil := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 2) }} {
		dir := killedSearch(t)
		must(t, spoil(filepath.Join(dir, "reached/a.c_1")))
		f := mustOpen(t, dir, resumed(testPlan(2)))
		expect(t, "pending targets", len(f.Pending()), 2)
		expect(t, "first target", results(t, dir)[0], "a.c:1 not-reached")
		must(t, f.Close())
	}
}

func TestKilledWhileSavingASmallerInput(t *testing.T) {
	dir := t.TempDir()
	f := mustOpen(t, dir, testPlan(1))
	must(t, f.Settle(0, reached("long input")), f.Settle(0, reached("short")), f.Close())
	must(t, WriteFile(dir, "reached/a.c_1", []byte("long input")), mustOpen(t, dir, resumed(testPlan(1))).Close())
	expect(t, "results", results(t, dir), []string{"a.c:1 reached long input"})
}

func TestAnotherSearchKeepsOnlyTheInputs(t *testing.T) {
	for name, change := range map[string]func(*Plan){
		"program":   func(p *Plan) { p.Program.Units[0].Hash++ },
		"arguments": func(p *Plan) { p.Setting = []string{"-v"} },
		"targets":   func(p *Plan) { p.Targets = p.Targets[:1] },
		"fault":     func(p *Plan) { p.Targets[0].Fault = &target.Fault{} },
		"shard":     func(p *Plan) { p.Share = &Share{Count: 2, Targets: []int{0}} },
	} {
		dir, plan := killedSearch(t), resumed(testPlan(2))
		change(&plan)
		f := mustOpen(t, dir, plan)
		expect(t, name+": first target", results(t, dir)[0], "a.c:1 not-reached")
		expect(t, name+": inputs", texts(f.Start.Inputs), "first,,q\n\x00")
		expect(t, name+": earlier", results(t, f.Start.Earlier)[0], "a.c:1 reached first")
		must(t, f.Close())
	}
}

func TestResumeAfterWritesFail(t *testing.T) {
	dir := killedSearch(t)
	f := mustOpen(t, dir, resumed(testPlan(2)))
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	// As on a full disk, the next line of the journal fits only in part.
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(f.recorder.journal.size) + 10, Max: limit.Max}))
	lineErr, inputErr := f.Settle(0, reached("second")), f.Crash(make([]byte, 1<<16), []int32{1}, 11)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit), f.Close())
	if lineErr == nil || inputErr == nil {
		t.Fatalf("got errors %v and %v, want both writes to fail", lineErr, inputErr)
	}
	expect(t, "after the failure", results(t, dir), []string{"a.c:1 reached first", "a.c:2 not-reached", "crash boom"})

	f = mustOpen(t, dir, resumed(testPlan(2)))
	must(t, f.Settle(0, reached("second")), f.Close())
	expect(t, "after resuming", results(t, dir), []string{"a.c:1 reached first", "a.c:2 reached second", "crash boom"})
}

func TestDamagedJournals(t *testing.T) {
	for line, want := range map[string]string{
		`not json`:                         "line 4 of journal.jsonl is damaged",
		`{"index":2,"target":{}}`:          "there is no target 2",
		`{"target":{"input":"../secret"}}`: "not within the folder",
		`{"crash":{"input":"/secret"}}`:    "not within the folder",
	} {
		dir := killedSearch(t)
		must(t, os.WriteFile(filepath.Join(dir, journalName), []byte(snapshot(t, dir)[journalName]+line+"\n"), 0o600))
		if _, err := Open(dir, resumed(testPlan(2))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("after %s: got error %v, want %q", line, err, want)
		}
		must(t, mustOpen(t, dir, testPlan(2)).Close()) // a new search can still set it aside
	}
}

// The folder in testdata was written by the first release. It must never be regenerated.
func TestVersion1StaysUsable(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/version1")))
	want := []string{"door.c:8 reached OPEN", "door.c:12 not-reached BOOM", "door.c:2 unreachable", "crash BOOM"}
	expect(t, "results", results(t, dir), want)
	saved, err := Read(dir)
	must(t, err)
	expect(t, "command", saved.Report.Command, []string{"./door", "@@"})
	expect(t, "executions", saved.Report.Totals.Executions, 300)
	detail, err := saved.Detail(0)
	must(t, err)
	expect(t, "place", detail.Place, report.Frame{Function: "main", File: "/src/door.c", Line: 8})

	merged := t.TempDir()
	_, err = Merge(merged, []string{dir})
	must(t, err)
	expect(t, "merged", results(t, merged), want)

	f := mustOpen(t, dir, resumed(testPlan(1)))
	expect(t, "inputs", texts(f.Start.Inputs), "OPEN,BOOM,....,OPEN,BOOM,...")
	must(t, f.Close())
}

func FuzzRead(f *testing.F) {
	journal, err := os.ReadFile("testdata/version1/" + journalName)
	must(f, err)
	f.Add(journal, []byte(`{"version":1,"finished":true}`))
	f.Fuzz(func(t *testing.T, journal, text []byte) {
		dir := t.TempDir()
		must(t, WriteFile(dir, journalName, journal), WriteFile(dir, reportName, text))
		merged := t.TempDir()
		if _, err := Merge(merged, []string{dir}); err == nil {
			results(t, merged)
		}
	})
}
