package report

// DetailVersion is that of a stored [Detail]. Fields may be added without changing it.
const DetailVersion = 1

// Detail is the story of one target. It can be told without the program.
type Detail struct {
	Version int `json:"version"`
	// Place is the target's line, and Around is the source there when the search ran:
	// that line, with [AroundLines] before and after it.
	Place  Frame    `json:"place"`
	Around []string `json:"around,omitempty"`
	// Chain is the call stack at the target, or where the closest input turns away, outermost first.
	Chain []Link `json:"chain,omitempty"`
	// Ahead is the rest of the way to a target that was not reached. It starts in the function of Chain[Fork].
	Ahead []Link `json:"ahead,omitempty"`
	Fork  int    `json:"fork,omitempty"`
	History
	Approach []Milestone `json:"approach,omitempty"`
}

// Milestone is a run that got closer than any before it.
type Milestone struct {
	Seconds float64 `json:"seconds"`
	// Distance counts the branches that remain.
	Distance int   `json:"distance"`
	At       Frame `json:"at"`
}

// AroundLines is how many lines on each side of a target's are kept, to know it again in an edited file.
const AroundLines = 2

// Link is one function on the way to a target. Its frame names the call, the branch or the target in it.
type Link struct {
	Frame
	// First and Last bound the function's lines.
	First int32 `json:"first"`
	Last  int32 `json:"last"`
	// Ran lists the lines that this call of the function had run by then.
	Ran []int32 `json:"ran,omitempty"`
	// Toward lists the coloured lines: those from which the function can go on to the target.
	Toward []int32 `json:"toward,omitempty"`
}

// History says how a target's input differs from the seed that it grew from, and why.
type History struct {
	SeedLength int `json:"seed_length"`
	// Steps counts the inputs after the seed, up to and including this one.
	Steps int `json:"steps"`
	// Edits are in the order of their offsets.
	Edits []Edit `json:"edits,omitempty"`
}

// Edit is a run of bytes that one step gave their final values.
type Edit struct {
	Offset int `json:"offset"`
	Length int `json:"length"`
	// Was holds the seed's bytes. It is empty for bytes that were added.
	Was []byte `json:"was,omitempty"`
	// Step counts from 1.
	Step int `json:"step"`
	// Branch is the one that the solver changed the bytes for. It is nil for a mutation.
	Branch *Frame `json:"branch,omitempty"`
}
