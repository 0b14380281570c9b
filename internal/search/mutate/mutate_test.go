package mutate

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/colorgo/colorgo/internal/input"
)

func TestVariationsKeepToTheLimitAndSpareTheOriginal(t *testing.T) {
	const limit = 40
	m := New(rand.New(rand.NewPCG(1, 2)), limit)
	m.Tokens.Add([]byte("TOKEN"))
	for _, text := range []string{"", "7", "count=12345;padding-padding-padding-pad"} {
		input, shape := []byte(text), &Shape{Fields: []Field{{Offset: 6, Size: 4}}, Held: make([]bool, len(text)), Read: 10}
		tokens := 0
		for i := range 20000 {
			output := m.Next(Plan{Input: input, Shape: shape, Donor: bytes.Repeat([]byte("d"), limit), Fine: i%2 == 0})
			if len(output) > limit || string(input) != text {
				t.Fatalf("%q became %q and gave %q", text, input, output)
			}
			tokens += bytes.Count(output, []byte("TOKEN"))
		}
		if tokens == 0 {
			t.Errorf("no variation of %q has the token", text)
		}
	}
}

func TestHeldBytesChangeLessOften(t *testing.T) {
	input := bytes.Repeat([]byte("abcdefgh"), 8)
	shape := &Shape{Held: make([]bool, len(input))}
	for i := range 16 {
		shape.Held[i] = true
	}
	broken := func(shape *Shape) (count int) {
		m := New(rand.New(rand.NewPCG(1, 2)), 1024)
		for range 5000 {
			if !bytes.HasPrefix(m.Next(Plan{Input: input, Shape: shape, Fine: true}), input[:16]) {
				count++
			}
		}
		return count
	}
	if with, without := broken(shape), broken(nil); 2*with > without {
		t.Errorf("the header broke %d times when held, and %d when not", with, without)
	}
}

func TestEachPartIsVariedAlone(t *testing.T) {
	const limit = 80
	m := New(rand.New(rand.NewPCG(1, 2)), limit)
	m.Layout = input.Layout{{Kind: input.Option, Name: "-v"}, {Kind: input.Argument, Name: "verb"}, {Kind: input.File, Name: "old"}}
	values := []input.Value{{Absent: true}, {Content: []byte("push")}, {Content: []byte("old")}, {Content: []byte("main")}}
	flat, varied := m.Layout.Join(values), map[int]bool{}
	shape := &Shape{Fields: []Field{{Offset: 9, Size: 4}, {Offset: int32(len(flat) - 2), Size: 2}}, Held: make([]bool, len(flat)), Read: len(flat)}
	for range 5000 {
		output, changed := m.Next(Plan{Input: flat, Shape: shape, Donor: flat}), 0
		for part, value := range m.Layout.Split(output) {
			if value.Absent != values[part].Absent || !bytes.Equal(value.Content, values[part].Content) {
				varied[part], changed = true, changed+1
			}
		}
		if changed > 1 || len(output) > limit || !m.Layout.Whole(output) {
			t.Fatalf("%q became %q", flat, output)
		}
	}
	if len(varied) != len(values) {
		t.Errorf("only the parts %v were varied", varied)
	}
}

func TestMessagesAreRearranged(t *testing.T) {
	m := New(rand.New(rand.NewPCG(1, 2)), 1024)
	m.Layout = input.Messages()
	of := func(messages ...[]byte) []byte {
		return m.Layout.Join(m.Layout.WithMessages(m.Layout.Split(nil), messages))
	}
	plan, seen := Plan{Input: of([]byte("ab"), []byte("cd")), Donor: of([]byte("ef"))}, map[string]bool{}
	for range 2000 {
		output := m.rearrange(plan, m.Layout.Split(plan.Input))
		seen[string(bytes.Join(m.Layout.MessagesOf(m.Layout.Split(output)), []byte("|")))] = true
	}
	for _, want := range []string{"cd", "ab|ab|cd", "cd|ab", "a|b|cd", "abcd", "ab||cd", "ab|ef|cd"} {
		if !seen[want] {
			t.Errorf("ab|cd never became %s", want)
		}
	}
}
