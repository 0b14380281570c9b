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

// Each file is the standard error of clang -Wall -fdiagnostics-format=sarif -fsyntax-only, on three sources.
func TestClangDiagnostics(t *testing.T) {
	for _, name := range []string{"clang19-stderr.txt", "clang22-stderr.txt"} {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, state := range []string{"as printed", "written back"} {
			log, err := Parse(text)
			if err != nil {
				t.Fatal(name, err)
			}
			var places []Place
			for _, finding := range log.Findings {
				places = append(places, finding.Place)
			}
			// The divisor that clang underlines is on line 4, and the division on line 3.
			if diff := cmp.Diff([]Place{{"/src/divide.c", 3}, {"/src/print.c", 4}}, places); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", name, state, diff)
			}
			if text, err = log.Encode(); err != nil {
				t.Fatal(err)
			}
		}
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
		`"originalUriBaseIds": {"PWD": {"uri": "file:///src/"}}, "results": [{"locations": [` + at(`{"uri": "a.c", "uriBaseId": "PWD"}`, "3") + `]}]`:                                 {"/src/a.c", 3},
		`"artifacts": [{"location": {"uri": "b.c"}}], "results": [{"locations": [` + at(`{"index": 0}`, "3") + `]}]`:                                                                  {"b.c", 3},
		`"tool": {"driver": {"name": "Cppcheck"}}, "results": [{"locations": [` + at(named, "3") + `,` + at(named, "9") + `]}]`:                                                       {"a.c", 9},
		`"results": [{"codeFlows": [{"threadFlows": [{"locations": [{"location": ` + at(named, "5") + `}]}]}]}]`:                                                                      {"a.c", 5},
		`"results": [{"locations": [` + at(`{"uri": "file:util.c"}`, "3") + `]}]`:                                                                                                     {"util.c", 3},
		`"results": [{"locations": [` + at(`{"uri": "file:src/a.c", "uriBaseId": "/p/src/a.c"}`, "3") + `]}]`:                                                                         {"/p/src/a.c", 3},
		`"results": [{"locations": [` + at(`{"uri": "file://localhost/p/a%20b.c"}`, "3") + `]}]`:                                                                                      {"/p/a b.c", 3},
		`"results": [{"locations": [` + at(`{"uri": "src/a.c", "uriBaseId": "%SRCROOT%"}`, "3") + `]}]`:                                                                               {"src/a.c", 3},
		`"originalUriBaseIds": {"A": {"uri": "src/", "uriBaseId": "B"}, "B": {"uri": "file:/p/"}}, "results": [{"locations": [` + at(`{"uri": "a.c", "uriBaseId": "A"}`, "3") + `]}]`: {"/p/src/a.c", 3},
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
		"note\n{\"runs\": []}\n{\"runs\": [{": "cut short", "error: no input files\n": "line 1 is not valid JSON",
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
