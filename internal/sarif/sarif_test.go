package sarif

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func clangLog(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/clang.sarif")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestClangFindings(t *testing.T) {
	log, err := Parse(clangLog(t))
	if err != nil || len(log.Findings) != 2 {
		t.Fatalf("got %+v, %v", log, err)
	}
	const file = "/home/build/my src/an.c"
	first := &log.Findings[0]
	if first.Rule != "core.DivideZero" || first.Place != (Place{file, 4}) || !slices.Contains(first.Flow, Place{file, 13}) {
		t.Errorf("got %s at %v by %v", first.Rule, first.Place, first.Flow)
	}
}

func TestVerdictsReplaceEarlierOnes(t *testing.T) {
	text := clangLog(t)
	for _, input := range []string{"old", "reached/a b"} {
		log, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		log.Findings[0].Annotate(Verdict{Status: "reached", Input: input})
		if text, err = log.Encode(); err != nil {
			t.Fatal(err)
		}
	}
	for words, want := range map[string]int{`"old"`: 0, `"uri": "reached/a%20b"`: 1, `"status": "reached"`: 1, `"columnKind"`: 1} {
		if got := strings.Count(string(text), words); got != want {
			t.Errorf("%s occurs %d times, want %d", words, got, want)
		}
	}
}

func TestOtherAnalyzersPlaces(t *testing.T) {
	at := func(artifact, line string) string {
		return `{"physicalLocation": {"artifactLocation": ` + artifact + `, "region": {"startLine": ` + line + `}}}`
	}
	named := `{"uri": "a.c"}`
	for run, want := range map[string]Place{
		`"originalUriBaseIds": {"PWD": {"uri": "file:///src/"}}, "results": [{"locations": [` + at(`{"uri": "a.c", "uriBaseId": "PWD"}`, "3") + `]}]`: {"/src/a.c", 3},
		`"artifacts": [{"location": {"uri": "b.c"}}], "results": [{"locations": [` + at(`{"index": 0}`, "3") + `]}]`:                                  {"b.c", 3},
		`"tool": {"driver": {"name": "Cppcheck"}}, "results": [{"locations": [` + at(named, "3") + `,` + at(named, "9") + `]}]`:                       {"a.c", 9},
		`"results": [{"codeFlows": [{"threadFlows": [{"locations": [{"location": ` + at(named, "5") + `}]}]}]}]`:                                      {"a.c", 5},
		`"results": [{"locations": [{}]}]`: {},
	} {
		log, err := Parse([]byte(`{"runs": [{` + run + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, log.Findings[0].Place); diff != "" {
			t.Errorf("%s (-want +got):\n%s", run, diff)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", `{"runs": [{`: "cut short", "{\n<xml>": "line 2 is not valid JSON", "[]": "not SARIF", "{}": "not SARIF",
		`{"version": "1.0.0", "runs": []}`: "SARIF 1.0.0",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clangLog(f))
	f.Add([]byte(`{"runs": [{"results": [{"properties": 1, "attachments": [null]}, null]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := Parse(data)
		if err != nil {
			return
		}
		for i := range log.Findings {
			log.Findings[i].Annotate(Verdict{Status: "reached", Input: "x"})
		}
		text, err := log.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Parse(text); err != nil || len(again.Findings) != len(log.Findings) {
			t.Errorf("what was written does not read back: %v", err)
		}
	})
}
