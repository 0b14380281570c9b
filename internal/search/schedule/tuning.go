package schedule

import "time"

// The weight that each activity keeps when it finds nothing. The rest follows the recent yield.
const (
	VisitFloor  = 0.3
	PursueFloor = 0.25
	// LastBranchFloor adds to that while only a branch on the input is left. Such work brings no coverage until it succeeds.
	LastBranchFloor = 1.25
	PartialFloor    = 0.25
	OtherEdgesFloor = 0.8
	// EachTargetFloor is high, since the activity soon runs out of targets that have come nearer.
	EachTargetFloor   = 0.5
	GenerationalFloor = 0.1
	ChunksFloor       = 0.05
	PairFloor         = 0.2
	CustomFloor       = 0.5
	HavocFloor        = 0.35
	// An activity's yield is averaged over yieldMemory of its own time, or in an old search, this fraction of its age.
	yieldMemory      = 150 * time.Millisecond
	yieldMemoryShare = 40
	// WorthOfTargets is the gain from settling one, where an input with a new block is worth one.
	WorthOfTargets = 4
	// Floors count half at halfFloorAge, by when yields have begun to mean something, and never less than leastFloor.
	halfFloorAge = time.Second
	leastFloor   = 0.06
)

// Pursuits.
const (
	// FirstPatience is how many moves in a row may find nothing at an input's first visit. Later pursuits may be far more stubborn.
	FirstPatience = 4
	MostPatience  = 64
	timePerMove   = time.Millisecond
	// FurtherPatience multiplies a pursuit's time while each move goes further round a loop than any run before.
	FurtherPatience = 4
	// Such a pursuit is resumed one time in two, and after each ResumesPerStep of them, one time in three, four and so on.
	ResumesPerStep = 8
	// One pursuit in AfreshEvery starts from an input that need not be near.
	AfreshEvery = 5
	// TriesPerMove bounds the deviations examined for one move.
	TriesPerMove = 24
	// MostNestedSubTargets bounds sub-targets that serve sub-targets.
	MostNestedSubTargets = 6
	// A sub-target may lead away for a while, and the way back takes moves too.
	LongestDetour = 8
	// MostHeldRecords bounds the trace that is copied so that a pursuit can step back to it. A longer one is made again.
	MostHeldRecords = 1 << 14
	// MostRepairs bounds the branches mended after one move.
	MostRepairs = 6
)

// Turns of targets, and the colouring that each needs.
const (
	// FocusTime is how long a job stays with one of several targets.
	FocusTime = 20 * time.Millisecond
	// More targets than MostUngroupedTargets take turns by their blockers.
	MostUngroupedTargets = 64
	// A group of this weight is worth asking whether any input could open its blocker.
	LargeGroup = 4
	// A group's turns grow with its weight up to MostGroupShare, so that one hard blocker cannot take them all.
	MostGroupShare = 100
	// EachTargetTime is one turn at first attempts.
	EachTargetTime = 2 * time.Millisecond
	// Sub-targets are coloured only while that has taken less than FreeColouring and this fraction of the time.
	ColouringShare = 16
	FreeColouring  = 30 * time.Millisecond
	// TableBytes bounds the distance tables that one job keeps.
	TableBytes = 64 << 20
)

// Recolouring returns how long to wait before a colouring of some cost is made again. Distances change less as a search ages.
func Recolouring(cost, now time.Duration) time.Duration {
	const firstShare, lastShare, agePerShare = 25, 125, 100 * time.Millisecond
	return cost * min(firstShare+now/agePerShare, lastShare)
}

// Batches of inputs.
const (
	// GenerationalTime bounds the solving for one trace, so that a long one cannot starve the rest.
	GenerationalTime = 4 * time.Millisecond
	// HavocTime is what one input gets each time it is picked, so slow inputs get fewer runs.
	HavocTime     = 2 * time.Millisecond
	MostHavocRuns = 256
	// WholeBatchEvery is how seldom a batch goes through a long teardown.
	WholeBatchEvery = 8
	// A conversation of more messages is kept only for a new block.
	MostMessagesForCounts = 4
	// FairPrice is the cost of a run above which an input is picked less often.
	FairPrice = 300 * time.Microsecond
)

// Time limits of runs. Changing a count or a size often makes a run thousands of times slower and
// seldom shows anything new, so limits are tight, and a promising slow input gets a second try.
const (
	// A variation of an input may take slowerBy times as long as the input, and at least shortestLimit.
	slowerBy      = 8
	shortestLimit = 400 * time.Microsecond
	// The longest limit starts above what the seeds need, and grows with the search's age.
	lowestCeiling = 10 * time.Millisecond
	ceilingShare  = 200
	// SlowShare keeps second tries of slow inputs under this fraction of the time.
	SlowShare = 10
)

// A run that decodes a whole image takes millions of steps, and the turn that matters is usually among
// the first few thousand. So a trace ends at a limit, which follows what its input is wanted for.
const (
	shortestTrace = 1 << 13
	firstTrace    = 1 << 17 // of an input whose needs are not known
	// One trace in longTraceEvery goes further, by the search's age.
	longTraceEvery = 32
	LongTrace      = 1 << 19
	agePerStep     = 4 * time.Microsecond
	// TraceMargin multiplies the steps up to the last one that is known to matter.
	TraceMargin = 2
	TraceGrowth = 4
)

// Minimising a confirmed input.
const (
	// MinimiseShare bounds it to this fraction of the time spent so far, shared among the targets.
	MinimiseShare = 10
	// Thousands of lines would each take that floor, so together they get FreeMinimising and this fraction of the time.
	MinimiseAllShare = 50
	FreeMinimising   = 100 * time.Millisecond
	// MinimiseFloor is allowed however quick the search was.
	MinimiseFloor = 500 * time.Microsecond
	// A person will debug an input that crashes, and the search was not what took their time.
	MinimiseFault = 50 * time.Millisecond
	MinimiseCrash = 20 * time.Millisecond
	// MinimiseParts is added for an input of several parts, whose texts stand in the printed command.
	MinimiseParts = 5 * time.Millisecond
	// WorthConfirming is the least saving, in bytes, that pays for another replay.
	WorthConfirming = 8
)
