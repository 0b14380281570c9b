package smtlib

import (
	"io"
	"time"

	"github.com/colorgo/colorgo/expr"
)

// RunPostponing runs a session that has no time for terms ahead of a check, and plenty for the check.
func RunPostponing(in io.Reader, out io.Writer, check TimedChecker) error {
	s := &session{environment: newEnvironment(expr.NewPool()), out: out, check: check, clock: newClock(time.Hour)}
	s.clock.ahead = -time.Hour
	return s.run(in)
}

// RunInLittleMemory is RunTimed with no deadline, and a bound on memory that is soon met.
func RunInLittleMemory(in io.Reader, out io.Writer, check TimedChecker) error {
	s := &session{environment: newEnvironment(expr.NewPool()), out: out, check: check, clock: newClock(0)}
	s.limits.bytes, s.reclaims = 3*reclaimedBytes, true
	return s.run(in)
}
