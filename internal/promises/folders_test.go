package promises

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// budget makes each search repeatable.
const budget = " --jobs 1 --max-executions 400"

type search struct {
	name, args, program string
	code                int
	// results are the JSON files that it must write besides report.json.
	results []string
}

const lines = "reach --target door.c:10 --target door.c:13 --target door.c:4 --seeds seed"

var searches = []search{
	{name: "reach", args: lines, program: "./door", code: 1},
	{name: "shard", args: lines + " --shard 0/2", program: "./door", code: 1},
	{name: "crash", args: "reach --function price --target door.c:17 --seeds overflow --seeds seed --scratch --memory-limit 1G --run-timeout 2s", program: "./checked"},
	{name: "sarif", args: "reach --sarif findings.sarif", program: "./door", code: 1, results: []string{"findings.sarif"}},
	{name: "repro", args: "repro --trace crash.txt", program: "./checked"},
	{name: "patch", args: "patch --diff change.diff --against ./before", program: "./door", code: 1, results: []string{"patch.json"}},
	{name: "hunt", args: "hunt", program: "./checked", code: 1, results: []string{"hunt.json"}},
}

func (s search) into(folder, flags string) string {
	return s.args + budget + " --out " + folder + " " + flags + " -- " + s.program
}

// copyFolder gives another tool's project a copy of an output folder.
func copyFolder(t *testing.T, from tool, folder string, to tool, name string) {
	t.Helper()
	must(t, os.CopyFS(filepath.Join(to.dir, name), os.DirFS(filepath.Join(from.dir, folder))))
}

func TestFolders(t *testing.T) {
	t.Parallel()
	released, current := newProject(t, *releasedPath), newProject(t, *currentPath)
	for _, s := range searches {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			printed := released.expect(t, s.code, s.into(s.name, "--json"))
			t.Run("written", func(t *testing.T) {
				keepsFields(t, "--json", printed, current.expect(t, s.code, s.into(s.name, "--json")))
				old, now := released.files(t, s.name), current.files(t, s.name)
				for _, name := range append([]string{"report.json"}, s.results...) {
					keepsFields(t, name, old[name], now[name])
				}
				keeps(t, "the search", verdicts(t, old["report.json"]), verdicts(t, now["report.json"]))
			})
			for name, check := range map[string]func(*testing.T, search, tool, tool, string){
				"report": checkReport, "merge": checkMerge, "replay": checkReplay, "resume": checkResume, "unbuilt": checkResumeUnbuilt,
			} {
				t.Run(name, func(t *testing.T) {
					folder := s.name + "-" + name
					copyFolder(t, released, s.name, released, folder)
					copyFolder(t, released, s.name, current, folder)
					check(t, s, released, current, folder)
				})
			}
		})
	}
}

// verdicts returns "TARGET: STATUS" for each target of a report.
func verdicts(t *testing.T, report string) map[string]bool {
	t.Helper()
	var parsed struct {
		Targets []struct{ Target, Status string }
	}
	must(t, json.Unmarshal([]byte(report), &parsed))
	found := map[string]bool{}
	for _, target := range parsed.Targets {
		found[target.Target+": "+target.Status] = true
	}
	return found
}

var (
	// textFacts leaves out the wording of a report, which may change.
	textFacts = regexp.MustCompile(`(?m)^\S.*: (reached|reproduced|not reached|not reproduced|unreachable)\b|\w+\.c:\d+|(reached|closest|crashes)/\S+`)
	pageData  = regexp.MustCompile(`(?s)<script[^>]*application/json[^>]*>(.*?)</script>`)
)

