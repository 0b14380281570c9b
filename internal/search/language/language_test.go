package language

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for input, want := range map[string]string{
		`a1 += f(2.5e3, "x\"y");`: `a1|+=|f|(|2.5e3|,|"x\"y"|)|;`,
		"it's\n'a'":               "it|'|s|\n|'a'",
		"1.x":                     "1|.|x",
		" \t":                     "",
	} {
		text := Split([]byte(input))
		var tokens []string
		for i := range text.Tokens {
			tokens = append(tokens, string(text.Of(i, i)))
		}
		if got := strings.Join(tokens, "|"); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

func TestUnclosed(t *testing.T) {
	if text := Split([]byte(`f([1], {"(":`)); string(text.Unclosed()) != "})" {
		t.Errorf("got %q", text.Unclosed())
	}
}

func TestWithSibling(t *testing.T) {
	for input, want := range map[string]string{
		"a=1\nKEY=2\n":           "a=1\nnew=2\nKEY=2\n",
		"KEY 2":                  "new 2\nKEY 2",
		`{"a":1,"KEY":[2,3]}`:    `{"a":1,"new":[2,3],"KEY":[2,3]}`,
		`{KEY:1}`:                `{new:1,KEY:1}`,
		"set KEY {x;y}; set b 1": "set new {x;y};set KEY {x;y}; set b 1",
	} {
		text := Split([]byte(input))
		key := text.TokenAt(strings.Index(input, "KEY"))
		item := text.ItemOf(key)
		if got := item.WithSibling([]byte("new"), item.Value()); string(got) != want || !text.StartsItem(key) {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
	if text := Split([]byte("a = b")); text.StartsItem(2) {
		t.Error("a value was taken for a key")
	}
}

func TestTrimKeepsBracketsPaired(t *testing.T) {
	got := Trim([]byte("var a = g(1, [x.push(2), 3]); b = 4;"), 100, func(text []byte) bool {
		if trial := Split(text); len(trial.Unclosed()) > 0 {
			t.Errorf("tried %q", text)
		}
		return bytes.Contains(text, []byte("x.push("))
	})
	if string(got) != "x.push()" {
		t.Errorf("got %q", got)
	}
}

func TestAddStrings(t *testing.T) {
	var v Vocabulary
	v.AddStrings([]byte("\x00while\x00not a word\x00_ZNSi4peekEv\x00%s:%d\x00>>=\x00/usr/lib/x\x00\x07\x00\x00\x01forEach\x00\x01ab\x00"))
	if !slices.Equal(v.Words, []string{"while", "forEach"}) || !slices.Equal(v.Operators, []string{">>="}) {
		t.Errorf("got %q and %q", v.Words, v.Operators)
	}
}

func TestNamedIn(t *testing.T) {
	var v Vocabulary
	for _, word := range []string{"toString", "Array", "string", "max-age", "other"} {
		v.Add(word)
	}
	for identifier, want := range map[string][]string{"bi_array_to_string": {"Array", "toString", "string"}, "Cache::parseMaxAge": {"max-age"}} {
		if got := v.NamedIn(identifier); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", identifier, got, want)
		}
	}
}

func TestRewriterUsesWordsAndDonors(t *testing.T) {
	var v Vocabulary
	v.Fit(Slot{Before: '.', After: '('}, "push")
	donor, input := Split([]byte("[7].sort(9)")), []byte("a.b(1)")
	w := Rewriter{Random: rand.New(rand.NewPCG(1, 2)), Vocabulary: &v, Donor: func() *Text { return &donor }, Hints: []string{"hint"}}
	made, paired := map[string]bool{}, 0
	const runs = 5000
	for range runs {
		text := Split(w.Next(input))
		if made[string(text.Bytes)] = true; len(text.Unclosed()) == 0 {
			paired++
		}
	}
	for _, want := range []string{"a.push(1)", "a.hint(1)", "a.b([7].sort(9))", "a.b(1).sort(9)", "[7].sort(a.b(1))", "a.b(1,9)"} {
		if !made[want] {
			t.Errorf("never made %q", want)
		}
	}
	if paired < runs*95/100 || string(input) != "a.b(1)" {
		t.Errorf("%d of %d have their brackets closed, and the input is now %q", paired, runs, input)
	}
}

func TestQuotedTokenOverTwoLinesIsCopiedWhole(t *testing.T) {
	const input = "'a\\\nb'"
	w := Rewriter{Random: rand.New(rand.NewPCG(1, 2)), text: Split([]byte(input))}
	if got := string(w.copyLine()); got != input+"\n"+input {
		t.Errorf("got %q", got)
	}
}

func TestAnyBytesCanBeRewritten(t *testing.T) {
	const alphabet = "ab1 .\"'\\(){}[],;\n=+\x00\xff"
	random, donor := rand.New(rand.NewPCG(3, 4)), Text{}
	w := Rewriter{Random: random, Vocabulary: &Vocabulary{}, Donor: func() *Text { return &donor }}
	for range 20000 {
		input := make([]byte, random.IntN(24))
		for i := range input {
			input[i] = alphabet[random.IntN(len(alphabet))]
		}
		text, before := Split(input), string(input)
		w.Next(input)
		for i := range text.Tokens {
			item := text.ItemOf(i)
			for _, value := range item.Values() {
				item.WithSibling([]byte("k"), value)
				item.WithValue(value)
			}
		}
		if trimmed := Trim(input, 9, func([]byte) bool { return random.IntN(2) == 0 }); len(trimmed) > len(input) || string(input) != before {
			t.Fatalf("%q became %q, and was trimmed to %q", before, input, trimmed)
		}
		donor = text
	}
}
