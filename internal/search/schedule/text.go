package schedule

import "time"

// The weights of the activities for text.
const (
	SampleFloor  = 1.0 // TrimShare bounds it
	WordsFloor   = 0.2
	RewriteFloor = 0.5
	ExtendFloor  = 0.1
	AppendFloor  = 0.3
	SpellFloor   = 0.2
)

const (
	// AgeForText spares the many searches that end sooner the reading of the program's memory.
	AgeForText = 30 * time.Millisecond
	// OthersPerText is how many entries may be binary for each that is text, in a program that is taken to read text.
	OthersPerText = 3
	// Trimming may take this fraction of the time, and so many runs for one text.
	TrimShare    = 6
	MostTrimRuns = 48
	// RewriteTime is what one text gets each time it is picked.
	RewriteTime = 4 * time.Millisecond
	// A vocabulary of FewWords is tried whole at each place. Of a larger one, mostly the words that have mattered are.
	FewWords         = 256
	MostWordsInSweep = 2048
	// TriesPerLookUp is how many inputs get a key that is sought. In the first, another fault may hide it.
	TriesPerLookUp = 2
	// LongestPreceding bounds a text that is put before another, or the corpus would double again and again.
	LongestPreceding = 256
	// The smaller the vocabulary, the more places after the same tokens get a sweep.
	MostPlacesAlike = 4
)
