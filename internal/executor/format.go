package executor

// What rt/c/base/control_format.h has beyond the names that package rt exports.

// More bits of rt.Request.Flags.
const (
	requestAlone = 128 << iota
	requestBacktrace
	requestMustFinish
	requestResume
)

const requestMutate, requestPause, requestWatch = 1 << 14, 1 << 15, 1 << 16

// More bits of a block's colour.
const colourEnters, colourReturns = 64, 128

// More bits of rt.Progress.Findings.
const foundSanitizer, foundPaused = 32, 1 << 15

// backtraceSize bounds the text of a backtrace.
const backtraceSize = 64 << 10
