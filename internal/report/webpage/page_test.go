package webpage

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/report"
)

// markup is what a program's names and source might hold.
const markup = `</script><img src=x id=planted><!--`

// sampleResults has this many targets. The last is not reached.
func sampleResults(t testing.TB, targets int) Results {
	file := filepath.Join(t.TempDir(), "a.c")
	source := "int f(int c) {\n  if (c == 'Q')\n    puts(\"" + markup + "\u202e\");\n}\nint not_shown;\n\nint nor_this;\n"
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	branch, place := report.Frame{Function: markup, File: file, Line: 2}, report.Frame{Function: markup, File: file, Line: 3}
	r := &report.Report{Command: []string{markup}, Finished: true, Totals: report.Totals{Seconds: 2, ProgramSeconds: 1.5}}
	for i := range targets - 1 {
		r.Targets = append(r.Targets, report.Target{Target: fmt.Sprint(markup, i), Status: report.Reached, Input: "in", Seconds: 1})
	}
	decision := report.Decision{Stack: []report.Frame{branch}, Condition: "input[1] == 81", Offsets: []int32{1}}
	r.Targets = append(r.Targets, report.Target{Target: "missed", Status: report.NotReached, Blocked: &report.Blocked{
		Cause: report.Contradiction, Closest: "in", Decision: decision, Conflict: &decision,
	}})
	detail := &report.Detail{
		Place:    place,
		Chain:    []report.Link{{Frame: place, First: 1, Last: 4, Ran: []int32{1, 2}, Toward: []int32{2, 3}}},
		History:  report.History{SeedLength: 2, Steps: 1, Edits: []report.Edit{{Offset: 1, Length: 1, Was: []byte("b"), Step: 1, Branch: &branch}}},
		Approach: []report.Milestone{{Seconds: 0.5, Distance: 1, At: branch}, {Seconds: 1, At: place}},
	}
	return Results{
		Report: r, Dir: "out",
		Detail: func(int) (*report.Detail, error) { return detail, nil },
		Input:  func(string) ([]byte, error) { return []byte("aQ<b>"), nil },
	}
}

