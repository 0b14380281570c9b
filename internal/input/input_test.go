package input

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var sample = Layout{{Option, "-v"}, {Option, "--level @@"}, {Variable, "MODE"}, {Argument, "verb"}, {File, "old"}}

// randomFlat is mostly made of the bytes that mean something.
func randomFlat(random *rand.Rand) (flat []byte) {
	pieces := []string{Separator, Separator, Separator[:3], Separator[3:], "+", "+", "-", "\x00", "\n", "text"}
	for range random.IntN(24) {
		flat = append(flat, pieces[random.IntN(len(pieces))]...)
	}
	return flat
}

func sameValues(a, b []Value) string { return cmp.Diff(a, b, cmpopts.EquateEmpty()) }

func TestEveryStringIsAnInput(t *testing.T) {
	random, format := rand.New(rand.NewPCG(1, 0)), Format{Layout: sample, Extension: ".png"}
	for range 2000 {
		flat := randomFlat(random)
		canonical := sample.Canonical(flat)
		if diff := sameValues(sample.Split(flat), sample.Split(canonical)); diff != "" || !sample.Whole(canonical) {
			t.Fatalf("%q became %q: %s", flat, canonical, diff)
		}
		folder := fstest.MapFS{}
		for _, file := range format.Files(flat) {
			folder[file.Name] = &fstest.MapFile{Data: file.Content}
		}
		if read, err := format.Read(folder, false); err != nil || !bytes.Equal(read, canonical) {
			t.Fatalf("%q was stored, and read as %q, %v", flat, read, err)
		}
	}
}

func TestAnEditLeavesTheOtherPartsWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 2000 {
		flat, part := sample.Canonical(randomFlat(random)), random.IntN(len(sample)+1)
		r := sample.AppendRanges(nil, flat)[part]
		start := r.Start + random.IntN(r.Len()+1)
		end := start + random.IntN(r.End-start+1)
		edited := slices.Concat(flat[:start], []byte("+\x00new")[random.IntN(3):], flat[end:])
		before, after := sample.Split(flat), sample.Split(edited)
		if diff := sameValues(slices.Delete(before, part, part+1), slices.Delete(after, part, part+1)); diff != "" {
			t.Fatalf("%q to %q, in part %d: %s", flat, edited, part, diff)
		}
	}
}

func TestOnePartIsTheBytesThemselves(t *testing.T) {
	var plain Layout
	flat := []byte("a\x00" + Separator + "b")
	if got := plain.Split(flat); len(got) != 1 || !bytes.Equal(got[0].Content, flat) || !bytes.Equal(plain.Join(got), flat) {
		t.Errorf("split into %v", got)
	}
}

func TestFromMatchesPartsByName(t *testing.T) {
	other := Layout{{File, "old"}, {Variable, "GONE"}, {Option, "-v"}}
	flat := other.Join([]Value{{Content: []byte("o")}, {Content: []byte("g")}, {}, {Content: []byte("m")}})
	want := []Value{{}, {Content: []byte("1"), Absent: true}, {Absent: true}, {}, {Content: []byte("o")}, {Content: []byte("m")}}
	if diff := sameValues(want, sample.Split(sample.From(other, flat))); diff != "" {
		t.Error(diff)
	}
	if got := Layout(nil).From(other, flat); string(got) != "m" {
		t.Errorf("a search with one part gets %q", got)
	}
}

func TestCommand(t *testing.T) {
	values := []Value{{Absent: true}, {Content: []byte("7")}, {Content: []byte("a b")}, {Content: []byte("go")}, {Content: []byte("O")}, {Content: []byte("M")}}
	var words []string
	for _, word := range sample.Command([]string{"@verb@@old@", "--in=@@@", "", "me@verb.org", "@@verb@"}).Present(values) {
		words = append(words, word.Spell(func(part int) string { return string(values[part].Content) }))
	}
	if diff := cmp.Diff([]string{"MODE=a b", "--level", "7", "goO", "--in=M@", "", "me@verb.org", "Mverb@"}, words); diff != "" {
		t.Error(diff)
	}
}

func TestBadLayoutsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`[{"kind":"file","name":"../x"}]`:                             "a name has",
		`[{"kind":"file","name":"input"}]`:                            "choose another",
		`[{"kind":"env","name":"A;b"}]`:                               "only the variable's name",
		`[{"kind":"env","name":"LD_PRELOAD"}]`:                        "before the program starts",
		`[{"kind":"option","name":"-a\u0000"}]`:                       "zero byte",
		`[{"kind":"option","name":"@@ @@"}]`:                          "one @@",
		`[{"kind":"option","name":" "}]`:                              "give the option's text",
		`[{"kind":"pigeon","name":"a"}]`:                              "no such kind",
		`[{"kind":"file","name":"a"},{"kind":"argument","name":"a"}]`: "twice",
	} {
		if err := json.Unmarshal([]byte(text), new(Layout)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestBadFoldersAreRefused(t *testing.T) {
	for name, content := range map[string]string{
		"argument.verb": "a\x00b", "env.MODE": strings.Repeat("x", MaxText+1), "option.-v": "text", "file.old": Separator,
	} {
		_, err := Format{Layout: sample}.Read(fstest.MapFS{name: {Data: []byte(content)}}, true)
		if err == nil || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := (Format{Layout: sample}).Read(fstest.MapFS{"input": {}}, false); err == nil {
		t.Error("a folder that lacks an argument passes for whole")
	}
}

func TestContinuedAddsOneSpareMessage(t *testing.T) {
	l := Messages()
	flat := l.Join(l.WithMessages(l.Split(nil), [][]byte{[]byte("first"), {}}))
	continued := l.Continued(flat)
	if got := string(bytes.Join(l.MessagesOf(l.Split(continued)), []byte("|"))); got != "first|"+SpareMessage+"|" {
		t.Errorf("the messages are %q", got)
	}
	if l.Continued(continued) != nil || sample.Continued(nil) != nil {
		t.Error("an input that needs no spare message got one")
	}
}
