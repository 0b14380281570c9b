package cover

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/colorgo/colorgo/internal/campaign/convert"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/search/explain"
)

// Conclude saves the new corpus, the coverage and the blockers, given a verdict for each of the plan's targets.
func (p *Plan) Conclude(folder *output.Folder, verdicts []search.Verdict) error {
	candidates, err := folder.Queued()
	if err != nil {
		return err
	}
	for i := range verdicts {
		if verdicts[i].Status == report.Reached {
			candidates = append(candidates, verdicts[i].Input)
		}
	}
	corpus, after, err := p.chooseCorpus(candidates)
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

func executed(counts []int) (lines int) {
	for _, count := range counts {
		lines += min(count, 1)
	}
	return lines
}

// chooseCorpus takes the latest inputs first, since they go deepest, and then drops those that others have made needless.
// It counts, for each line, the seeds and the chosen inputs that execute it.
func (p *Plan) chooseCorpus(candidates [][]byte) (corpus [][]byte, after []int, err error) {
	slices.Reverse(candidates)
	seen := map[string]bool{}
	candidates = slices.DeleteFunc(candidates, func(input []byte) bool {
		known := seen[string(input)]
		seen[string(input)] = true
		return known
	})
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
