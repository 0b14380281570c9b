package rt

// The bits of a block's colour, as enum cg_colour in module.h has them.
const (
	// ColourDead means that no target can be reached from the block before its function is left.
	ColourDead = 1
	// ColourDeadAfterCall means the same of what follows the block's call.
	ColourDeadAfterCall = 2
)
