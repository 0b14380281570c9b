package graph

// None stands where there is no block, function or symbol.
const None = -1

// Module is the graph of one translation unit.
type Module struct {
	// Hash identifies the module to the runtime. Modules with equal hashes have equal graphs.
	Hash  uint64
	Files []string // absolute, cleaned paths
	// Checksums has the CRC-32 of each file as it was compiled, or zero if it could not be read. It may be nil.
	Checksums []uint32
	Symbols   []Symbol
	Code
	// Flow is the encoded value flow, which only some searches need.
	Flow []byte
}

// Code holds functions and their blocks in flat tables.
type Code struct {
	Funcs  []Func
	Blocks []Block
	Edges  []Edge
	// Lines lists the lines of each block in the order they run. An index into
	// it is also the number of that line's probe.
	Lines []Line
}

// Symbol is a name that a module defines or uses.
type Symbol struct {
	Name string
	// Func is the function that the name stands for, directly or as an alias,
	// or None for data and for names defined elsewhere.
	Func  int32
	Flags SymbolFlags
}

// SymbolFlags says how a symbol is linked and used.
type SymbolFlags uint8

const (
	// Local marks a name that no other module can refer to.
	Local SymbolFlags = 1 << iota
	// Escapes marks a name used other than as a direct callee: stored, passed,
	// listed in an initialiser, named by assembly, or placed in a section of its own.
	Escapes
	// Startup marks a constructor that runs before main.
	Startup
	// Shutdown marks a destructor that runs at exit.
	Shutdown
)

// Func is a function with a body. Its blocks are contiguous, entry first.
type Func struct {
	Name       string // the linker's name
	File, Line int32  // of its definition; File is None without line information
	Entry      int32
	NumBlocks  int32
	// Signature is equal for equal IR function types, taking all pointers as one type.
	Signature uint32
	// Untraced marks a function compiled without counters, probes or labels.
	Untraced bool
	// Reason says why a function is untraced, as in "it is naked".
	Reason string
	// Coroutine marks a function whose blocks go on, after a suspension, under a call through a pointer.
	Coroutine bool
}

// End says how control leaves a block.
type End uint8

const (
	// EndJump goes to any of its edges: one, or several for a computed goto.
	EndJump End = iota
	// EndBranch has two edges: true, then false.
	EndBranch
	// EndSwitch has the default edge first, then one edge for each case.
	// Cases that share an arm share its block.
	EndSwitch
	// EndCall has the edge taken on return first, then the landing pad if there is one.
	// Intrinsics and inline assembly are not calls.
	EndCall
	// EndReturn leaves the function.
	EndReturn
	// EndResume goes on unwinding in the caller.
	EndResume
	// EndUnreachable follows a call that does not return.
	EndUnreachable
)

// Block is a run of instructions with no call before its end.
type Block struct {
	Func      int32
	FirstEdge int32
	NumEdges  int32
	FirstLine int32
	NumLines  int32
	// Callee is the symbol that an EndCall block calls, or None for a call through a pointer.
	Callee int32
	// Signature is the type of an EndCall block's call, as in Func.
	Signature uint32
	End       End
}

// Edge leads to a block of the same function.
type Edge struct {
	To int32
	// Case is the zero-extended value that takes a switch along this edge.
	Case uint64
}

// Line is a place in the source. The last line of a block is that of its call or terminator.
type Line struct {
	File, Number int32
}

// Successors returns the edges that leave a block.
func (c *Code) Successors(block int32) []Edge {
	b := &c.Blocks[block]
	return c.Edges[b.FirstEdge : b.FirstEdge+b.NumEdges]
}

// LinesOf returns the lines of a block.
func (c *Code) LinesOf(block int32) []Line {
	b := &c.Blocks[block]
	return c.Lines[b.FirstLine : b.FirstLine+b.NumLines]
}

// FuncOf returns the function that holds a block.
func (c *Code) FuncOf(block int32) *Func { return &c.Funcs[c.Blocks[block].Func] }

// IsEntry reports whether a block is the first of its function.
func (c *Code) IsEntry(block int32) bool { return c.FuncOf(block).Entry == block }
