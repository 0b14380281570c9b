package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/filelock"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/search/explain"
	"github.com/colorgo/colorgo/internal/target"
)

// testPlan has the targets a.c:1 to a.c:count, in a function with a block for each line.
func testPlan(count int) Plan {
	m := &graph.Module{Hash: 1, Files: []string{"/src/a.c"}, Symbols: []graph.Symbol{{Name: "main"}}}
	m.Funcs = []graph.Func{{Name: "main", Line: 1, NumBlocks: int32(count)}}
	plan := Plan{Report: report.Report{Version: report.Version, Command: []string{"./a", "@@"}}}
	for i := range int32(count) {
		m.Blocks = append(m.Blocks, graph.Block{FirstLine: i, NumLines: 1, End: graph.EndReturn})
		m.Lines = append(m.Lines, graph.Line{Number: i + 1})
		plan.Targets = append(plan.Targets, target.Target{Name: fmt.Sprint("a.c:", i+1), Steps: []target.Step{{Probes: []int32{i}}}})
	}
	plan.Program = graph.Link([]*graph.Module{m})
	return plan
}

func resumed(plan Plan) Plan {
	plan.Resume = true
	return plan
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t testing.TB, dir string, plan Plan) *Folder {
	t.Helper()
	f, err := Open(dir, plan)
	must(t, err)
	return f
}

func reached(input string) search.Verdict {
	return search.Verdict{Status: report.Reached, Input: []byte(input), Elapsed: time.Second, Executions: 10}
}

// finish ends a search in which whatever was not settled was missed, with the closest input "near".
func finish(t testing.TB, f *Folder, totals report.Totals, interrupted bool) *report.Report {
	t.Helper()
	missed := search.Verdict{Status: report.NotReached, Input: []byte("near"), Obstacle: &explain.Obstacle{Cause: report.BudgetSpent}}
	outcome, err := f.Finish(slices.Repeat([]search.Verdict{missed}, len(f.Pending())), totals, interrupted)
	must(t, err, f.Close())
	return outcome
}

// results tells what a reader finds in dir: each target's status and input, then each crash's input.
func results(t testing.TB, dir string) (lines []string) {
	t.Helper()
	saved, err := Read(dir)
	must(t, err)
	content := func(path string) string {
		if path == "" {
			return ""
		}
		input, err := saved.Input(path)
		must(t, err)
		return " " + string(input)
	}
	for _, entry := range saved.Report.Targets {
		lines = append(lines, entry.Target+" "+string(entry.Status)+content(inputOf(&entry)))
	}
	for _, crash := range saved.Report.Crashes {
		lines = append(lines, "crash"+content(crash.Input))
	}
	return lines
}

func expect[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func texts(inputs [][]byte) string { return string(bytes.Join(inputs, []byte(","))) }

// snapshot returns the content of every file under dir.
func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	}))
	return files
}

func TestResultsAreReadableAtOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "résultats 1")
	f := mustOpen(t, dir, testPlan(2))
	must(t, f.Settle(1, reached("long input")), f.Settle(1, reached("short")))
	must(t, f.Crash([]byte("boom"), []int32{0}, 11), f.Crash([]byte("same stack"), []int32{0}, 11))
	expect(t, "while running", results(t, dir), []string{"a.c:1 not-reached", "a.c:2 reached short", "crash boom"})

	outcome := finish(t, f, report.Totals{Executions: 7}, false)
	expect(t, "at the end", results(t, dir), []string{"a.c:1 not-reached near", "a.c:2 reached short", "crash boom"})
	saved, err := Read(dir)
	must(t, err)
	expect(t, "report", saved.Report, outcome)
	detail, err := saved.Detail(1)
	must(t, err)
	expect(t, "line of the detail", detail.Place.Line, 2)
}

func TestNoTargets(t *testing.T) {
	dir := t.TempDir()
	finish(t, mustOpen(t, dir, testPlan(0)), report.Totals{}, false)
	if text := snapshot(t, dir)[reportName]; !strings.Contains(text, `"targets": []`) {
		t.Errorf("report.json lacks an empty list of targets:\n%s", text)
	}
}

func TestTriedFileIsNotTrusted(t *testing.T) {
	dir, victim, plan := t.TempDir(), filepath.Join(t.TempDir(), "victim"), testPlan(1)
	plan.Extension = ".png"
	f := mustOpen(t, dir, plan)
	must(t, os.WriteFile(victim, []byte("precious"), 0o600))
	must(t, f.Try(0, []byte("first"), func(path string) {
		expect(t, "path", path, filepath.Join(dir, "reached/a.c_1.png"))
		must(t, os.Remove(path), os.Symlink(victim, path))
	}))
	must(t, f.Try(0, []byte("second"), func(path string) { must(t, os.WriteFile(path, []byte("rewritten"), 0o600)) }))
	must(t, f.Settle(0, reached("second")))
	finish(t, f, report.Totals{}, false)

	expect(t, "saved input", snapshot(t, dir)["reached/a.c_1.png"], "second")
	expect(t, "file behind the link", snapshot(t, filepath.Dir(victim))["victim"], "precious")
}