func write(t testing.TB, results Results) []byte {
	var page bytes.Buffer
	if err := Write(&page, results); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

// render returns the elements of a page, without its scripts, once Chromium has drawn it.
func render(t *testing.T, results Results, fragment string) string {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	dir := t.TempDir()
	file := filepath.Join(dir, "report.html")
	if err := os.WriteFile(file, write(t, results), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--enable-logging=stderr", "--user-data-dir=" + filepath.Join(dir, "profile"),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	browser := exec.CommandContext(ctx, chromium, append(args, "--dump-dom", "file://"+file+fragment)...)
	browser.Stderr = &log
	dom, err := browser.Output()
	if err != nil || strings.Contains(log.String(), ":CONSOLE") { // where script errors and refused requests go
		t.Fatalf("chromium: %v\n%s", err, &log)
	}
	return regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>`).ReplaceAllString(string(dom), "")
}

func expectAll(t *testing.T, dom string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(dom, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestBrowserDrawsAReachedTarget(t *testing.T) {
	dom := render(t, sampleResults(t, 2), "#1")
	expectAll(t, dom,
		`<h1>&lt;/script&gt;&lt;img src=x id=planted&gt;&lt;!--0</h1>`, `1 reached`, `1 not reached`,
		`class="node goal chosen"`, `<div class="line ran toward"><span class="number">2</span>`, `<span class="t-k">if</span>`,
		`&lt;!--\u202e"`, `title="byte 1, for the branch at a.c:2"`, `<b>51</b><small>62</small>`, `aQ&lt;b&gt;`,
		`class="curve"`, `running the program</td><td class="figure">1.5 s`,
	)
	if strings.Contains(regexp.MustCompile(`"[^"<]*"|title="[^"]*"`).ReplaceAllString(dom, ""), "<img") {
		t.Error("the program's text became an element")
	}
}

func TestBrowserDrawsOneOfAThousand(t *testing.T) {
	dom := render(t, sampleResults(t, 1000), "#1000")
	expectAll(t, dom,
		`<h1>missed</h1>`, `999 reached`, `href="#1000"`, `contradicts an earlier branch`, `input[1] == 81  (input byte 1)`,
		`class="node turn chosen"`, `<span class="tag">turns away</span>`, `byte tested`,
	)
	if drawn := strings.Count(dom, `class="source"`); drawn != 1 {
		t.Errorf("%d source views are drawn, want only the chosen target's", drawn)
	}
}

func TestBrowserOpensOnFaultsThenBlockersThenFiles(t *testing.T) {
	results := sampleResults(t, 5000)
	results.Report.FindBlockers()
	results.Faults = []byte(`{"crashes": [{"kind": "heap-buffer-overflow", "place": "a.c:3", "input": "in", "stack": [{"file": "b.c", "line": 7}]}]}`)
	dom := render(t, results, "")
	expectAll(t, dom, `<h1>Overview</h1>`, `heap-buffer-overflow`, `b.c:7`, `hides 1 target`, `contradicts an earlier branch`, `href="#5000"`)
	if !regexp.MustCompile(`(?s)<h2>Faults</h2>.*<h2>Blockers</h2>.*<h2>Files</h2>`).MatchString(dom) {
		t.Error("the sections are missing, or out of order")
	}
}

func TestBrowserDrawsEachPart(t *testing.T) {
	results, layout := sampleResults(t, 1), input.Layout{{Kind: input.Option, Name: "-q"}, {Kind: input.Variable, Name: "MODE"}}
	results.Report.Run.Parts, results.Report.Targets[0].Blocked.Part = layout, "$MODE"
	flat := layout.Join([]input.Value{{Absent: true}, {Content: []byte("fast")}, {Content: []byte("data")}})
	results.Input = func(string) ([]byte, error) { return flat, nil }
	edit := report.Edit{Offset: bytes.Index(flat, []byte("ta")), Length: 2, Step: 1}
	results.Detail = func(int) (*report.Detail, error) {
		return &report.Detail{History: report.History{Steps: 1, Edits: []report.Edit{edit}}}, nil
	}
	dom := render(t, results, "")
	expectAll(t, dom, `<div class="part">$MODE</div>`, `<div class="part">input</div>`, `8 bytes`, `input bytes 2–3`,
		`class="byte tested" title="byte 1"><b>61</b>`, `($MODE byte 1)`)
	if strings.Contains(dom, `<div class="part">-q`) {
		t.Error("an absent option is drawn")
	}
}

func TestSourceIsIncludedOnce(t *testing.T) {
	page := string(write(t, sampleResults(t, 50)))
	if copies := strings.Count(page, `"nf","puts"`); copies != 1 || strings.Contains(page, "nor_this") {
		t.Errorf("%d copies of the function, or code that is not on the way", copies)
	}
}

func TestLongInputKeepsTheRowsThatMatter(t *testing.T) {
	detail := &report.Detail{History: report.History{Edits: []report.Edit{{Offset: 1000, Length: 3000}}}}
	blocked := &report.Blocked{Decision: report.Decision{Offsets: []int32{500, 1 << 21}}}
	var offsets []int
	for _, r := range newInputView(nil, make([]byte, 1<<20), detail, blocked).Rows {
		offsets = append(offsets, r.Offset)
	}
	if diff := cmp.Diff([]int{0, 16, 32, 48, 64, 80, 496, 992, 3984}, offsets); diff != "" {
		t.Error(diff)
	}
}

func TestTokenise(t *testing.T) {
	got, err := tokenise([]string{`#if 1 /* a`, ``, `b */ size_t iffy = f('"', "//");`})
	want := [][]string{
		{"cp", "#if", "", " ", "m", "1", "", " ", "c", "/* a"},
		{},
		{"c", "b */", "", " ", "kt", "size_t", "", " iffy = ", "nf", "f", "", "(", "s", `'"'`, "", ", ", "s", `"//"`, "", ");"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func BenchmarkThousandTargets(b *testing.B) {
	results := sampleResults(b, 1000)
	for b.Loop() {
		write(b, results)
	}
}
