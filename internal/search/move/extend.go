package move

import (
	"bytes"
	"slices"

	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/run"
)

// Two ends of one length, which any scanner reads differently.
var lookaheads = [...]string{"111\n", "\"a\"\n"}

// plainTokens are tried at each step, and the others where those do not do.
var plainTokens = []string{"a", "1", `"a"`, "(", "{", "[", ";", ":", "="}

// extend finds out which tokens a parser takes next, and goes on with one of them until the text is whole.
// A parser stops at the first token that is wrong, so a token is right if what follows it still makes a difference.
// That shows each step through a rule, also where a table or a shared helper gives no new coverage for it.
type extend struct {
	waiting []*Sample
	taken   int // samples
	// accepted counts how often each token has been right, and went how often a walk has gone on with it after another.
	accepted map[string]int
	went     map[[2]string]int

	sample *Sample
	prefix []byte
	steps  int
	// thorough means that all tokens are tried after the prefix, and retreats is how many more of the sample's may be dropped.
	thorough bool
	retreats int
	tokens   []string
}

func newExtend() Move { return &extend{accepted: map[string]int{}, went: map[[2]string]int{}} }

func (*extend) Ready(t *Tools) bool { return len(t.Texts.Samples) > 0 }

func (x *extend) Propose(r *Request, p *Proposal) {
	if x.sample == nil {
		x.begin(r)
	}
	text := language.Split(x.prefix)
	missing := text.Unclosed()
	x.tokens = x.tokens[:0]
	for _, token := range x.candidates(r, missing) {
		before := p.Inputs.Len()
		for _, end := range lookaheads {
			r.addText(p, x.sample, x.with(token, end))
		}
		if p.Inputs.Len() < before+len(lookaheads) {
			break
		}
		x.tokens = append(x.tokens, token)
	}
	r.addText(p, x.sample, slices.Concat(x.prefix, missing, []byte("\n")))
}

func (x *extend) with(texts ...string) []byte {
	text := slices.Clone(x.prefix)
	for _, next := range texts {
		if len(text) > 0 && text[len(text)-1] != '\n' {
			text = append(text, ' ')
		}
		text = append(text, next...)
	}
	return text
}

// begin starts from a short sample that has had no walk, or else from any point of any sample.
func (x *extend) begin(r *Request) {
	const longest, mostRetreats, drawn = 12, 2, 5
	samples := r.Texts.Samples
	for ; x.taken < len(samples); x.taken++ {
		if s := samples[x.taken]; len(s.Tokens) <= longest && slices.ContainsFunc(s.Tokens, func(t language.Token) bool { return r.Texts.IsKeyword(s.Bytes[t.Start:t.End]) }) {
			x.waiting = append(x.waiting, s)
		}
	}
	x.steps, x.thorough, x.retreats = 0, true, mostRetreats
	if len(x.waiting) > 0 && !r.oneIn(4) {
		x.sample = tournament(r, &x.waiting, 0, drawn, func(s *Sample) int { return r.Urgency(s.Entry) + 4*len(s.Tokens) })
		x.prefix = bytes.TrimRight(x.sample.Bytes, " \n")
		return
	}
	x.sample, x.prefix = pickSample(r), nil
	if kept := r.Random.IntN(len(x.sample.Tokens) + 1); kept > 0 && r.oneIn(2) {
		x.prefix = x.sample.Bytes[:x.sample.Tokens[kept-1].End]
	}
}

func (x *extend) candidates(r *Request, missing []byte) []string {
	const mostKeywords = 128
	tokens := slices.Clone(plainTokens)
	if len(missing) > 0 {
		tokens = append(tokens, string(missing[:1]))
	}
	keywords := r.Texts.Keywords()
	if !x.thorough {
		return tokens
	}
	for _, b := range []byte(language.Punctuation) {
		if !slices.Contains(tokens, string(b)) && !language.Class(b).IsQuote() {
			tokens = append(tokens, string(b))
		}
	}
	for i, start := 0, r.Random.IntN(len(keywords)+1); i < min(len(keywords), mostKeywords); i++ {
		tokens = append(tokens, keywords[(start+i)%len(keywords)])
	}
	return tokens
}

func (x *extend) Learn(t *Tools, runs []run.Outline) {
	const mostSteps = 16
	var right []string
	for i := 0; i < len(x.tokens) && 2*i+1 < len(runs); i++ {
		if a, b := &runs[2*i], &runs[2*i+1]; a.Coverage != b.Coverage || a.Work != b.Work {
			right = append(right, x.tokens[i])
		}
	}
	text := language.Split(x.prefix)
	switch {
	case len(right) > 0 && x.steps < mostSteps:
		x.prefix = x.with(x.choose(t, &text, right))
		x.steps, x.thorough, x.retreats = x.steps+1, t.Random.IntN(4) == 0, 1
	case len(right) == 0 && !x.thorough:
		x.thorough = true
	case len(right) == 0 && x.retreats > 0 && len(text.Tokens) > 0: // some parsers look one token ahead before they object
		x.prefix, x.retreats, x.steps = x.prefix[:text.Tokens[len(text.Tokens)-1].Start], x.retreats-1, x.steps+1
	default:
		x.sample = nil
	}
	if x.steps >= mostSteps || len(x.tokens) == 0 {
		x.sample = nil
	}
}

// choose prefers to close a bracket, and then the tokens that are seldom right, since those belong to a rule of their own.
func (x *extend) choose(t *Tools, text *language.Text, right []string) (best string) {
	var last string
	if n := len(text.Tokens); n > 0 {
		last = string(text.Of(n-1, n-1))
	}
	missing, plain, heaviest := text.Unclosed(), slices.Contains(right, plainTokens[0]), 0.0
	for _, token := range right {
		x.accepted[token]++
		weight := t.Random.Float64() / float64(x.accepted[token]+x.went[[2]string{last, token}])
		switch {
		case len(missing) > 0 && token == string(missing[:1]) && t.Random.IntN(4) != 0:
			weight += 2
		case x.steps > 0 && plain && token == plainTokens[0] && t.Random.IntN(2) == 0:
			weight++
		}
		if weight >= heaviest {
			best, heaviest = token, weight
		}
	}
	x.went[[2]string{last, best}]++
	return best
}
