package output

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
)

// Crash saves a crash whose replay crashes too.
func (f *Folder) Crash(input []byte, stack []int32, status int) error {
	return f.TryCrash(input, stack, status, func(string) bool { return true })
}

func TestInputIsTriedUnderItsOwnName(t *testing.T) {
	dir, plan := t.TempDir(), testPlan(1)
	plan.Extension = ".png"
	f := mustOpen(t, dir, plan)
	var tried []string
	note := func(path string) {
		content, err := os.ReadFile(path)
		must(t, err)
		tried = append(tried, path+" "+string(content))
	}
	must(t, f.Try(0, []byte("false claim"), note))
	for _, crashes := range []bool{false, true} {
		must(t, f.TryCrash([]byte("boom"), []int32{0}, 11, func(path string) bool { note(path); return crashes }))
	}
	finish(t, f, report.Totals{}, false)
	crash := filepath.Join(dir, "crashes/0.png boom")
	expect(t, "tried", tried, []string{filepath.Join(dir, "reached/a.c_1.png false claim"), crash, crash})
	expect(t, "results", results(t, dir), []string{"a.c:1 not-reached near", "crash boom"})
	expect(t, "the false claim is left", exists(filepath.Join(dir, "reached/a.c_1.png")), false)
}

func TestKilledWhileTrying(t *testing.T) {
	dir, killed := t.TempDir(), filepath.Join(t.TempDir(), "killed")
	f := mustOpen(t, dir, testPlan(1))
	must(t, f.Try(0, []byte("unconfirmed"), func(string) { must(t, os.CopyFS(killed, os.DirFS(dir))) }), f.Close())
	expect(t, "left by the kill", snapshot(t, killed)["reached/a.c_1"], "unconfirmed")

	f = mustOpen(t, killed, resumed(testPlan(1)))
	expect(t, "left after resuming", exists(filepath.Join(killed, "reached/a.c_1")), false)
	must(t, f.Close())
}

func TestRecheckWithdrawsAVerdictAndKeepsItsInput(t *testing.T) {
	dir := t.TempDir()
	f := mustOpen(t, dir, testPlan(2))
	must(t, f.Settle(0, reached("holds")), f.Settle(1, reached("fails")), f.Close())

	f = mustOpen(t, dir, resumed(testPlan(2)))
	withdrawn, err := f.Recheck(func(_ *target.Target, path string) (bool, error) {
		content, err := os.ReadFile(path)
		return string(content) == "holds", err
	})
	must(t, err, f.Close())
	expect(t, "withdrawn", withdrawn, 1)
	expect(t, "pending", f.Pending(), testPlan(2).Targets[1:])
	expect(t, "results", results(t, dir), []string{"a.c:1 reached holds", "a.c:2 not-reached"})

	f = mustOpen(t, dir, resumed(testPlan(2)))
	expect(t, "inputs", texts(f.Start.Inputs), "holds,fails")
	must(t, f.Close())
}
