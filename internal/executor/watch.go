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
	// A run that is waiting for a processor or a disk gets so many times its limit, and a little more.
	busyMachineFactor    = 8
	busyMachineAllowance = time.Second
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

// check is called at each tick of a run. The pid is zero until the runner has started.
func (w *watch) check(pid int) verdict {
	if residentMemory(pid) > w.memoryLimit {
		return overMemory
	}
	cpu := cpuTime(pid)
	if !w.cpuKnown && pid != 0 {
		w.cpuKnown, w.cpuStart = true, cpu
	}
	elapsed := time.Since(w.since)
	if elapsed < w.timeLimit {
		return withinLimits
	}
	patience := busyMachineFactor*w.timeLimit + busyMachineAllowance
	if cpu-w.cpuStart < w.timeLimit && elapsed < patience && !isAsleep(pid) {
		return withinLimits
	}
	return overTime
}

func cpuTime(pid int) time.Duration {
	const schedulerClock = 2
	if pid == 0 {
		return 0
	}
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

func isAsleep(pid int) bool {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	state := content[bytes.LastIndexByte(content, ')')+1:]
	return bytes.HasPrefix(state, []byte(" S")) || bytes.HasPrefix(state, []byte(" T"))
}
