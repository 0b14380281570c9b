package solvers

import (
	"slices"

	"github.com/colorgo/colorgo/solvers/internal/wordlevel"
)

const (
	// entriesPerGoal is how many models, and how many refutations, one goal keeps.
	entriesPerGoal = 4
	// maxCachedWords bounds each of the cache's two generations, in words of 8 bytes.
	maxCachedWords = 1 << 19
)

// cache remembers answers by the structure of their goal, so that they outlive the pool. A model
// is reused if the evaluator accepts it, and a refutation if the path has all that it rests on.
type cache struct {
	query      Query // the one being solved
	young, old map[uint64]*cacheEntry
	youngWords int
	sortedPath []uint64
}

type cacheEntry struct {
	models [][]Change
	cores  [][]uint64 // sorted hashes of conditions that contradict the goal
}

func (c *cache) recall(e *wordlevel.Engine) wordlevel.Verdict {
	key := c.query.Pool.Hash(c.query.Goal)
	for _, entry := range [...]*cacheEntry{c.young[key], c.old[key]} {
		if entry == nil {
			continue
		}
		if len(entry.cores) > 0 {
			c.sortedPath = pathHashes(c.sortedPath[:0], &c.query)
		}
		for _, core := range entry.cores {
			if isSubset(core, c.sortedPath) {
				return wordlevel.Unsat
			}
		}
		for _, model := range slices.Backward(entry.models) {
			if e.Try(model) == wordlevel.Sat {
				return wordlevel.Sat
			}
		}
	}
	return wordlevel.Unknown
}

// store remembers a decided answer. For Unsat, the query's path need only be what that rests on.
func (c *cache) store(q *Query, a Answer) {
	if a.Status == Unknown {
		return
	}
	if c.young == nil || c.youngWords > maxCachedWords {
		c.old, c.young, c.youngWords = c.young, make(map[uint64]*cacheEntry), 0
	}
	key := q.Pool.Hash(q.Goal)
	entry := c.young[key]
	if entry == nil {
		entry = new(cacheEntry)
		c.young[key] = entry
	}
	const overhead = 12
	if a.Status == Sat {
		entry.models = appendRecent(entry.models, slices.Clone(a.Changes))
		c.youngWords += overhead + 3*len(a.Changes)
	} else {
		entry.cores = appendRecent(entry.cores, pathHashes(make([]uint64, 0, len(q.Path)), q))
		c.youngWords += overhead + len(q.Path)
	}
}

func appendRecent[T any](list []T, item T) []T {
	if len(list) == entriesPerGoal {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}

func pathHashes(hashes []uint64, q *Query) []uint64 {
	for _, condition := range q.Path {
		hashes = append(hashes, q.Pool.Hash(condition))
	}
	slices.Sort(hashes)
	return hashes
}

// isSubset takes sorted slices.
func isSubset(part, whole []uint64) bool {
	for _, hash := range part {
		at, found := slices.BinarySearch(whole, hash)
		if !found {
			return false
		}
		whole = whole[at:]
	}
	return true
}
