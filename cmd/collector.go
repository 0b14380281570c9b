package cmd

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollections puts the first collection off until the heap has 64 MiB, since most searches end sooner.
// A long search holds mostly its corpus, so later the heap may not double between collections as it usually does.
func paceCollections() {
	const lavish = 1600 // percent of the collector's least heap, 4 MiB
	runtime.AddCleanup(new(*int), afterCollection, debug.SetGCPercent(lavish))
}

func afterCollection(usual int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64(), usual))
	runtime.AddCleanup(new(*int), afterCollection, usual)
}

// growthPercent returns how far a heap may grow before the next collection.
func growthPercent(live uint64, usual int) int {
	const headroom, leastPercent = 192 << 20, 25
	return min(usual, int(max(leastPercent, 100*headroom/max(live, 1))))
}
