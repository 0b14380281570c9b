// Package wordlevel decides queries without building circuits.
//
// An [Engine] splits a query into atoms, the conditions that must all hold. An atom over one byte
// becomes the set of that byte's values, and a byte's domain is the intersection of its sets.
// On that footing each method tries one idea:
//
//	Bytes      empty domains, and the nearest value in each      in[3] != 'a' && in[3] > 'x'
//	Ranges     known bits and intervals, up and down the graph   len < 100 && len*4 > 1000
//	Invert     wanted values pushed down to the variables        {in[1], in[0]} * 3 + 1 == 4000
//	Cuts       every value of a narrow inner node                table[deep & 511] == 0xff
//	Enumerate  every value of a few bytes, 256 at a time         table[in[0] ^ in[1]] == 7
//	Search     inversion again, with random choices
//
// Sat is reported only after the evaluator has accepted the model, and Unsat only from reasoning
// that covers every value. Once its tables have grown, the engine does not allocate.
package wordlevel
