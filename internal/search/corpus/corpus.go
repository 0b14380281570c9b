// Package corpus holds the inputs worth working on: those that covered something new on the way to a target.
//
// Jobs share one [Corpus]. Each reads it through a [View] of its own, which needs no lock.
package corpus

import (
	"math/bits"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/search/run"
)

// MaxBytes bounds the inputs held in memory, with their ancestors and shapes. Past it, only those that cover a new block are kept.
const MaxBytes = 256 << 20

// Entry is an input in the corpus.
type Entry struct {
	*run.Case
	// Fresh lists the blocks that it was first to run, or first to run that many times.
	Fresh []Fresh
	// NewBlocks counts those that nothing had run before.
	NewBlocks int
	// Kept admits it without new coverage, since a move has seen something new in it.
	Kept bool
	// NeedsBlock means that new counts alone do not admit it.
	NeedsBlock bool
	Took       atomic.Int64 // by a lean run, in nanoseconds
	Timed      bool         // Took is not an estimate
	Crashed    bool

	Claimed atomic.Bool // a job has made its first visit
	// Mutations and Generations count its turns at havoc and at generational search.
	Mutations, Generations atomic.Int32
	Shape                  atomic.Pointer[mutate.Shape]
	// Trimmed is its text without the tokens that its new blocks do not need, once a job has tried them.
	Trimmed atomic.Pointer[[]byte]
}

// Fresh is a block that an entry brought, with the bit of [executor.Executor.Seen] for its count.
type Fresh struct {
	Block  int32
	Bucket uint8
	First  bool
}

// FirstBlocks returns the blocks that nothing had run before it.
func (e *Entry) FirstBlocks() (blocks []int32) {
	for _, fresh := range e.Fresh {
		if fresh.First {
			blocks = append(blocks, fresh.Block)
		}
	}
	return blocks
}

// Price is what it costs to work on an entry, in nanoseconds.
func (e *Entry) Price() int64 {
	const perRun, perByte, forCrashing = 10 * time.Microsecond, 20 * time.Nanosecond, 8
	price := e.Took.Load() + int64(perRun+time.Duration(len(e.Input))*perByte)
	if e.Crashed {
		price *= forCrashing
	}
	return price
}

// holdersPerBlock is how many of the entries that run a block are remembered:
// the cheapest, and a few others for variety.
const holdersPerBlock = 4

// Corpus is the set of inputs worth working on.
type Corpus struct {
	mutex   sync.Mutex
	entries []*Entry
	bytes   int
	covered int
	seen    []uint8 // by block: the count buckets that some entry has
	holders [][holdersPerBlock]int32
}

// New returns an empty corpus for a program of so many blocks.
func New(blocks int) *Corpus {
	return &Corpus{seen: make([]uint8, blocks), holders: make([][holdersPerBlock]int32, blocks)}
}

// Size counts the entries, and the blocks that they cover.
func (c *Corpus) Size() (entries, blocks int) {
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

// Admit adds an entry if its run covered something new among the relevant blocks, or if the corpus is empty.
func (c *Corpus) Admit(e *Entry, covered []executor.BlockCount, relevant []bool, random *rand.Rand) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, hit := range covered {
		if bucket := bucketOf(hit.Count); relevant[hit.Block] && bucket&^c.seen[hit.Block] != 0 {
			first := c.seen[hit.Block] == 0
			e.Fresh = append(e.Fresh, Fresh{Block: hit.Block, Bucket: bucket, First: first})
			if first {
				e.NewBlocks++
			}
		}
	}
	if len(c.entries) > 0 && (len(e.Fresh) == 0 && !e.Kept || e.NewBlocks == 0 && (c.bytes > MaxBytes || e.NeedsBlock && !e.Kept)) {
		return false
	}
	for _, fresh := range e.Fresh {
		c.seen[fresh.Block] |= fresh.Bucket
	}
	c.entries = append(c.entries, e)
	c.bytes += len(e.Input) // for its shape
	for held := e.Case; held != nil && !held.Counted; held = held.Parent {
		held.Counted = true
		c.bytes += cap(held.Input)
	}
	c.covered += e.NewBlocks
	for _, hit := range covered {
		c.hold(hit.Block, e, random)
	}
	return true
}

// hold remembers the newest entry as one that runs block. Holders are stored as index + 1.
func (c *Corpus) hold(block int32, e *Entry, random *rand.Rand) {
	holders, id := &c.holders[block], int32(len(c.entries))
	if holders[0] == 0 {
		*holders = [holdersPerBlock]int32{id, id, id, id}
		return
	}
	if e.Price() < c.entries[holders[0]-1].Price() {
		holders[0] = id
	}
	// The slots turn over at different rates, so they hold entries of different ages.
	switch draw := random.Uint32(); {
	case draw%32 == 0:
		holders[3] = id
	case draw%4 == 0:
		holders[2] = id
	case e.NewBlocks > 0 || draw%2 == 0:
		holders[1] = id
	}
}

// Holder returns some entry that runs block, or nil.
func (c *Corpus) Holder(block int32, random *rand.Rand) *Entry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if id := c.holders[block][max(0, random.IntN(holdersPerBlock+1)-1)]; id != 0 {
		return c.entries[id-1]
	}
	return nil
}

// IsQuickestTo reports whether no entry but the candidate's is known to run a block more cheaply.
func (c *Corpus) IsQuickestTo(block int32, candidate *run.Case) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	id := c.holders[block][0]
	return id == 0 || c.entries[id-1].Case == candidate
}

// all returns the entries so far. The slice is only ever appended to.
func (c *Corpus) all() []*Entry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.entries
}
