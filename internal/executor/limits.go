package executor

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/rt"
)

const (
	// neededAddressSpace is what the runtime reserves (rt/c/base/reserve.c), with the shared memory and some for the program.
	neededAddressSpace = 6500 << 20
	smallestTrace      = 16 << 20
)

// softLimit returns a resource limit, which the program inherits, and whether there is one.
func softLimit(resource int) (limit uint64, isSet bool) {
	var r unix.Rlimit
	err := unix.Getrlimit(resource, &r)
	return r.Cur, err == nil && r.Cur != unix.RLIM_INFINITY
}

// traceSize returns the room for a trace that starts at offset in shared memory, which counts as a file.
func traceSize(offset uint64) (uint64, error) {
	limit, isSet := softLimit(unix.RLIMIT_FSIZE)
	switch {
	case !isSet:
		return rt.TraceRegionSize, nil
	case limit < offset+smallestTrace:
		return 0, fmt.Errorf("the limit on a file's size (ulimit -f) is %d KiB, and a search needs %d KiB for its shared memory",
			limit>>10, (offset+smallestTrace)>>10)
	}
	return min((limit-offset)&^(pageSize-1), rt.TraceRegionSize), nil
}

// nameMemoryLimit adds the limit, if any, that accounts for a lack of memory.
func nameMemoryLimit(err error) error {
	if !errors.Is(err, unix.ENOMEM) {
		return err
	}
	for _, known := range []struct {
		resource int
		name     string
	}{{unix.RLIMIT_AS, "address space (ulimit -v)"}, {unix.RLIMIT_DATA, "data (ulimit -d)"}} {
		if limit, isSet := softLimit(known.resource); isSet && limit < neededAddressSpace {
			return fmt.Errorf("the limit on %s is %d KiB, and a search needs %d KiB, of which it touches little; "+
				"raise the limit, and bound runs with --memory-limit", known.name, limit>>10, neededAddressSpace>>10)
		}
	}
	return err
}
