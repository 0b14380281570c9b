package search

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/mutate"
)

// version is an input and where it came from.
type version struct {
	input  []byte
	parent *version
	branch int32 // the block whose condition it was solved for, or None
	// ranWhole means that what lies beyond its horizon has had a look.
	ranWhole atomic.Bool
	// horizon is how many steps it, or an ancestor, has needed to come to its nearest point.
	horizon atomic.Int32
}

func seedVersion(input []byte) *version { return &version{input: input, branch: graph.None} }

func (v *version) child(input []byte, branch int32) *version {
	child := &version{input: input, parent: v, branch: branch}
	child.horizon.Store(v.horizon.Load())
	return child
}

func (v *version) history() []Change {
	var changes []Change
	for ; v != nil; v = v.parent {
		changes = append(changes, Change{Input: v.input, Branch: v.branch})
	}
	slices.Reverse(changes)
	return changes
}

// entry is an input in the corpus.
type entry struct {
	*version
	// fresh lists the blocks that it was first to run, or first to run that many times.
	fresh []freshBlock
	// newBlocks counts those that nothing had run before.
	newBlocks int
	took      atomic.Int64 // by a lean run, in nanoseconds
	timed     bool         // took is not an estimate
	crashed   bool

	claimed   atomic.Bool // a worker has made its first visit
	mutations atomic.Int32
	widenings atomic.Int32
	shape     atomic.Pointer[mutate.Shape]
}

type freshBlock struct {
	block  int32
	bucket uint8
	first  bool
}

// price is what it costs to work on an entry.
func (e *entry) price() int64 {
	const perRun, perByte = 10 * time.Microsecond, 20 * time.Nanosecond
	price := e.took.Load() + int64(perRun+time.Duration(len(e.input))*perByte)
	if e.crashed {
		price *= 8
	}
	return price
}

// holdersPerBlock is how many of the entries that run a block are remembered:
// the cheapest, and a few others for variety.
const holdersPerBlock = 4

// corpus is the set of inputs worth working on.
type corpus struct {
	mutex   sync.Mutex
	entries []*entry
	bytes   int
	covered int
	seen    []uint8 // by block: the count buckets that some entry has
	holders [][holdersPerBlock]int32
}

func newCorpus(blocks int) *corpus {
	return &corpus{seen: make([]uint8, blocks), holders: make([][holdersPerBlock]int32, blocks)}
}

func (c *corpus) size() (entries, blocks int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return len(c.entries), c.covered
}

// bucketOf returns the bit of [executor.Executor.Seen] for a count.
func bucketOf(count uint8) uint8 {
	switch {
	case count < 4:
		return 1 << count >> 1
	case count < 32:
		return 1 << bits.Len8(count)
	case count < 128:
		return 64
	default:
		return 128
	}
}

// admit adds an entry if its run covered something new among the relevant blocks, or if the corpus is empty.
func (c *corpus) admit(e *entry, run []executor.BlockCount, relevant []bool, random *rand.Rand) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, hit := range run {
		if bucket := bucketOf(hit.Count); relevant[hit.Block] && bucket&^c.seen[hit.Block] != 0 {
			first := c.seen[hit.Block] == 0
			e.fresh = append(e.fresh, freshBlock{block: hit.Block, bucket: bucket, first: first})
			if first {
				e.newBlocks++
			}
		}
	}
	if len(c.entries) > 0 && (len(e.fresh) == 0 || e.newBlocks == 0 && c.bytes > MaxCorpusBytes) {
		return false
	}
	for _, fresh := range e.fresh {
		c.seen[fresh.block] |= fresh.bucket
	}
	c.entries = append(c.entries, e)
	c.bytes += len(e.input)
	c.covered += e.newBlocks
	for _, hit := range run {
		c.hold(hit.Block, e, random)
	}
	return true
}

// hold remembers the newest entry as one that runs block. Holders are stored as index + 1.
func (c *corpus) hold(block int32, e *entry, random *rand.Rand) {
	holders, id := &c.holders[block], int32(len(c.entries))
	if holders[0] == 0 {
		*holders = [holdersPerBlock]int32{id, id, id, id}
		return
	}
	if e.price() < c.entries[holders[0]-1].price() {
		holders[0] = id
	}
	// The slots turn over at different rates, so they hold entries of different ages.
	switch draw := random.Uint32(); {
	case draw%32 == 0:
		holders[3] = id
	case draw%4 == 0:
		holders[2] = id
	case e.newBlocks > 0 || draw%2 == 0:
		holders[1] = id
	}
}

// holder returns some entry that runs block, or nil.
func (c *corpus) holder(block int32, random *rand.Rand) *entry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if id := c.holders[block][max(0, random.IntN(holdersPerBlock+1)-1)]; id != 0 {
		return c.entries[id-1]
	}
	return nil
}

// isQuickestTo reports whether no entry but v is known to run a block more cheaply.
func (c *corpus) isQuickestTo(block int32, v *version) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	id := c.holders[block][0]
	return id == 0 || c.entries[id-1].version == v
}

// all returns the entries so far. The slice is only ever appended to.
func (c *corpus) all() []*entry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.entries
}
