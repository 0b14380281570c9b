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
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxCount is the most shards that a search can have.
const MaxCount = 100_000

// Shard is one of Count parts, numbered from zero.
type Shard struct{ Index, Count int }

const slurmTask = "SLURM_ARRAY_TASK_"

// Parse reads "I/N", "auto", "auto/N" or "auto/FIRST-LAST". The last three take what they leave out from the scheduler's variables.
func Parse(text string, getenv func(string) string) (Shard, error) {
	if text == "auto" {
		return fromSlurmArray(getenv)
	}
	index, count, _ := strings.Cut(text, "/")
	if index == "auto" {
		return fromTask(count, getenv)
	}
	numbers, ok := integers(index, count)
	if !ok {
		return Shard{}, errForm
	}
	return checked(numbers[0], numbers[1])
}

// fromTask takes the tasks of all shards, as their count or their range.
func fromTask(tasks string, getenv func(string) string) (Shard, error) {
	task := cmp.Or(getenv(slurmTask+"ID"), getenv("JOB_COMPLETION_INDEX"))
	if task == "" {
		return Shard{}, errNoScheduler
	}
	first, last, isRange := strings.Cut(tasks, "-")
	if !isRange && getenv(slurmTask+"MAX") == tasks && getenv(slurmTask+"MIN") != "0" { // only an array from 1 has a task N
		first, last, isRange = "1", tasks, true
	}
	if numbers, ok := integers(task, tasks); ok && !isRange {
		return checked(numbers[0], numbers[1])
	}
	numbers, ok := integers(task, first, last)
	switch {
	case !ok:
		return Shard{}, errForm
	case numbers[0] < numbers[1] || numbers[0] > numbers[2]:
		return Shard{}, fmt.Errorf("this is task %s, which is not one of %s to %s", task, first, last)
	}
	return checked(numbers[0]-numbers[1], numbers[2]-numbers[1]+1)
}

var errForm = errors.New("write it as I/N, such as 0/4, or as auto, auto/N or auto/FIRST-LAST")

var errNoScheduler = errors.New("this is neither a task of a Slurm job array nor a pod of a Kubernetes indexed Job")

func fromSlurmArray(getenv func(string) string) (Shard, error) {
	if getenv(slurmTask+"ID") == "" {
		if getenv("JOB_COMPLETION_INDEX") != "" {
			return Shard{}, errors.New("a Kubernetes pod is not told the Job's completions; write auto/N")
		}
		return Shard{}, errNoScheduler
	}
	numbers, ok := integers(getenv(slurmTask+"ID"), getenv(slurmTask+"MIN"), getenv(slurmTask+"MAX"), getenv(slurmTask+"COUNT"))
	if !ok {
		return Shard{}, errors.New("the Slurm array does not give its bounds; write auto/N")
	}
	id, first, last, count := numbers[0], numbers[1], numbers[2], numbers[3]
	// An array that starts later is a second try for some shards, and says nothing of the others.
	if first > 1 || last-first+1 != count {
		return Shard{}, errors.New("the Slurm array is not a range from 0 or 1; write auto/N or, for a second try, auto/FIRST-LAST with the first array's range")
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
