package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/search/language"
)

// appender goes on from where a sample ends, which after trimming is mostly where the program gave up. It tries each
// character there, and a field after each sign. So it spells out a date or an address, whose digits show no coverage one by one.
type appender struct {
	waiting []*Sample
	taken   int // samples
}

func newAppender() Move { return &appender{} }

var (
	fields     = []string{"1", "11", "111", "1111"}
	characters = listCharacters()
)

func listCharacters() (list []string) {
	for c := byte(' '); c <= '~'; c++ {
		if list = append(list, string(c)); !language.IsLetter(c) {
			list = append(list, string(c)+"11", string(c)+"a")
		}
	}
	return list
}

func (a *appender) Ready(t *Tools) bool {
	a.waiting, a.taken = append(a.waiting, t.Texts.Samples[a.taken:]...), len(t.Texts.Samples)
	return len(a.waiting) > 0
}

func (a *appender) Propose(r *Request, p *Proposal) {
	const newest, drawn = 8, 8
	s := tournament(r, &a.waiting, newest, drawn, func(s *Sample) int { return r.Urgency(s.Entry) + len(s.Tokens) })
	end := s.InnerEnd()
	try := func(start int, texts []string) {
		for _, text := range texts[:min(len(texts), r.MostInputs-p.Inputs.Len())] {
			r.addText(p, s, slices.Concat(s.Bytes[:start], []byte(text), s.Bytes[end:]))
		}
	}
	if start, _ := language.WordAround(s.Bytes, end); start < end { // it may be what is wrong
		try(start, fields)
	}
	try(end, fields)
	try(end, characters)
}
