package rt

// This file is the twin of c/base/control_format.h, which describes each item.

// Limits and marks of the control format.
const (
	ControlVersion  = 1
	ControlVariable = "COLORGO_CONTROL"
	Canary          = 0x636f6c6f72676f21
	MaxBatch        = 1024
	LibrariesSize   = 4096
)

// The descriptors that a program is started with.
const (
	FDMemory = 3 + iota
	FDCommands
	FDRequests
	FDReplies
	FDInput
)

// Message travels on the pipes between a search and a program.
type Message struct{ Kind, Value uint32 }

// The kinds of [Message].
const (
	MessageReady = 1 + iota
	MessageSpawn
	MessageKill
	MessageRun
	MessageDone
	MessageDied
	MessageFailed
)

// How a runner keeps its runs apart.
const (
	IsolateByFork = iota
	IsolateBySnapshot
	IsolateByLoop
)

// The values of [Request.Delivery].
const (
	InputInFile = iota
	InputOnStdin
	InputInBuffer
	InputInArgument
)

// The bits of [Request.Flags].
const (
	RequestForkFirst = 1 << iota
	RequestEarlyStop
	RequestAllProbes
	RequestNoNovelty
	RequestInputReady
	RequestLoadLocale
	RequestInputTouched
)

// The bits of [Progress.Findings].
const (
	FoundHarness = 1 << iota
	FoundNoSnapshot
	FoundUncleanStart
	FoundOtherABI
	FoundOtherProgram
)

// Unit says where a module's numbers begin.
type Unit struct {
	Hash                              uint64
	FirstFunc, FirstBlock, FirstProbe uint32
	NumFuncs, NumBlocks, NumProbes    uint32
}

// Request starts the shared memory. Only the search writes it.
type Request struct {
	Version                                    uint32
	NumUnits, NumBlocks, NumProbes, NumWatched uint32
	Delivery, Argument, ArgumentOffset         uint32

	Sequence, Mode, Flags uint32
	First, End            uint32
	MaxInput              uint32

	Units, Colours, Guided, Watched, Bounds, Inputs, InputPath                  uint64
	Progress, Results, Seen, Frequency, Covered, Probes, Libraries, Trace, Size uint64

	TimeLimit, Horizon uint64
	Layout             uint64

	SiteBudget, SiteBudgetFrom, LaterSiteBudget uint32
	Teardown                                    uint32
}

// Progress starts the part of shared memory that the program writes.
type Progress struct {
	Canary                                            uint64
	Done, Findings, Runner, NumCovered, LibrariesUsed uint32
	PreludeMicroseconds                               uint32
}

// Result is what the runtime reports of one run.
type Result struct {
	Coverage, Nanoseconds         uint64
	Work                          uint32
	Outcome, Status, Novelty, Hit uint8
}

// Covered is a block that a run counted.
type Covered struct{ Block, Count uint32 }
