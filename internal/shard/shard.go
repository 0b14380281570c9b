// Package shard divides a search's targets among machines that do not talk to each other.
//
//	s, err := shard.Parse("auto", os.Getenv)
//	mine := s.Targets(program, targets)
//
// Each shard works out the same division from the same program and targets. It lines the
// targets up as a walk of the program meets them, and cuts the line into nearly equal parts,
// at the places where neighbours have the least of their way in common.
package shard

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxCount is the most shards that a search can have.
const MaxCount = 100_000

// Shard is one of Count parts, numbered from zero.
type Shard struct{ Index, Count int }

// Parse reads "I/N", "auto" or "auto/N". The last two take what they leave out from the scheduler's variables.
func Parse(text string, getenv func(string) string) (Shard, error) {
	if text == "auto" {
		return fromSlurmArray(getenv)
	}
	index, count, _ := strings.Cut(text, "/")
	if index == "auto" {
		if index = getenv("SLURM_ARRAY_TASK_ID"); index == "" {
			index = getenv("JOB_COMPLETION_INDEX")
		}
		if index == "" {
			return Shard{}, errNoScheduler
		}
	}
	numbers, ok := integers(index, count)
	if !ok {
		return Shard{}, errors.New("write it as I/N, such as 0/4, or as auto or auto/N")
	}
	return checked(numbers[0], numbers[1])
}

var errNoScheduler = errors.New("this is neither a task of a Slurm job array nor a pod of a Kubernetes indexed Job")

func fromSlurmArray(getenv func(string) string) (Shard, error) {
	const prefix = "SLURM_ARRAY_TASK_"
	if getenv(prefix+"ID") == "" {
		if getenv("JOB_COMPLETION_INDEX") != "" {
			return Shard{}, errors.New("a Kubernetes pod is not told the Job's completions; write auto/N")
		}
		return Shard{}, errNoScheduler
	}
	numbers, ok := integers(getenv(prefix+"ID"), getenv(prefix+"MIN"), getenv(prefix+"MAX"), getenv(prefix+"COUNT"))
	if !ok {
		return Shard{}, errors.New("the Slurm array does not give its bounds; write auto/N")
	}
	id, first, last, count := numbers[0], numbers[1], numbers[2], numbers[3]
	// An array that starts later is a second try for some shards, and says nothing of the others.
	if first > 1 || last-first+1 != count {
		return Shard{}, errors.New("the Slurm array is not a range from 0 or 1; write auto/N, which takes the task's number as the shard's")
	}
	return checked(id-first, count)
}

func integers(texts ...string) (numbers []int, ok bool) {
	for _, text := range texts {
		number, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}

func checked(index, count int) (Shard, error) {
	switch {
	case count < 1 || count > MaxCount:
		return Shard{}, fmt.Errorf("there can be 1 to %d shards", MaxCount)
	case index < 0 || index >= count:
		return Shard{}, fmt.Errorf("there is no shard %d: the %d shards are numbered from 0 to %d", index, count, count-1)
	}
	return Shard{Index: index, Count: count}, nil
}
