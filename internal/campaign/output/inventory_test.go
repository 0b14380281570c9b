package output

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/report"
)

func put(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o600))
	}
}

func expectFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := snapshot(t, dir)
	maps.DeleteFunc(got, func(name, _ string) bool { _, wanted := want[name]; return !wanted })
	expect(t, "files", got, want)
}

func TestUsersFilesStay(t *testing.T) {
	own := map[string]string{
		"inputs/mine": "a", "inputs/patch-1": "b", SummaryName: "### Patch coverage\n\nnotes", ".tmp-notes": "c", ".tmp-2024/x": "d",
		PatchName: `{"version": 1}`, HuntName: "", PageName: "<html>", "crash.json": "{}", "earlier/notes": "e",
		FindingsName: `{"runs": [{"results": [{"ruleId": "x"}]}]}`, "reached/notes": "f", "crashes/triaged/0": "g",
	}
	for name, again := range map[string]func(dir string){
		"anew":    func(dir string) { finish(t, mustOpen(t, dir, testPlan(2)), report.Totals{}, false) },
		"resumed": func(dir string) { finish(t, mustOpen(t, dir, resumed(testPlan(2))), report.Totals{}, false) },
		"merged into": func(dir string) {
			_, err := Merge(dir, []string{killedSearch(t)})
			must(t, err)
		},
	} {
		dir := killedSearch(t)
		put(t, dir, own)
		again(dir)
		expectFiles(t, dir, own)
		if name != "resumed" {
			expect(t, name, results(t, filepath.Join(dir, "earlier/1")), []string{"a.c:1 reached first", "a.c:2 not-reached", "crash boom"})
		}
		for _, result := range []string{SummaryName, PatchName, HuntName, PageName, FindingsName} {
			if err := WriteResult(dir, result, []byte("new")); err == nil || !strings.Contains(err.Error(), "its "+result+" is not what colorgo wrote") {
				t.Errorf("%s: writing %s: got error %v", name, result, err)
			}
		}
		paths, err := WritePatchInputs(dir, [][]byte{nil, nil}, input.Format{})
		must(t, err)
		expect(t, "covering inputs", paths, []string{"inputs/patch-2", "inputs/patch-3"})
		expectFiles(t, dir, own)
	}
}

func TestUsersFilesUnderASearchsNamesAreRefused(t *testing.T) {
	for _, name := range []string{journalName, reportName, closestDir, earlierDir, movingName + "/boxes"} {
		dir := killedSearch(t)
		put(t, dir, map[string]string{name: "mine"})
		before := snapshot(t, dir)
		if _, err := Open(dir, testPlan(2)); err == nil || !strings.Contains(err.Error(), "is in the way") {
			t.Errorf("%s: got error %v", name, err)
		}
		expect(t, name, snapshot(t, dir), before)
	}
}

func TestFirstReleasesResultsMove(t *testing.T) {
	for _, added := range []map[string]string{
		{
			PatchName:   `{"version": 1, "covered": 1, "by_seeds": 0, "percent": 100, "lines": [], "inputs": [{"path": "inputs/patch-1", "lines": 1}]}`,
			SummaryName: "### Patch coverage\n\n1 of 1", "inputs/patch-1": "A",
			PageName: "<!doctype html>\n<title>colorgo report</title>\n",
		},
		{HuntName: `{"version": 1, "places": 1, "targets": 1, "findings": null}`, SummaryName: "### Fault hunt\n\nNo fault"},
		{FindingsName: `{"runs": [{"results": []}, {"results": [{"properties": {"colorgo": {"status": "reached"}}}]}]}`},
	} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS("testdata/version1")))
		put(t, dir, added)
		before := snapshot(t, dir)
		delete(before, lockName)
		must(t, mustOpen(t, dir, testPlan(1)).Close())
		expect(t, "earlier", snapshot(t, filepath.Join(dir, "earlier/1")), before)
		left, err := list(dir)
		must(t, err)
		expect(t, "names left: the lock, the journal and earlier", len(left), 3)
	}
}

func TestEditedSummaryIsTheUsers(t *testing.T) {
	dir := killedSearch(t)
	must(t, WriteResult(dir, SummaryName, []byte("first\n")), WriteResult(dir, SummaryName, []byte("second\n")))
	edited := map[string]string{SummaryName: snapshot(t, dir)[SummaryName] + "Looks good.\n"}
	put(t, dir, edited)
	must(t, mustOpen(t, dir, testPlan(1)).Close())
	if WriteResult(dir, SummaryName, []byte("third\n")) == nil {
		t.Error("the edited summary was overwritten")
	}
	expectFiles(t, dir, edited)
}

func TestInputsTakeFreeNames(t *testing.T) {
	dir := killedSearch(t)
	own := map[string]string{"reached/a.c_1": "edited", "closest/a.c_2": "mine", "reached/a.c_2@2": "mine too", "crashes/1": "and this"}
	put(t, dir, own)
	f := mustOpen(t, dir, resumed(testPlan(2)))
	must(t, f.Try(0, []byte("anew"), func(string) {}), f.Settle(0, reached("anew")), f.Crash([]byte("other"), []int32{1}, 11))
	finish(t, f, report.Totals{}, false)
	expectFiles(t, dir, own)
	expectFiles(t, dir, map[string]string{"reached/a.c_1@2": "anew", "closest/a.c_2@3": "near", "crashes/2": "other"})
}
