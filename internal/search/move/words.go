package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// nonsense are words that no program knows. They differ in length, which may matter by itself.
var nonsense = []string{"qz", "zqxjv", "jqzxvkwqz", "xzqjkvzwqxjzkqvxj"}

// words puts each word of the vocabulary in the place of one of a sample's. It needs no comparison to solve,
// so it passes any kind of look-up. The words that make the program do what few others do are said to fit there.
type words struct {
	waiting []wordPlace
	taken   int // samples
	queued  map[string]int
	sweeps  map[language.Slot]uint32

	place wordPlace
	// list is the words for that place, of which the first have had their runs, with these blocks.
	list   []string
	blocks []uint32
	// proposed has the position in list of each input.
	proposed []int
}

type wordPlace struct {
	*Sample
	token int
}

func newWords() Move { return &words{queued: map[string]int{}, sweeps: map[language.Slot]uint32{}} }

func (w *words) Ready(t *Tools) bool {
	for ; w.taken < len(t.Texts.Samples); w.taken++ {
		w.queue(t.Texts.Samples[w.taken], min(1+2*schedule.FewWords/(1+len(t.Texts.Words)), schedule.MostPlacesAlike))
	}
	return len(t.Texts.Words) > 0 && (w.list != nil || len(w.waiting) > 0)
}

// queue adds the places of a sample that come after tokens which fewer than so many have. The first may have failed before its look-up.
func (w *words) queue(s *Sample, alike int) {
	const tokensBefore, mostPlaces = 3, 16
	for i, places := 0, 0; i < len(s.Tokens) && places < mostPlaces; i++ {
		if class := s.Tokens[i].Class; class != language.Word && class != language.Quoted {
			continue
		}
		key := string([]byte{byte(s.Tokens[i].Class), byte(s.SlotAt(i).After)})
		if i > 0 {
			key += string(s.Of(max(0, i-tokensBefore), i-1))
		}
		if w.queued[key] < alike {
			w.queued[key], w.waiting, places = w.queued[key]+1, append(w.waiting, wordPlace{s, i}), places+1
		}
	}
}

func (p wordPlace) slot() language.Slot {
	if p.Tokens[p.token].Class == language.Quoted {
		return language.Slot{Before: language.Quoted}
	}
	return p.SlotAt(p.token)
}

func (p wordPlace) with(word string) []byte {
	if token := p.Tokens[p.token]; token.Class == language.Quoted {
		return slices.Concat(p.Bytes[:token.Start+1], []byte(word), p.Bytes[token.End-1:])
	}
	return p.Replace(p.token, p.token, []byte(word))
}

func (w *words) Propose(r *Request, p *Proposal) {
	if w.list == nil {
		w.begin(r)
	}
	w.proposed = w.proposed[:0]
	for range min(r.MostInputs, len(w.list)-len(w.blocks), max(2, int(int64(schedule.RewriteTime)/w.place.Entry.Price()))) {
		if r.addText(p, w.place.Sample, w.place.with(w.list[len(w.blocks)])) {
			w.proposed = append(w.proposed, len(w.blocks))
		}
		w.blocks = append(w.blocks, 0)
	}
}

// begin takes the most promising place: a near one, of a kind that has had few sweeps.
func (w *words) begin(r *Request) {
	const drawn, wholeSweeps = 32, 2
	w.place = tournament(r, &w.waiting, 0, drawn, func(p wordPlace) int {
		return r.Urgency(p.Entry) + len(p.Tokens) + frontier.Priority(0, w.sweeps[p.slot()], 2*distance.BranchCost)
	})
	slot, v := w.place.slot(), &r.Texts.Vocabulary
	listed := map[string]bool{}
	add := func(words []string) {
		start := r.Random.IntN(len(words) + 1) // so that each sweep of a long list has others
		for _, word := range slices.Concat(words[start:], words[:start]) {
			if !listed[word] && len(w.list) < schedule.MostWordsInSweep {
				listed[word], w.list = true, append(w.list, word)
			}
		}
	}
	w.list, w.blocks = slices.Clone(nonsense), w.blocks[:0]
	add(r.hints())
	add(v.Fitting(slot))
	add(v.Known)
	if sweeps := w.sweeps[slot]; sweeps < wholeSweeps || sweeps&(sweeps-1) == 0 || len(v.Words) <= schedule.FewWords {
		add(v.Words)
	}
	w.sweeps[slot]++
}

// miss passes over quoted text, in which no word is a keyword.
func (w *words) miss(t *Tools, word string) {
	if w.place.Tokens[w.place.token].Class == language.Word {
		t.Texts.Miss(word)
	}
}

func (w *words) Learn(t *Tools, runs []run.Outline) {
	for n := range runs {
		w.blocks[w.proposed[n]] = runs[n].Blocks()
	}
	if len(w.blocks) < len(w.list) {
		return
	}
	const fewInAny, oneIn = 2, 16
	shared := map[uint32]int{}
	for _, blocks := range w.blocks {
		shared[blocks]++
	}
	// Where the program takes words apart, each is special, and so none is.
	for i := len(nonsense); i < len(w.list) && len(shared) > 1 && 2*len(shared) <= len(w.list); i++ {
		switch word, blocks := w.list[i], w.blocks[i]; {
		case blocks == 0 || !language.IsWord(word):
		case slices.Contains(w.blocks[:len(nonsense)], blocks):
			w.miss(t, word)
		case shared[blocks] <= max(fewInAny, len(w.list)/oneIn):
			t.Texts.Fit(w.place.slot(), word)
		default:
			t.Texts.Know(word)
			w.miss(t, word)
		}
	}
	w.list = nil
}
