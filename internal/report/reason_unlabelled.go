package report

import (
	"fmt"
	"slices"
	"strings"
)

// notFromInput tells of a condition on which no label has been seen.
func (b *Blocked) notFromInput() *Reason {
	cause, setAt := "No byte of the input was seen to flow into this condition", b.setAt()
	if _, unlabelled := b.Attempts["no-label"]; len(b.Attempts) > 1 || len(b.Attempts) == 1 && !unlabelled {
		cause = "On the closest input, no byte was seen to flow into this condition"
	}
	switch {
	case len(b.Flags) > 0 && b.Gate == nil:
		return &Reason{
			Cause: "The condition tests an option or a variable that the search did not vary. It is read at:", Evidence: setAt,
			Advice: "Add " + strings.Join(b.Flags, " or ") + ".",
		}
	case strings.HasPrefix(b.Callee, "getopt"):
		return &Reason{
			Cause: "The condition tests which option " + b.Callee + " has found.", Evidence: b.call(),
			Advice: "Add --option for each one that the search should try.",
		}
	case b.Callee != "":
		return &Reason{
			Cause: fmt.Sprintf("The condition tests the result of %s, to which no byte of the input was seen to flow.", b.Callee), Evidence: b.call(),
			Advice: fmt.Sprintf("Run the search where %s gives another result, or build the program with one that takes it from the input.", b.Callee),
		}
	}
	reason := &Reason{Cause: cause + ".", Evidence: setAt, Advice: b.adviceAlone()}
	switch b.Cause {
	case EarlierInput:
		reason.Cause = cause + ", but the input steers toward code that may change it."
	case Unknown:
		reason.Cause = "No trace of this branch was looked at, so the cause is not known."
	default:
	}
	switch {
	case len(setAt) == 0 && b.Setters == SettersFixed:
		reason.Cause += " No assignment was found that could change what it tests."
		reason.Advice = "If it is a defensive check, no input is needed. Otherwise take what the harness passes for it from the input, an --option or an --env."
	case len(setAt) == 0:
	case b.Setters == SettersFixed:
		reason.Cause += " No assignment was found that could change what it tests, which is given a constant at:"
		reason.Advice = fmt.Sprintf("Change the value at %s, or have the harness take it from the input.", setAt[0].Place())
	case b.Setters == SettersUncalled:
		reason.Cause += " No call is known that leads to a line that could change it, such as:"
		reason.Advice = fmt.Sprintf("Have the harness call %s, or what calls that.", setAt[0].Function)
	case b.Setters == SettersUnrun:
		reason.Cause += " No input has first run a line that could change it, such as:"
		reason.Advice = fmt.Sprintf("Add a seed that runs %s, or aim colorgo reach at that line.", setAt[0].Place())
	default:
		reason.Cause += " What it tests may be set at:"
	}
	if len(b.Flags) > 0 {
		reason.Advice = "Add " + strings.Join(b.Flags, " or ") + ", which that branch tests."
	}
	if b.Earlier != nil && len(b.Earlier.Stack) > 0 {
		reason.Evidence = append(setAt, Evidence{Frame: b.Earlier.Stack[0], Lead: "One turn toward that code is at", Note: "which needs " + b.Earlier.Needs()})
	} else if b.Gate != nil && len(setAt) > 0 && (len(b.Stack) == 0 || *b.Gate != b.Stack[0]) {
		reason.Evidence = append(setAt, Evidence{Frame: *b.Gate, Lead: "The way there is blocked at"})
	}
	return reason
}

func (b *Blocked) setAt() (places []Evidence) {
	for _, frame := range b.SetAt {
		evidence := Evidence{Frame: frame}
		if (len(b.Stack) == 0 || frame != b.Stack[0] || len(b.Flags) > 0) && !slices.Contains(places, evidence) {
			places = append(places, evidence)
		}
	}
	return places
}
