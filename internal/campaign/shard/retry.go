package shard

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// AsBefore spells "auto/N" as "auto/1-N" in a second try for a Slurm array that began at 1. Slurm
// tells a task nothing of the first try, but its folders do: this task's own, out, or else that of
// another task, whose name differs by the number. held returns the shard in a folder, or zero.
func AsBefore(text string, getenv func(string) string, out string, held func(dir string) Shard) string {
	numbers, ok := integers(strings.TrimPrefix(text, "auto/"), getenv(slurmTask+"ID"))
	if !ok || !strings.HasPrefix(text, "auto/") || getenv(slurmTask+"MIN") == "0" {
		return text
	}
	count, task := numbers[0], numbers[1]
	firstTask := func(dir string, task int) (int, bool) {
		s := held(dir)
		return task - s.Index, s.Count == count && (task == s.Index || task == s.Index+1)
	}
	first, known := firstTask(out, task)
	if before, numbered := strings.CutSuffix(filepath.Clean(out), strconv.Itoa(task)); numbered {
		for other := 0; !known && other <= min(count, MaxCount); other++ {
			first, known = firstTask(before+strconv.Itoa(other), other)
		}
	}
	if known && first == 1 {
		return fmt.Sprintf("auto/1-%d", count)
	}
	return text
}
