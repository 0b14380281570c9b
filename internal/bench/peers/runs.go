package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// each returns work(0) to work(n-1). A call, with the processes that it starts, has a core to itself.
func each[T any](cores, n int, work func(i int) (T, error)) ([]T, error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	cores = min(cores, allowed.Count())
	results, failures := make([]T, n), make([]error, cores)
	var next atomic.Int64
	var workers sync.WaitGroup
	for worker, core := 0, 0; worker < cores; worker, core = worker+1, core+1 {
		for !allowed.IsSet(core) {
			core++
		}
		var own unix.CPUSet
		own.Set(core)
		workers.Go(func() {
			runtime.LockOSThread() // and never unlocked, so that the pinned thread ends here
			err := unix.SchedSetaffinity(0, &own)
			for i := int(next.Add(1)) - 1; i < n && err == nil; i = int(next.Add(1)) - 1 {
				results[i], err = work(i)
			}
			failures[worker] = err
		})
	}
	workers.Wait()
	return results, errors.Join(failures...)
}

// repeated returns, for each of n trials, the results of its runs.
func repeated[T any](s *settings, n int, work func(trial, run int) (T, error)) ([][]T, error) {
	results, err := each(s.cores, n*s.runs, func(i int) (T, error) { return work(i/s.runs, i%s.runs) })
	return slices.Collect(slices.Chunk(results, s.runs)), err
}

// median returns the middle value, or the lower of the two.
func median[T time.Duration | float64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

// spread prints the median of several runs, with the least and the greatest if they differ.
func spread(values []float64, decimals int) string {
	if len(values) == 0 {
		return "-"
	}
	text := func(v float64) string { return fmt.Sprintf("%.*f", decimals, v) }
	if least, most := text(slices.Min(values)), text(slices.Max(values)); least != most {
		return fmt.Sprintf("%s (%s to %s)", text(median(values)), least, most)
	}
	return text(values[0])
}
