package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// ballast is never touched, so it takes no memory. It counts as heap, and so
// spares a large import dozens of collections while the real heap is small.
var ballast []byte

// paceCollector sets the heap's room for garbage by what a collection costs.
// A report's rows hold no pointers: they are free to scan, and would double
// the memory under Go's default. GOGC overrides this.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	if ballast == nil {
		ballast = make([]byte, 160<<20)
	}
	heap := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	scanned, live := heap[0].Value.Uint64(), max(heap[1].Value.Uint64(), uint64(len(ballast)))
	debug.SetGCPercent(int(min(max(150*scanned/live, 22), 100)))
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{}) // after the next collection
}
