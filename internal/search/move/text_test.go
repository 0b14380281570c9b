package move

import (
	"bytes"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

func requestWithSample(t *testing.T, text string, words ...string) *Request {
	program := gates()
	r := newRequest(t, program, 2, runtest.New(program, text).Enter(0, 3).Run())
	r.From, r.MostInputs = nil, rt.MaxBatch
	r.Texts.AddSample(NewSample(r.Pick.Entry, nil))
	for _, word := range words {
		r.Texts.Add(word)
	}
	return r
}

// teach gives a move turns against a model of a program, which says what a run has done. It returns all the inputs.
func teach(m Move, r *Request, turns int, program func(input string) string) (all []string) {
	for ; turns > 0 && m.(Chooser).Ready(r.Tools); turns-- {
		inputs, _ := propose(m, r)
		var runs []run.Outline
		for _, input := range inputs {
			runs = append(runs, run.Outline{Result: executor.Result{Coverage: uint64(crc32.ChecksumIEEE([]byte(program(input))))}})
		}
		if learner, learns := m.(Learner); learns {
			learner.Learn(r.Tools, runs)
		}
		all = append(all, inputs...)
	}
	return all
}

func TestWordsLearnsWhatFits(t *testing.T) {
	r := requestWithSample(t, "1 .x", "push", "while", "red", "green", "blue", "black", "white")
	teach(newWords(), r, 10, func(input string) string { return map[string]string{"1 .push": "method"}[input] + "." })
	if got := r.Texts.Fitting(language.Slot{Before: '.'}); !slices.Equal(got, []string{"push"}) {
		t.Errorf("fitting: %q", got)
	}
}

func TestExtendWalksThroughARule(t *testing.T) {
	rule := strings.Fields("module a { exports a ; }")
	r := requestWithSample(t, "module")
	for _, word := range []string{"module", "exports", "other"} {
		r.Texts.AddKeyword(word)
	}
	whole := false
	teach(newExtend(), r, 20, func(input string) string {
		tokens, right := strings.Fields(input), 0
		for right < min(len(tokens), len(rule)) && tokens[right] == rule[right] {
			right++
		}
		whole = whole || right == len(rule)
		return strings.Join(tokens[:min(len(tokens), right+1)], " ") + "."
	})
	if !whole {
		t.Error("it never made the whole rule")
	}
}

func TestRewriteTakesFromOtherSamples(t *testing.T) {
	r := requestWithSample(t, "f(1)")
	other := *r.Texts.Samples[0]
	other.Text = language.Split([]byte("[2]"))
	r.Texts.AddSample(&other)
	if inputs := teach(newRewrite(), r, 8, strings.Clone); !slices.Contains(inputs, "f([2])") {
		t.Error("it never nested one in the other")
	}
}

// scan runs a scanner whose states are the beginnings of its keywords.
func scan(input string, keywords ...string) *run.Run {
	b, state := runtest.New(loop(), input), uint64(0)
	for i := range len(input) {
		b.Enter(0).Event(trace.Event{Kind: trace.Access, Use: trace.Load, Label: b.With(rt.OpAdd, b.Byte(i), state<<8)})
		if b.Enter(1); input[i] == ' ' {
			break
		}
		if state = 1; slices.ContainsFunc(keywords, func(word string) bool { return strings.HasPrefix(word, input[:i+1]) }) {
			state = uint64(crc32.ChecksumIEEE([]byte(input[:i+1])))
		}
	}
	return b.Run()
}

func TestSpellFindsTheKeywordsOfATable(t *testing.T) {
	keywords := []string{"import", "interface", "let"}
	r, m := newRequest(t, loop(), 3, scan("xy ", keywords...)), &spell{scanners: map[int32]bool{}}
	r.Texts.AddSample(NewSample(r.Pick.Entry, nil))
	propose(m, r)
	for r.From = nil; m.Ready(r.Tools); {
		inputs, p := propose(m, r)
		var runs []run.Outline
		for n, input := range inputs {
			runs = append(runs, run.Outline{Mark: p.Mark(n, scan(input, keywords...))})
		}
		m.Learn(r.Tools, runs)
	}
	if got := slices.Sorted(slices.Values(r.Texts.Keywords())); !slices.Equal(got, keywords) {
		t.Errorf("got %q", got)
	}
}

func TestPrecedePutsTheStoringLineFirst(t *testing.T) {
	program := graphtest.Program("main: branch 1 2 | jump 2 | branch 3 4 | return | return")
	r := newRequest(t, program, 3, runtest.New(program, "get").Enter(0, 2, 4).Run())
	storing := &corpus.Entry{Case: run.Seed([]byte("set 1\n"))}
	r.Corpus.Admit(storing, []executor.BlockCount{{Block: 1, Count: 1}}, r.Relevant, r.Random)
	r.Corpus.CatchUp()
	r.Texts.AddSample(NewSample(storing, nil))
	r.Blamed = map[[2]int32]goal.Causes{{2, 3}: {Suspects: []flow.Suspect{{Block: 1, Remote: true}}}}
	wantInputs(t, newPrecede(), r, "set 1\nget")
	storing.Input = bytes.Repeat(storing.Input, schedule.LongestPreceding)
	r.MaxLength = 2 * len(storing.Input)
	wantInputs(t, newPrecede(), r)
}

func TestAppendGoesOnInsideTheBrackets(t *testing.T) {
	r, m := newRequest(t, gates(), 2, runtest.New(gates(), "[2024-x]\n").Enter(0).Run()), newAppender()
	r.MostInputs = 1000
	r.Texts.AddSample(NewSample(r.Pick.Entry, nil))
	if !m.(Chooser).Ready(r.Tools) {
		t.Fatal("it is not ready")
	}
	inputs, _ := propose(m, r)
	for _, want := range []string{"[2024-11]\n", "[2024-xT]\n", "[2024-x:11]\n"} {
		if !slices.Contains(inputs, want) {
			t.Errorf("%q is not among %q", want, inputs)
		}
	}
	if m.(Chooser).Ready(r.Tools) {
		t.Error("it would take the sample again")
	}
}

func TestPairTriesEachConversationOnce(t *testing.T) {
	layout := input.Messages()
	talk := func(messages ...string) string {
		var list [][]byte
		for _, message := range messages {
			list = append(list, []byte(message))
		}
		return string(layout.Join(layout.WithMessages(layout.Split(layout.Of(nil)), list)))
	}
	r, m := newRequest(t, gates(), 2, runtest.New(gates(), talk()).Enter(0).Run()), newPair()
	r.Mutator.Layout = layout
	for i, messages := range [][]string{{"put", input.SpareMessage}, {"peek"}} {
		r.Corpus.Admit(&corpus.Entry{Case: run.Seed([]byte(talk(messages...)))}, []executor.BlockCount{{Block: int32(3 - 2*i), Count: 1}}, r.Relevant, r.Random)
	}
	r.Corpus.CatchUp()
	var all []string
	for turn := 0; turn < 20 && m.(Chooser).Ready(r.Tools); turn++ {
		inputs, _ := propose(m, r)
		all = append(all, inputs...)
	}
	if wanted := talk("put", "peek"); !slices.Contains(all, wanted) || slices.Contains(all[slices.Index(all, wanted)+1:], wanted) {
		t.Errorf("got %q", all)
	}
}

func TestSiblingAddsTheKeyThatWasSought(t *testing.T) {
	b := runtest.New(gates(), "host=1\n").Enter(0)
	b.Event(trace.Event{Kind: trace.Text, Label: b.Byte(0), Length: 4, Bytes: []byte("port")})
	wantInputs(t, Func(sibling), newRequest(t, gates(), 2, b.Enter(3).Run()), "port=1\nhost=1\n")
}

func TestKeysTriesEachKindOfValueTwice(t *testing.T) {
	seeking := func(key string) *Request {
		b := runtest.New(gates(), `{"id":"x"}`).Enter(0)
		b.Event(trace.Event{Kind: trace.Text, Label: b.Byte(2), Offset: 2, Length: 2, Bytes: []byte(key)})
		return newRequest(t, gates(), 2, b.Enter(3).Run())
	}
	var added, replaced []string
	for _, value := range []string{`"x"`, "0", "1", "0.5", `"a"`, "[0]", `["a"]`, `{"a":0}`, `[{"a":0}]`} {
		added, replaced = append(added, `{"size":`+value+`,"id":"x"}`), append(replaced, `{"id":`+value+`}`)
	}
	m := newKeys()
	wantInputs(t, m, seeking("size"), added...)
	wantInputs(t, m, seeking("size"), added...)
	wantInputs(t, m, seeking("size"))
	wantInputs(t, m, seeking("id"), replaced...)
}

func TestCompleteGivesAStringItsLength(t *testing.T) {
	b := runtest.New(gates(), "he;x").Enter(0)
	b.Event(trace.Event{Kind: trace.Text, Label: b.Compared(b.Byte(0), 0), Length: 2, Bytes: []byte("hello")})
	wantInputs(t, Func(complete), newRequest(t, gates(), 2, b.Enter(3).Run()), "hello;x")
}

func TestProvideGrowsTheMiddle(t *testing.T) {
	program := gates()
	program.Funcs[0].Name = "_ZN18FuzzedDataProvider15ConsumeIntegralIhEET_v"
	b := runtest.New(program, "abN").Enter(0)
	b.Event(trace.Event{Kind: trace.Pin, Use: trace.Load, Size: 1, Label: b.With(rt.OpSub, b.Length(), 1)})
	wantInputs(t, Func(provide), newRequest(t, program, 2, b.Enter(3).Run()), "ab"+string(spareFields)+"N")
	wantInputs(t, Func(provide), newRequest(t, gates(), 2, runtest.New(gates(), "abN").Enter(0, 3).Run()))
}
