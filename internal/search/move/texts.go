package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/language"
)

// Texts is what a job has learnt of the language that its program reads.
type Texts struct {
	language.Vocabulary
	// Samples are the texts that have brought new blocks, the oldest first.
	Samples []*Sample

	byEntry map[*corpus.Entry]*Sample
	hints   map[*frontier.Target][]string
	// hintsOn is the number of words from which the hints were made.
	hintsOn int
}

// Sample is the text in an entry, with no more tokens than its new blocks need.
type Sample struct {
	language.Text
	Entry *corpus.Entry

	layout   input.Layout
	values   []input.Value
	part     int
	rewrites uint32
}

// NewSample returns the longest part of an entry that is text, or nil if it has none.
func NewSample(e *corpus.Entry, layout input.Layout) *Sample {
	s := &Sample{Entry: e, layout: layout, values: layout.Split(e.Input), part: -1}
	for part, value := range s.values {
		if value.Absent || !language.IsText(value.Content) {
			continue
		}
		// In a conversation, what is new is usually last.
		isLater := layout.Part(part).Kind == input.Message && string(value.Content) != input.SpareMessage
		if s.part < 0 || isLater || len(value.Content) >= len(s.values[s.part].Content) && layout.Part(part).Kind != input.Message {
			s.part = part
		}
	}
	if s.part < 0 {
		return nil
	}
	s.Text = language.Split(s.values[s.part].Content)
	return s
}

// Input returns the entry's input with another text in the sample's place.
func (s *Sample) Input(text []byte) []byte {
	if len(s.layout) == 0 {
		return text
	}
	values := slices.Clone(s.values)
	values[s.part].Content = text
	return s.layout.Join(values)
}

// AddSample keeps a sample.
func (t *Texts) AddSample(s *Sample) {
	if t.byEntry == nil {
		t.byEntry = map[*corpus.Entry]*Sample{}
	}
	t.Samples, t.byEntry[s.Entry] = append(t.Samples, s), s
}

// addText proposes a variation of a sample.
func (r *Request) addText(p *Proposal, s *Sample, text []byte) bool {
	p.Parent = s.Entry
	return r.add(p, s.Input(text), Origin{Step: graph.None, To: graph.None})
}

// hints returns the words for which the target's function is named, and those of its callers that have yet to run.
func (r *Request) hints() []string {
	const mostFunctions = 12
	t := r.Texts
	if t.hints == nil || t.hintsOn != len(t.Words) {
		t.hints, t.hintsOn = map[*frontier.Target][]string{}, len(t.Words)
	}
	words, known := t.hints[r.Target]
	if known {
		return words
	}
	var functions []int32
	for _, block := range r.Target.Blocks[r.Target.LastStep()] {
		functions = append(functions, r.Blocks[block].Func)
	}
	for i := 0; i < min(len(functions), mostFunctions); i++ {
		words = append(words, t.NamedIn(report.FunctionName(r.Funcs[functions[i]].Name))...)
		for _, call := range r.DirectCallers(functions[i]) {
			if fn := r.Blocks[call].Func; !slices.Contains(functions, fn) && !r.Corpus.HasRun(r.CFG, call) {
				functions = append(functions, fn)
			}
		}
	}
	slices.Sort(words)
	t.hints[r.Target] = slices.Compact(words)
	return t.hints[r.Target]
}
