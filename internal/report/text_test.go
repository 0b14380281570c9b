package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func textOf(t *testing.T, r *Report, style TextStyle) string {
	var out strings.Builder
	if err := r.WriteText(&out, "out", style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextCannotSteerATerminal(t *testing.T) {
	const escape = "\x1b]0;title\a"
	source := filepath.Join(t.TempDir(), escape+".c")
	if err := os.WriteFile(source, []byte("puts(\""+escape+"\");\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	decision := Decision{Stack: slices.Repeat([]Frame{{Function: escape, File: source, Line: 1}}, 2), Condition: escape}
	r := &Report{Command: []string{escape}, Crashes: []Crash{{Input: escape + "/0"}}, Targets: []Target{
		{Target: escape, Status: Reached, Input: escape},
		{Status: escape},
		{Blocked: &Blocked{Cause: Contradiction, Closest: escape, Decision: decision, Conflict: &decision}},
		{Blocked: &Blocked{Cause: TrackingLost, Decision: decision, LostIn: escape, Lost: decision.Stack}},
		{Blocked: &Blocked{Cause: escape}},
	}}
	for _, style := range []TextStyle{{}, {Brief: true}} {
		if text := textOf(t, r, style); strings.ContainsAny(text, "\x1b\a") || !strings.Contains(text, `\x1b]0;title\x07`) {
			t.Errorf("%+v: %q", style, text)
		}
	}
	if text := textOf(t, r, TextStyle{}); !strings.Contains(text, `1 | puts("\x1b]0;title\x07");`) {
		t.Errorf("no source line in %q", text)
	}
}

func TestManyMissesGetALineEach(t *testing.T) {
	r := &Report{}
	for line := range int32(mostExplained + 5) {
		miss := Target{Target: "a.c:99", Status: NotReached, Blocked: &Blocked{Cause: BudgetSpent, Decision: Decision{Stack: []Frame{at("main", line+1)}}}}
		r.Targets = append(r.Targets, miss, miss) // the second shares the first's explanation
	}
	text := textOf(t, r, TextStyle{})
	if long, short := strings.Count(text, "cause:"), strings.Count(text, "(budget-spent at a.c:"); long != mostExplained || short != mostExplained+10 {
		t.Errorf("%d explained and %d in a line:\n%s", long, short, text)
	}
}

func TestColour(t *testing.T) {
	r := &Report{Targets: []Target{{Target: "a.c:9", Status: Reached, Input: "in"}}}
	if got, want := textOf(t, r, TextStyle{Colour: true, Brief: true}), "a.c:9: \x1b[1;32mreached\x1b[0m by out/in\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
func at(function string, line int32) Frame {
	return Frame{Function: function, File: "/no/such/a.c", Line: line}
}
