package executor

import (
	"bytes"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// tick is how often a waiting executor looks at the clock, the runner and Interrupt's flag.
	tick = 4 * time.Millisecond
	// killAllowance is added to a limit that is enforced by killing. It covers the fork, and the runner's own timer.
	killAllowance = 10 * time.Millisecond
	// busyMachineFactor stretches the time limit of a run that is waiting for a processor.
	busyMachineFactor = 8
)

type verdict uint8

const (
	withinLimits verdict = iota
	overTime
	overMemory
)

// watch holds one run to its limits. It costs nothing for runs shorter than a tick.
type watch struct {
	timeLimit   time.Duration
	memoryLimit int64

	since    time.Time
	cpuKnown bool
	cpuStart time.Duration
}

func (w *watch) restart() { w.since, w.cpuKnown = time.Now(), false }

// check is called at each tick of a run.
func (w *watch) check(pid int) verdict {
	if residentMemory(pid) > w.memoryLimit {
		return overMemory
	}
	cpu := cpuTime(pid)
	if !w.cpuKnown {
		w.cpuKnown, w.cpuStart = true, cpu
	}
	elapsed := time.Since(w.since)
	if elapsed < w.timeLimit {
		return withinLimits
	}
	if cpu-w.cpuStart+tick < w.timeLimit && elapsed < busyMachineFactor*w.timeLimit && isRunnable(pid) {
		return withinLimits
	}
	return overTime
}

func cpuTime(pid int) time.Duration {
	const schedulerClock = 2
	var now unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|schedulerClock), &now) // as clock_getcpuclockid spells it
	return time.Duration(now.Nano())
}

// residentMemory leaves out files and shared memory. Address space would not do: sanitizers reserve terabytes.
func residentMemory(pid int) int64 {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, resident, shared int64
	if _, err := fmt.Sscan(string(content), &size, &resident, &shared); err != nil {
		return 0
	}
	return (resident - shared) * pageSize
}

func isRunnable(pid int) bool {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return bytes.HasPrefix(content[bytes.LastIndexByte(content, ')')+1:], []byte(" R"))
}
