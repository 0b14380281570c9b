package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
)

// These runs are too short for a clock of CPU time, so the least of many real times stands for it.
const checksumInput, checksumRepeats = 20000, 200

// measureChecksums times work that depends on every byte of the input. The plain build is timed in its loop alone.
// Ours is timed from the request to the decoded trace, so it also pays for labelling the input and for the restore.
func (b *bench) measureChecksums() error {
	source, plain, instrumented := b.path("programs/checksum.c"), b.path("checksum.plain"), b.path("checksum.instrumented")
	_, theirErr := compile(b.clang, "-o", plain, source)
	_, ourErr := compile(b.colorgo, "cc", "-o", instrumented, source)
	if err := errors.Join(theirErr, ourErr); err != nil {
		return err
	}
	input := make([]byte, checksumInput)
	_, _ = rand.NewChaCha8([32]byte{}).Read(input) // it cannot fail
	fmt.Printf("\ntracing a checksum of %d bytes of input\n%-20s %8s %8s %8s %8s\n", len(input), "", "thinned", "records", "whole", "records")
	for _, kind := range []string{"FNV-1a", "CRC-32", "Adler-32"} {
		cmd := exec.Command(plain, kind, strconv.Itoa(checksumRepeats))
		cmd.Stdin = bytes.NewReader(input)
		output, err := cmd.Output()
		native, parseErr := strconv.ParseFloat(string(bytes.TrimSpace(output)), 64)
		if err := errors.Join(err, parseErr); err != nil {
			return fmt.Errorf("%s: %w", kind, err)
		}
		fmt.Printf("%-20s", kind)
		for _, budget := range []int{schedule.SiteBudget(len(input)), 0} {
			took, records, err := timeTrace(instrumented, kind, input, budget)
			if err != nil {
				return fmt.Errorf("%s: %w", kind, err)
			}
			fmt.Printf(" %8.1f %8d", float64(took)/native, records)
		}
		fmt.Println()
	}
	return nil
}

func timeTrace(program, kind string, input []byte, siteBudget int) (least time.Duration, records int, err error) {
	e, err := start(program, kind)
	if err != nil {
		return 0, 0, err
	}
	defer e.Close()
	e.SetThinning(executor.Thinning{Budget: siteBudget})
	var decoded trace.Trace
	least = math.MaxInt64
	for range checksumRepeats {
		began := time.Now()
		if err := runWhole(e, input, executor.Traced); err != nil {
			return 0, 0, err
		}
		e.DecodeTrace(&decoded, input)
		least = min(least, time.Since(began))
	}
	if decoded.Cut {
		return 0, 0, errCut
	}
	return least, decoded.NumLabels(), nil
}