func checkReport(t *testing.T, _ search, released, current tool, folder string) {
	var said [2]map[string]bool
	var pages [2]string
	for i, c := range []tool{released, current} {
		said[i] = map[string]bool{}
		for _, fact := range textFacts.FindAllString(c.expect(t, 0, "report --text "+folder), -1) {
			said[i][fact] = true
		}
		c.expect(t, 0, "report "+folder)
		data := pageData.FindStringSubmatch(c.files(t, folder)["report.html"])
		if data == nil {
			t.Fatalf("the page of %s holds no data", c.path)
		}
		pages[i] = data[1]
	}
	keeps(t, "report --text", said[0], said[1])
	keepsFields(t, "the page", pages[0], pages[1])
}

// checkMerge relies on merge to write out again all that it has read.
func checkMerge(t *testing.T, _ search, released, current tool, folder string) {
	args := "merge --json --out " + folder + "-all " + folder
	want := released.run(t, args)
	keepsValues(t, "merge --json", want.stdout, current.expect(t, want.code, args))
	old, now := released.files(t, folder+"-all"), current.files(t, folder+"-all")
	for name, content := range old {
		if name == "journal.jsonl" {
			keepsValues(t, name, content, now[name])
		} else if name != "report.json" && now[name] != content {
			t.Errorf("the merged %s differs", name)
		}
	}
}

// checkReplay gives each binary its own build, as a user has after rebuilding.
func checkReplay(t *testing.T, s search, released, current tool, folder string) {
	args := "replay --json " + folder + " -- " + s.program
	want := released.run(t, args)
	if got := current.expect(t, want.code, args); len(facts(t, want.stdout, true)) > 0 {
		keepsValues(t, "replay --json", want.stdout, got)
	}
}

// checkResume allows too few runs to find anything anew, so each verdict has to come from the folder.
func checkResume(t *testing.T, s search, _, current tool, folder string) {
	before := current.files(t, folder)
	current.expect(t, s.code, s.into(folder, "--resume --max-executions 1"))
	after := current.files(t, folder)
	keeps(t, "--resume", verdicts(t, before["report.json"]), verdicts(t, after["report.json"]))
	kept := slices.Collect(maps.Values(after))
	for name, content := range before {
		// A search that goes on in place rewrites its summaries, and may find nearer inputs.
		if mayChange := !strings.HasPrefix(name, "reached/") && !strings.HasPrefix(name, "crashes/"); mayChange && after["earlier/1/report.json"] == "" {
			continue
		}
		if !slices.Contains(kept, content) {
			t.Errorf("--resume has lost %s", name)
		}
	}
}

// checkResumeUnbuilt resumes beside the program that the release built.
func checkResumeUnbuilt(t *testing.T, s search, released, current tool, folder string) {
	before := released.files(t, folder)
	got := tool{current.path, released.dir}.run(t, s.into(folder, "--resume"))
	after := released.files(t, folder)
	switch {
	case !saysRebuild(got) && got.code != s.code:
		t.Errorf("exit code %d, want %d or a line that says to rebuild\n%s", got.code, s.code, got.stderr)
	case saysRebuild(got) && !maps.Equal(before, after):
		t.Error("the folder has changed, though the search was refused")
	}
}

func TestQueryDumps(t *testing.T) {
	t.Parallel()
	released := newProject(t, *releasedPath)
	current := tool{*currentPath, released.dir}
	released.expect(t, 1, lines+budget+" --dump-queries queries -- ./door")
	answers := map[string]bool{}
	for name := range released.files(t, "queries") {
		want, _, _ := strings.Cut(released.expect(t, 0, "solve queries/"+name), "\n")
		if got := current.expect(t, 0, "solve queries/"+name); !strings.HasPrefix(got, want+"\n") || strings.Contains(got, "(error") && want == "sat" {
			t.Errorf("%s is %s, but solve says %s", name, want, got)
		}
		answers[want] = true
	}
	if !answers["sat"] || !answers["unsat"] {
		t.Errorf("the dumps are only %v", answers)
	}
	const bench = "bench queries --format json"
	keepsFields(t, bench, released.expect(t, 0, bench), current.expect(t, 0, bench))
}