func TestFileNames(t *testing.T) {
	long := strings.Repeat("é", 300)
	got := fileNames([]string{"a/b.c:1", "a_b.c:1", "A/b.c:1", "../x", "-rf", "ns::f(int)", "mon café.c:2", "", long, long + "x"}, ".x")
	expect(t, "names", got, []string{
		"a_b.c_1.x", "a_b.c_1@2.x", "A_b.c_1@3.x", "_._x.x", "_rf.x", "ns__f_int_.x", "mon_café.c_2.x", "_.x",
		long[:160] + ".x", long[:160] + "@2.x",
	})
}

func TestRefusedFoldersAreUntouched(t *testing.T) {
	busy := t.TempDir()
	defer mustOpen(t, busy, testPlan(1)).Close()
	holding := func(name, content string) string {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		return dir
	}
	for dir, want := range map[string]error{
		busy:                                filelock.ErrHeld,
		holding("thesis.tex", "x"):          errForeign,
		holding(reportName, "{}"):           errForeign,
		holding(journalName, "{\"a\":1}\n"): errForeign,
		holding(journalName, `{"format":"colorgo output","version":99,"targets":{}}`+"\n"): errNewer,
	} {
		before := snapshot(t, dir)
		if _, err := Open(dir, resumed(testPlan(1))); !errors.Is(err, want) {
			t.Errorf("with %v: got error %v, want %v", before, err, want)
		}
		expect(t, "refused folder", snapshot(t, dir), before)
	}
}

func TestRunningAgainKeepsEarlierResults(t *testing.T) {
	dir := t.TempDir()
	for i, input := range []string{"one", "two", "three"} {
		f := mustOpen(t, dir, testPlan(1))
		if i > 0 {
			expect(t, "earlier", f.Start.Earlier, filepath.Join(dir, "earlier", fmt.Sprint(i)))
		}
		must(t, f.Settle(0, reached(input)), os.WriteFile(filepath.Join(dir, "notes"), []byte(input), 0o600))
		finish(t, f, report.Totals{}, false)
	}
	expect(t, "first", results(t, filepath.Join(dir, "earlier/1")), []string{"a.c:1 reached one"})
	expect(t, "second", results(t, filepath.Join(dir, "earlier/2")), []string{"a.c:1 reached two"})
	expect(t, "last", results(t, dir), []string{"a.c:1 reached three"})
	if _, moved := snapshot(t, dir)["earlier/1/notes"]; moved {
		t.Error("a file of the user's was moved")
	}
}

func TestKilledWhileSettingAside(t *testing.T) {
	names := []string{reachedDir, journalName, reportName}
	for moved := range len(names) + 1 {
		dir := t.TempDir()
		f := mustOpen(t, dir, testPlan(1))
		must(t, f.Settle(0, reached("old")))
		finish(t, f, report.Totals{}, false)
		must(t, os.Mkdir(filepath.Join(dir, movingName), 0o777))
		for _, name := range names[:moved] {
			must(t, os.Rename(filepath.Join(dir, name), filepath.Join(dir, movingName, name)))
		}
		must(t, mustOpen(t, dir, resumed(testPlan(1))).Close())
		expect(t, "earlier", results(t, filepath.Join(dir, "earlier/1")), []string{"a.c:1 reached old"})
		expect(t, "new", results(t, dir), []string{"a.c:1 not-reached"})
	}
}

func TestWorkersShareAFolder(t *testing.T) {
	const jobs, each = 4, 10
	dir := t.TempDir()
	f := mustOpen(t, dir, testPlan(jobs*each))
	var group sync.WaitGroup
	for job := range jobs {
		group.Go(func() {
			for i := job * each; i < (job+1)*each; i++ {
				input := fmt.Sprint(i + 1)
				err := f.Try(i, []byte(input), func(string) {})
				if err := errors.Join(err, f.Queue([]byte(input)), f.Settle(i, reached(input))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range each {
		must(t, f.Flush(), f.Checkpoint(report.Totals{}))
	}
	group.Wait()
	finish(t, f, report.Totals{}, false)
	for i, line := range results(t, dir) {
		expect(t, "result", line, fmt.Sprintf("a.c:%d reached %[1]d", i+1))
	}
	expect(t, "queued inputs", strings.Count(snapshot(t, dir)[queueName], "\n"), jobs*each)
}

// BenchmarkShortSearch is all that a search which reaches its one target at once asks of its folder.
func BenchmarkShortSearch(b *testing.B) {
	root, plan := b.TempDir(), testPlan(1)
	for i := 0; b.Loop(); i++ {
		f := mustOpen(b, filepath.Join(root, fmt.Sprint(i)), plan)
		err := f.Try(0, []byte("input"), func(string) {})
		must(b, err, f.Queue(nil), f.Settle(0, reached("input")))
		finish(b, f, report.Totals{}, false)
	}
}
