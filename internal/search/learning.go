package search

import (
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// sampling makes samples of the entries that are text.
type sampling struct {
	waiting []*move.Sample
	// taken counts the entries looked at, and texts and others those among them that brought new blocks.
	taken, texts, others int
	// seeded means that one of them is a seed.
	seeded, inspected bool
	// trims is the number of that move, or -1, and trimTime what it has taken.
	trims    int
	trimTime time.Duration
}

// sampleIsDue reports whether there is a new text, in a search that has lasted and whose program seems to read text.
func (j *job) sampleIsDue() bool {
	s, entries := &j.sampling, j.guide.Corpus.Entries
	if j.clock.Now() < schedule.AgeForText {
		return false
	}
	for ; s.taken < len(entries); s.taken++ {
		if e := entries[s.taken]; e.NewBlocks == 0 && s.taken > 0 || e.Crashed {
			continue
		} else if sample := move.NewSample(e, j.options.Run.Parts); sample != nil {
			s.waiting, s.texts = append(s.waiting, sample), s.texts+1
			s.seeded = s.seeded || e.Parent == nil && len(sample.Tokens) > 1
		} else {
			s.others++
		}
	}
	// A parser of text may also have much code for other encodings. What the user gave says more.
	return len(s.waiting) > 0 && (s.seeded || s.texts*schedule.OthersPerText >= s.others)
}

// takeSample hands the newest text to the moves.
func (j *job) takeSample() {
	s := &j.sampling
	next := s.waiting[len(s.waiting)-1]
	if s.waiting = s.waiting[:len(s.waiting)-1]; !s.inspected {
		s.inspected = true
		j.readWords(j.guide.Corpus.Entries[0])
	}
	if trimmed := next.Entry.Trimmed.Load(); trimmed != nil {
		next.Text = language.Split(*trimmed)
	} else if began := j.clock.Now(); s.trims >= 0 && next.Entry.Parent != nil && s.trimTime*schedule.TrimShare <= began {
		j.trim(next)
		s.trimTime += j.clock.Now() - began
	}
	j.tools.Texts.AddSample(next)
}

// readWords takes words from the program's memory, when it first uses its input and when it ends, and from its constants.
func (j *job) readWords(e *corpus.Entry) {
	r, _ := j.trace(e.Case, 0)
	if r == nil {
		return
	}
	words, constants := j.wordsInMemory(e, r.FirstRead())
	if j.clock.Repeatable() { // a process's id or a canary may happen to spell a word
		j.exec.Restart()
		again, _ := j.wordsInMemory(e, r.FirstRead())
		slices.Sort(again)
		words = slices.DeleteFunc(words, func(word string) bool {
			_, found := slices.BinarySearch(again, word)
			return !found
		})
	}
	for _, word := range words {
		j.tools.Texts.Add(word)
	}
	for _, data := range constants {
		j.tools.Texts.AddStrings(data)
	}
	for _, token := range j.options.Dictionary {
		j.tools.Texts.Know(string(token))
	}
	if logging {
		j.log(nil, "words: %q", j.tools.Texts.Words)
	}
}

func (j *job) wordsInMemory(e *corpus.Entry, firstRead int) (words []string, constants [][]byte) {
	var found language.Vocabulary
	for _, steps := range []int{firstRead + 1, schedule.LongTrace} {
		j.allow(e.Case, 0, executor.Traced)
		image, err := j.exec.Inspect(e.Input, steps)
		if !j.check(err) {
			break
		}
		for _, data := range image.Memory {
			found.AddStrings(data)
		}
		constants = image.Constants
	}
	return append(found.Words, found.Operators...), constants
}
