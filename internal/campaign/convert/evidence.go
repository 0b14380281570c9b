package convert

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
)

// The graph knows blocks and lines. Which line of a block stores, and the strings that a call is given, only the source shows.

const mostEvidence = 3

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	assignment = pattern(`[^=!<>]=(?:[^=]|$)|<<=|>>=|\+\+|--`)
	statement  = pattern(`\breturn\b[^;]|\w\s*\(`)
	variable   = pattern(`getenv\s*\(\s*"(\w+)"`)
	option     = pattern(`"(-[\w=-]+)"`)
	word       = pattern(`"([\w=-]+)"`)
)

// assignments names, for the first few blocks that have one, a line that gives a value.
func assignments(p *graph.Program, blocks []int32, sources *report.Sources) (frames []report.Frame) {
	for _, block := range blocks {
		if frame, ok := assignmentIn(p, block, sources); ok && !slices.Contains(frames, frame) {
			if frames = append(frames, frame); len(frames) == mostEvidence {
				break
			}
		}
	}
	return frames
}

func assignmentIn(p *graph.Program, block int32, sources *report.Sources) (report.Frame, bool) {
	frame := NewFrame(p, block)
	if sources.Lines(frame.File) == nil {
		return frame, true
	}
	for _, form := range []*regexp.Regexp{assignment(), statement()} {
		for _, line := range slices.Backward(p.LinesOf(block)) {
			if frame.File, frame.Line = p.Files[line.File], line.Number; form.MatchString(sources.Line(frame.File, frame.Line)) {
				return frame, true
			}
		}
	}
	return frame, false
}

// flagsFor returns the flags that would vary some settings, and where the program reads them.
func flagsFor(p *graph.Program, settings []flow.Setting, sources *report.Sources) (flags []string, readAt []report.Frame) {
	for _, setting := range settings {
		frame := NewFrame(p, setting.Block)
		named := func(unknown string, forms ...*regexp.Regexp) string {
			for _, form := range forms {
				if match := form.FindStringSubmatch(sources.Line(frame.File, frame.Line)); match != nil {
					return match[1]
				}
			}
			return unknown
		}
		flag := "--option=" + named("TEXT", option(), word())
		if setting.Variable {
			flag = "--env " + named("NAME", variable())
		} else if setting.Letter != 0 {
			flag = "--option=-" + string(setting.Letter)
			if strings.Contains(sources.Line(frame.File, frame.Line), string(setting.Letter)+":") {
				flag += "@@"
			}
		}
		if !slices.Contains(flags, flag) && len(flags) < mostEvidence {
			flags, readAt = append(flags, flag), append(readAt, frame)
		}
	}
	return flags, readAt
}
