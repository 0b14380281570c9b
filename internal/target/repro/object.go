package repro

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

// differenceOfObject says how the memory that a run misused differs from the report's, or returns "".
// That a run has passed the report's free does not show that this is what freed it.
func (p *Plan) differenceOfObject(run *crash.Report) string {
	if p.report.Kind == crash.UseAfterFree && !p.sameVariable(p.report.Variable, run.Variable) {
		return fmt.Sprintf("a run crashed at the report's place, but on %s, where the report has %s", describe(run.Variable), describe(p.report.Variable))
	}
	// MemorySanitizer knows where a value is from only if it was built to, and glibc never does.
	if !p.ComparesHeapStacks() || p.report.Kind == crash.Uninitialised && len(run.Allocated) == 0 || run.Kind == crash.Hardening {
		return ""
	}
	for _, event := range []struct {
		verb   string
		wanted []site
		got    []crash.Frame
	}{{"freed", p.freed, run.Freed}, {"allocated", p.allocated, run.Allocated}} {
		got := p.sitesOfRun(event.got)
		if p.sameHistory(event.wanted, got, len(event.got)) {
			continue
		}
		where := "at a place that it does not show"
		if len(got) > 0 {
			var frames []crash.Frame
			for _, s := range got {
				frames = append(frames, s.frame)
			}
			where = "at " + listFrames(frames)
		}
		var frames []crash.Frame
		for _, s := range event.wanted {
			frames = append(frames, s.frame)
		}
		return fmt.Sprintf("a run crashed at the report's place, but on memory %s %s, where the report has %s", event.verb, where, listFrames(frames))
	}
	return ""
}

// sameHistory reports whether a run's stack of an allocation or a free has the report's frames, in order.
// It may have more: a sanitizer takes these stacks by frame pointers, which skips what has none.
func (p *Plan) sameHistory(wanted []site, got []*site, depth int) bool {
	const deepestKept = 30 // malloc_context_size
	for i := range wanted {
		at := slices.IndexFunc(got, func(s *site) bool { return p.sameLine(&wanted[i], s) })
		// A line that makes the call itself has lost no frame to a tail call.
		makesCall := i == 0 && wanted[0].wanted != nil && len(p.locator.callsAmong(wanted[0].probes, wanted[0].wanted)) > 0
		if at < 0 || at > 0 && makesCall {
			return at < 0 && i > 0 && len(got) == 0 && depth >= deepestKept
		}
		got = got[at+1:]
	}
	return true
}

// sameVariable compares two locals by all that both reports say of them.
func (p *Plan) sameVariable(wanted, got crash.Variable) bool {
	if wanted.Name == "" {
		return true
	}
	// clang numbers the namesakes of a function, and marks those of an inlined one with ".i".
	a, _, wantedInlined := strings.Cut(wanted.Name, ".")
	b, _, gotInlined := strings.Cut(got.Name, ".")
	numbered := func(long, short string) bool {
		rest, ok := strings.CutPrefix(long, short)
		return ok && strings.Trim(rest, "0123456789") == ""
	}
	// Each compiler has names of its own for temporaries, such as "<unknown>" and "ref.tmp".
	if temporary := strings.HasPrefix(a, "<") || strings.Contains(wanted.Name, ".tmp"); !temporary && !numbered(a, b) && !numbered(b, a) {
		return false
	}
	if wanted.Line > 0 && got.Line > 0 && !slices.ContainsFunc(p.sites, func(s site) bool { return s.moved }) {
		return wanted.Line == got.Line
	}
	owner := target.PlainName(wanted.Owner.Function)
	return wantedInlined || gotInlined || owner == "" || owner == target.PlainName(got.Owner.Function)
}

func describe(v crash.Variable) string {
	if v.Name == "" {
		return "memory that it does not name"
	}
	return fmt.Sprintf("the local %q of %v", v.Name, crash.Frame{Function: v.Owner.Function, File: v.Owner.File, Line: v.Line})
}
