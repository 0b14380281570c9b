package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Reason tells in sentences why a target was not found.
type Reason struct {
	// Where introduces the top of the stack, as in "turns away at".
	Where string `json:"where"`
	Cause string `json:"cause"`
	// Evidence lists the places that the cause speaks of.
	Evidence []Evidence `json:"evidence,omitempty"`
	Advice   string     `json:"advice"`
}

// Evidence is a place, and what it has to do with a cause.
type Evidence struct {
	Frame
	// Lead comes before the place, and Note after it.
	Lead string `json:"lead,omitempty"`
	Note string `json:"note,omitempty"`
}

// Sentences tells the cause with its evidence, and the advice, as running text.
func (r *Reason) Sentences() string {
	var places, others []string
	for _, e := range r.Evidence {
		if e.Lead == "" && e.Note == "" {
			places = append(places, e.Place())
		} else {
			others = append(others, strings.TrimSuffix(cmp.Or(e.Lead, "That is at")+" "+e.Place()+", "+e.Note, ", ")+".")
		}
	}
	cause, lists := strings.CutSuffix(r.Cause, ":")
	if lists {
		cause += " " + strings.Join(places, ", ") + "."
	} else if len(places) > 0 {
		cause += " See " + strings.Join(places, ", ") + "."
	}
	return strings.Join(slices.Concat([]string{cause}, others, []string{r.Advice}), " ")
}

// WhyMissed explains a verdict in one line. It is empty for a target that was found.
func (r *Report) WhyMissed(t *Target) string {
	reason := r.Reason(t)
	switch {
	case reason == nil:
		return ""
	case t.Blocked == nil || len(t.Blocked.Stack) == 0:
		return reason.Sentences()
	}
	return fmt.Sprintf("The closest input %s %s. %s", reason.Where, t.Blocked.Stack[0].Place(), reason.Sentences())
}

// Tried spells how the search's attempts ended, the commonest first, or returns "".
func (b *Blocked) Tried() string {
	outcomes := slices.Sorted(maps.Keys(b.Attempts))
	slices.SortStableFunc(outcomes, func(x, y string) int { return cmp.Compare(b.Attempts[y], b.Attempts[x]) })
	for i, outcome := range outcomes {
		outcomes[i] = fmt.Sprint(b.Attempts[outcome], " ", outcome)
	}
	return strings.Join(outcomes, ", ")
}

// Place spells a frame as "name.c:12".
func (f Frame) Place() string {
	if f.File == "" {
		return "an unknown line"
	}
	return fmt.Sprintf("%s:%d", filepath.Base(f.File), f.Line)
}

// SidesAlike stands for a condition that would read as x != x.
const SidesAlike = "(a comparison of a value with itself, but for widths or what is too deep to show)"

// Needs spells a decision's condition with the offsets that it depends on, or those alone if it would not help a reader.
func (d *Decision) Needs() string {
	if len(d.Offsets) == 0 || d.Condition == "" {
		return d.Condition
	}
	const longest = 120
	if len(d.Condition) > longest || d.Condition == SidesAlike || strings.Contains(d.Condition, "...") || strings.Contains(d.Condition, "address") {
		return fmt.Sprintf("particular values in %s %s", cmp.Or(d.Part, "input"), Offsets(d.Offsets))
	}
	return fmt.Sprintf("%s  (%s %s)", d.Condition, cmp.Or(d.Part, "input"), Offsets(d.Offsets))
}

const (
	adviceLonger = "Give it longer (--timeout, with --resume to go on from here)"
	adviceSeeds  = "Add --seeds that get further"
)

// Reason explains one of the report's targets. It is nil for one that was found.
func (r *Report) Reason(t *Target) *Reason {
	switch {
	case t.Found():
		return nil
	case t.Status == Unreachable:
		return &Reason{
			Cause:  "No path of calls and branches leads there from the program's start.",
			Advice: "Search a program or a harness that calls this code, or check the macros that it was built with.",
		}
	case t.Blocked == nil && !r.Finished:
		return &Reason{Cause: "The search has not finished: it is still running, or was killed.", Advice: "Go on with --resume."}
	case t.Blocked == nil:
		return &Reason{Cause: "The search did not look into why.", Advice: "Search for this target alone."}
	}
	reason := t.Blocked.reason(r.Command)
	if reason.Where == "" {
		reason.Where = "turns away at"
	}
	if hidden := t.Blocked.Hidden; len(hidden) > 0 {
		reason.Advice = fmt.Sprintf("Functions that it keeps from running: %s. %s", strings.Join(hidden, ", "), reason.Advice)
	}
	return reason
}

