// Package cpus tells how many processors a process can keep busy.
package cpus

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// Available heeds the affinity mask and the CPU quota. Go's runtime does too, but it never
// goes below two for a quota, and does not see that of a parent cgroup, such as a pod or a slice.
func Available() int {
	return min(runtime.NumCPU(), runtime.GOMAXPROCS(0), quota(os.DirFS("/")))
}

// quota returns the tightest limit of the process's cgroup and its parents, rounded up.
func quota(root fs.FS) int {
	read := func(dir, name string) string {
		text, _ := fs.ReadFile(root, path.Join(dir, name)) // a missing file sets no limit
		return string(text)
	}
	least := math.MaxInt
	for line := range strings.Lines(read("proc/self", "cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		if controllers != "" && !slices.Contains(strings.Split(controllers, ","), "cpu") {
			continue
		}
		// A container may see its own group as the root, so the way up leads there too.
		for group = path.Clean("/" + group); ; group = path.Dir(group) {
			if dir := path.Join("sys/fs/cgroup", controllers, group); controllers == "" {
				least = min(least, processors(read(dir, "cpu.max")))
			} else {
				least = min(least, processors(read(dir, "cpu.cfs_quota_us")+" "+read(dir, "cpu.cfs_period_us")))
			}
			if group == "/" {
				break
			}
		}
	}
	return least
}

// processors reads "QUOTA PERIOD", in which "max" and -1 mean no limit.
func processors(limit string) int {
	if fields := strings.Fields(limit); len(fields) == 2 {
		allowed, _ := strconv.Atoi(fields[0])
		period, _ := strconv.Atoi(fields[1])
		if allowed > 0 && period > 0 {
			return (allowed-1)/period + 1
		}
	}
	return math.MaxInt
}
