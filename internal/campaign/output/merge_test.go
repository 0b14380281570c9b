package output

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
)

// openShard opens one of four shards of five targets, and reaches its first.
func openShard(t *testing.T, root string, index int) (*Folder, string) {
	name, plan := string(rune('A'+index)), testPlan(5)
	plan.Share = &Share{Index: index, Count: 4, Targets: [][]int{{1, 4}, {0}, {2}, {3}}[index]}
	dir := filepath.Join(root, name)
	f := mustOpen(t, dir, plan)
	must(t, f.Settle(0, reached(name)), f.Queue([]byte("shared")), f.Queue([]byte("from "+name)), f.Flush())
	must(t, f.Crash([]byte("boom "+name), []int32{int32(index % 2)}, 11))
	return f, dir
}

func TestMerge(t *testing.T) {
	root := t.TempDir()
	out := filepath.Join(root, "all")
	var dirs []string
	for index := range 4 {
		f, dir := openShard(t, root, index)
		finish(t, f, report.Totals{Seconds: float64(index), Executions: 10, Losses: []report.Loss{{Cause: "call", Count: 2}}}, false)
		dirs = append(dirs, dir)
	}
	for range 2 { // the second time, out holds the first merge
		merged, err := Merge(out, append(dirs, dirs[0]+"/", out))
		must(t, err)
		expect(t, "results", results(t, out), []string{
			"a.c:1 reached B", "a.c:2 reached A", "a.c:3 reached C", "a.c:4 reached D", "a.c:5 not-reached near",
			"crash boom A", "crash boom B",
		})
		expect(t, "gaps", merged.Gaps, nil)
		expect(t, "finished", merged.Report.Finished, true)
		expect(t, "totals", merged.Report.Totals, report.Totals{Seconds: 3, Executions: 40, Losses: []report.Loss{{Cause: "call", Count: 8}}})
	}
	saved, err := Read(out)
	must(t, err)
	detail, err := saved.Detail(3)
	must(t, err)
	expect(t, "line of a detail", detail.Place.Line, 4)

	f := mustOpen(t, out, resumed(testPlan(5)))
	expect(t, "pending", f.Pending(), testPlan(5).Targets[4:])
	expect(t, "inputs", texts(f.Start.Inputs), "B,A,C,D,near,shared,from A,from B,from C,from D")
	must(t, f.Close())
}

func TestMergeNamesGaps(t *testing.T) {
	root := t.TempDir()
	interrupted, a := openShard(t, root, 0)
	finish(t, interrupted, report.Totals{}, true)
	running, b := openShard(t, root, 1)
	defer running.Close()
	done, d := openShard(t, root, 3)
	finish(t, done, report.Totals{}, false)

	out, absent := filepath.Join(root, "all"), filepath.Join(root, "C")
	merged, err := Merge(out, []string{a, b, absent, d})
	must(t, err)
	expect(t, "gaps", merged.Gaps, []string{
		"shard 0/4 in " + a + " is unfinished: it was interrupted",
		"shard 1/4 in " + b + " is unfinished: it is still running, or was killed",
		"shard 2/4 is missing",
	})
	expect(t, "skipped", merged.Skipped, []string{absent})
	expect(t, "finished", merged.Report.Finished, false)
	expect(t, "results", results(t, out)[:3], []string{"a.c:1 reached B", "a.c:2 reached A", "a.c:3 not-reached"})
}

func TestMergeKeepsDoubtOverAProof(t *testing.T) {
	proved, doubted, out := t.TempDir(), t.TempDir(), t.TempDir()
	f := mustOpen(t, proved, testPlan(1))
	must(t, f.Settle(0, search.Verdict{Status: report.Unreachable}), f.Close())
	finish(t, mustOpen(t, doubted, testPlan(1)), report.Totals{}, false)
	_, err := Merge(out, []string{proved, doubted})
	must(t, err)
	expect(t, "results", results(t, out), []string{"a.c:1 not-reached near"})
}

func TestMergeRefuses(t *testing.T) {
	root := t.TempDir()
	f, a := openShard(t, root, 0)
	finish(t, f, report.Totals{}, false)
	f, edited := openShard(t, root, 1)
	must(t, f.Close(), os.WriteFile(filepath.Join(edited, "reached/a.c_1"), []byte("edited"), 0o600))
	for want, dirs := range map[string][]string{
		"different searches":          {t.TempDir(), a, killedSearch(t)},
		"one of the folders to merge": {a, a, edited},
		"none of the folders":         {t.TempDir(), t.TempDir()},
		"changed since it was":        {t.TempDir(), a, edited},
	} {
		if _, err := Merge(dirs[0], dirs[1:]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}
