package cover

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/campaign/convert"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/search/explain"
)

// Conclude saves the new corpus, the coverage and the blockers, given a verdict for each of the plan's targets.
func (p *Plan) Conclude(folder *output.Folder, verdicts []search.Verdict) error {
	queued, err := folder.Queued()
	if err != nil {
		return err
	}
	corpus, after, err := p.chooseCorpus(latestFirst(verdicts), queued)
	if err != nil {
		return err
	}
	coverage := report.Coverage{Lines: len(p.lines), Before: executed(p.before), After: executed(after)}
	missed := make([]int, len(verdicts))
	for i := range verdicts {
		for _, line := range p.behind[i] {
			if after[line] == 0 {
				missed[i]++
			}
		}
		if v := &verdicts[i]; v.Status == report.Unreachable || v.Obstacle != nil && v.Obstacle.Cause == report.NoRoute {
			coverage.Uncalled += missed[i]
		}
	}
	return folder.SaveCoverage(coverage, corpus, p.lcov(after), func(r *report.Report) []report.Blocker { return p.blockers(r, verdicts, missed) })
}

// latestFirst returns the distinct inputs that reached targets. The latest go deepest.
func latestFirst(verdicts []search.Verdict) (inputs [][]byte) {
	seen := map[string]bool{}
	for _, v := range slices.SortedStableFunc(slices.Values(verdicts), func(a, b search.Verdict) int { return cmp.Compare(b.Executions, a.Executions) }) {
		if v.Status == report.Reached && !seen[string(v.Input)] {
			seen[string(v.Input)], inputs = true, append(inputs, v.Input)
		}
	}
	return inputs
}

func executed(counts []int) (lines int) {
	for _, count := range counts {
		lines += min(count, 1)
	}
	return lines
}

// chooseCorpus keeps each input that adds a line, and then drops those that later ones have made needless.
// It counts, for each line, the seeds and the chosen inputs that execute it.
func (p *Plan) chooseCorpus(reaching, queued [][]byte) (corpus [][]byte, after []int, err error) {
	// The queue adds only the lines of a target whose input stopped short of them, so it is not worth long.
	const queueTime = time.Second
	candidates := func(yield func([]byte) bool) {
		for _, input := range reaching {
			if !yield(input) {
				return
			}
		}
		for until, i := time.Now().Add(queueTime), len(queued)-1; i >= 0 && time.Now().Before(until) && yield(queued[i]); {
			i--
		}
	}
	after = slices.Clone(p.before)
	add := func(lines []int32, step int) {
		for _, line := range lines {
			after[line] += step
		}
	}
	var kept [][]byte
	var linesOf [][]int32
	err = p.measure(candidates, func(input []byte, lines []int32) {
		if slices.ContainsFunc(lines, func(line int32) bool { return after[line] == 0 }) {
			kept, linesOf = append(kept, input), append(linesOf, slices.Clone(lines))
			add(lines, 1)
		}
	})
	for i, lines := range linesOf {
		if slices.ContainsFunc(lines, func(line int32) bool { return after[line] == 1 }) {
			corpus = append(corpus, kept[i])
		} else {
			add(lines, -1)
		}
	}
	return corpus, after, err
}

func (p *Plan) blockers(r *report.Report, verdicts []search.Verdict, missed []int) []report.Blocker {
	var sources report.Sources
	var misses []report.Target
	var lines []int
	indexOf := map[*explain.Obstacle]int{}
	for i := range verdicts {
		v := &verdicts[i]
		if v.Obstacle == nil || v.Status != report.NotReached || missed[i] == 0 {
			continue
		}
		if _, known := indexOf[v.Obstacle]; !known {
			indexOf[v.Obstacle] = len(misses)
			misses, lines = append(misses, convert.NewTarget(p.config.Graph, p.Targets[i].Name, v, &sources)), append(lines, 0)
		}
		lines[indexOf[v.Obstacle]] += missed[i]
	}
	return r.GroupBlockers(misses, func(miss int) int { return lines[miss] })
}

// lcov writes a tracefile, in which a line's count is that of the inputs that execute it.
func (p *Plan) lcov(counts []int) []byte {
	var text bytes.Buffer
	for first, end := 0, 0; first < len(p.lines); first = end {
		file := p.lines[first].File
		fmt.Fprintf(&text, "%sSF:%s\n", output.CoverageMark, p.config.Graph.Files[file])
		for ; end < len(p.lines) && p.lines[end].File == file; end++ {
			fmt.Fprintf(&text, "DA:%d,%d\n", p.lines[end].Number, counts[end])
		}
		fmt.Fprintf(&text, "LF:%d\nLH:%d\nend_of_record\n", end-first, executed(counts[first:end]))
	}
	return text.Bytes()
}