func (b *Blocked) reason(command []string) *Reason {
	switch b.Cause {
	case InputNotRead:
		return inputNotRead(command)
	case Contradiction:
		return b.contradiction()
	case TrackingLost:
		return b.trackingLost()
	case NotFromInput, EarlierInput, Unknown:
		return b.notFromInput()
	case SolverTimeOut:
		return &Reason{
			Cause:  "The solver ran out of time on this condition.",
			Advice: "If it checks a hash or a signature, build with the check left out. Otherwise add a seed that passes it, or try --solver z3.",
		}
	case TooLarge:
		return &Reason{
			Cause:  "The condition depends on more of the input, or on more steps, than one query may hold.",
			Advice: "If it checks a hash or a signature, build with the check left out. Otherwise add a seed that passes it.",
		}
	case SolverFailed:
		return &Reason{
			Cause:  "The solver failed on this condition: " + b.SolverError,
			Advice: "Mend that back end, or choose another with --solver. --dump-queries saves the queries, to try with colorgo solve.",
		}
	case SolverGaveUp:
		return &Reason{
			Cause:  "The solver could not decide this condition, though it had time. Floating point is the usual reason.",
			Advice: "Add a seed that passes it, or try another --solver.",
		}
	case Diverges:
		return &Reason{
			Cause:  "An input made to meet this condition took another path. The same bytes steer something that is not tracked, or the program does not repeat itself.",
			Advice: "Build all of the program with colorgo cc, and fix its random seed and clock. " + adviceSeeds + ".",
		}
	case NoFault:
		return &Reason{
			Where: "gets to", Cause: "The place was reached, but the fault did not happen there.",
			Advice: "Check that this build has the bug, and the sanitizer that reports it (-fsanitize=address). " + adviceLonger + ".",
		}
	case ReplayDiffers:
		return &Reason{
			Where: "gets to", Cause: "A run of the search gets there, but the replay does not: " + b.Replay + ".",
			Advice: "The optimiser may have removed undefined behaviour: build with -O0 or a sanitizer. " +
				"Otherwise the program acts on its input's name, on addresses, on the clock or on a race.",
		}
	case RunCrashed:
		return &Reason{
			Where: "crashes at", Cause: "The closest input crashes the program on its way to the target.",
			Advice: "Run the closest input in a debugger, and fix that crash first.",
		}
	case RunTimedOut:
		return &Reason{
			Where: "is stopped at", Cause: "The closest input ran out of time or memory on its way to the target.",
			Advice: "Raise --run-timeout or --memory-limit, or take what is slow out of the harness.",
		}
	case NoRoute:
		return &Reason{
			Cause:  "No call is known that leads from the code that ran to the target.",
			Advice: "If a library calls it, build that with colorgo cc; otherwise search a harness that does. colorgo graph shows what leads there.",
		}
	case CallMustFail:
		return &Reason{
			Cause: fmt.Sprintf("A call of %s would have to fail.", b.Callee), Evidence: b.call(),
			Advice: "The search does not make calls fail. Test this line with fault injection.",
		}
	case NeverReturns:
		return &Reason{
			Where: "ends at", Cause: fmt.Sprintf("The way leads past a call of %s, which has no path to a return.", b.Callee),
			Advice: fmt.Sprintf("Remove the code after that call, or build with a %s that returns.", b.Callee),
		}
	case AwaitsSocket:
		return &Reason{
			Where: "waits at", Cause: fmt.Sprintf("The program waits for the network, in %s.", b.Callee),
			Advice: "Add --socket, so that the search chooses what it receives.",
		}
	case BudgetSpent:
		return &Reason{Cause: "The way was still open when the search ended.", Advice: adviceLonger + "."}
	}
	return &Reason{Cause: "The cause is " + string(b.Cause) + ".", Advice: "Read the report with the version of colorgo that wrote it."}
}

// adviceAlone is for a miss that more effort may settle.
func (b *Blocked) adviceAlone() string {
	if b.Next == "" {
		return "Add --seeds that get there, or tokens with --dict. " + adviceLonger + "."
	}
	return fmt.Sprintf("Add a seed that runs %s, or give that line a search of its own with colorgo reach.", filepath.Base(b.Next))
}

func (b *Blocked) call() []Evidence {
	if b.Call == nil {
		return nil
	}
	return []Evidence{{Frame: *b.Call}}
}

func inputNotRead(command []string) *Reason {
	reason := &Reason{
		Cause:  "The program never read its input, which was on stdin.",
		Advice: "If it takes a file, put @@ where the file's name goes, as in: -- PROGRAM @@. Check its other arguments too.",
	}
	if slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, "@@") }) {
		reason.Cause = "The program never read its input, the file at @@."
		reason.Advice = "If it reads stdin, leave @@ out. Otherwise run it by hand to check its other arguments."
	}
	reason.Advice += " If a library reads it, build that with colorgo cc."
	return reason
}

func (b *Blocked) contradiction() *Reason {
	if b.Conflict == nil || len(b.Conflict.Stack) == 0 {
		reason := &Reason{
			Cause:  "No input can meet this condition with the values that this path computes.",
			Advice: "Only another caller or path can compute them otherwise: add --seeds that take one, or have the harness pass other values. If there is none, this test is redundant.",
		}
		if strings.Contains(b.Condition, "length") {
			reason.Advice += " If it needs a longer input, raise --max-length."
		}
		return reason
	}
	return &Reason{
		Cause:    "The condition contradicts an earlier branch on this path.",
		Evidence: []Evidence{{Frame: b.Conflict.Stack[0], Note: "which needed " + b.Conflict.Needs()}},
		Advice:   "Add --seeds that meet the condition and still come here. If that branch turns all such inputs away, this test is redundant.",
	}
}

func (b *Blocked) trackingLost() *Reason {
	reason := &Reason{
		Cause:  fmt.Sprintf("Tracking of the input was lost before this branch: %s.", b.Loss),
		Advice: "Add a seed that passes this branch, or its tokens with --dict. Smaller seeds and plain C versions of such code help too.",
	}
	if b.LostIn != "" {
		reason.Cause = fmt.Sprintf("Tracking of the input was lost in a call to %s, which was not built by colorgo.", b.LostIn)
		reason.Advice = fmt.Sprintf("Build the library that holds %s with colorgo cc, or add a seed that passes this branch.", b.LostIn)
	}
	if len(b.Lost) > 0 {
		reason.Evidence = []Evidence{{Frame: b.Lost[0]}}
	}
	return reason
}
