package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector gives the heap room for garbage by what a collection costs.
// Go's default would collect a large import's small heap dozens of times, and
// would double the memory of a report's rows, which hold no pointers and are
// free to scan. GOGC and GOMEMLIMIT override this.
func paceCollector() {
	const floor, overhead = 125e6, 30e6 // bytes
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live, scanned := heap[0].Value.Uint64(), heap[1].Value.Uint64()
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(int64(max(floor, overhead+live+max(live/8, 2*scanned))))
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{}) // after the next collection
}
