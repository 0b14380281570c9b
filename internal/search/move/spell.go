package move

import (
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/trace"
)

// spell explores the states of a scanner that is driven by tables, whose keywords stand nowhere as text.
// It gives the scanner a word and a blank. Where in its tables it looks the blank up tells which state the word has led to.
type spell struct {
	scanners map[int32]bool // functions
	waiting  []*scanner
	// spelt has the word of each input.
	spelt []string
}

// scanner is a function that has looked up successive letters of an entry, from an offset on.
type scanner struct {
	program *graph.Program
	fn      int32
	entry   *corpus.Entry
	offset  int
	states  map[uint64]bool
	// words lead to the states that are yet to be explored. The last is next, so that keywords are finished early.
	words []string
}

func newSpell() Move { return &spell{scanners: map[int32]bool{}} }

func (s *spell) Ready(t *Tools) bool { return len(s.waiting) > 0 && t.Texts.Samples != nil }

func (s *spell) Propose(r *Request, p *Proposal) {
	if r.From != nil {
		s.findScanners(r)
		return
	}
	sc := s.waiting[0]
	word := sc.words[len(sc.words)-1]
	p.Parent, s.spelt = sc.entry, s.spelt[:0]
	for _, b := range []byte(alphabetAfter(word)) {
		longer := word + string(b)
		if r.add(p, slices.Concat(sc.entry.Input[:sc.offset], []byte(longer+" \n")), Origin{Step: graph.None, To: graph.None}) {
			s.spelt = append(s.spelt, longer)
		}
	}
	p.Mark = func(n int, traced *run.Run) uint64 { return sc.stateAt(traced, sc.offset+len(s.spelt[n])) }
}

func alphabetAfter(word string) string {
	const small, capital, others = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789_-"
	switch {
	case word == "" || !language.IsLetter(word[len(word)-1]):
		return small + capital + others + `!#$%&*+./:<=>?@\^|~`
	case strings.ToLower(word) == word:
		return small + others
	case strings.ToUpper(word) == word && len(word) > 1:
		return capital + others
	}
	return small + capital + others
}

func isLookUp(event *trace.Event) bool {
	return event.Kind == trace.Access || event.Kind == trace.Pin && event.Use == trace.Load
}

// findScanners looks for a table whose index comes from another table, for each letter of a word in turn.
func (s *spell) findScanners(r *Request) {
	const mostEvents, mostScanners = 4096, 16
	t, lastAt := &r.From.Trace, map[int32]int32{}
	if !language.IsText(t.Input) {
		return
	}
	for i := range min(len(t.Events), mostEvents) {
		event := &t.Events[i]
		block := t.Path[event.Step]
		fn := r.Blocks[block].Func
		if !isLookUp(event) || s.scanners[fn] || len(s.scanners) >= mostScanners {
			continue
		}
		at := t.Span(event.Label).Last
		if at < 0 || int(at) >= len(t.Input) || !language.IsLetter(t.Input[at]) {
			continue
		}
		if before, again := lastAt[block]; again && before == at-1 && language.IsLetter(t.Input[before]) {
			for before > 0 && language.IsLetter(t.Input[before-1]) {
				before--
			}
			s.scanners[fn] = true
			s.waiting = append(s.waiting, &scanner{
				program: r.Program, fn: fn, entry: r.Pick.Entry, offset: int(before), states: map[uint64]bool{}, words: []string{""},
			})
		}
		lastAt[block] = at
	}
}

// stateAt hashes the first look-ups after the scanner has come to an offset. It is zero if that never happens.
func (sc *scanner) stateAt(r *run.Run, offset int) (state uint64) {
	const lookUps = 4
	t, left := &r.Trace, -1
	for i := 0; i < len(t.Events) && left != 0; i++ {
		event := &t.Events[i]
		if event.Label == 0 || sc.program.Blocks[t.Path[event.Step]].Func != sc.fn {
			continue
		}
		if span := t.Span(event.Label); left < 0 && span.First <= span.Last && int(span.Last) == offset {
			state, left = 1, lookUps
		} else if int(span.Last) > offset && span.First <= span.Last {
			break
		}
		if left > 0 && isLookUp(event) {
			state, left = state*0x9e3779b97f4a7c15+event.Value, left-1
		}
	}
	return state
}

func (s *spell) Learn(t *Tools, runs []run.Outline) {
	const mostStates, longestWord = 4096, 32
	sc := s.waiting[0]
	word, known := sc.words[len(sc.words)-1], len(sc.states)
	sc.words = sc.words[:len(sc.words)-1]
	ends := map[uint32]int{}
	for i := range runs {
		ends[runs[i].Blocks()]++
	}
	for i, r := range slices.Backward(runs) {
		if sc.states[r.Mark] || r.Mark == 0 {
			continue
		}
		sc.states[r.Mark] = true
		if len(s.spelt[i]) < longestWord {
			sc.words = append(sc.words, s.spelt[i])
		}
		if ends[r.Blocks()] <= 2 && len(s.spelt[i]) > 1 && len(ends) <= len(runs)/4 {
			t.Texts.AddKeyword(s.spelt[i])
		}
	}
	found := len(sc.states) - known
	if found == 0 && len(word) > 1 {
		t.Texts.AddKeyword(word)
	}
	// A hash has a state for every word.
	isHash := word != "" && language.IsLetter(word[0]) && 4*found > 3*len(runs)
	if isHash || len(sc.words) == 0 || len(sc.states) > mostStates {
		s.waiting = s.waiting[1:]
	} else {
		s.waiting = append(s.waiting[1:], sc)
	}
}
