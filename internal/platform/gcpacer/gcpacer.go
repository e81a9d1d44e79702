// Package gcpacer adjusts the garbage collector's target after every collection, because no single GOGC suits both a
// small heap and a large one. A server calls [Tune] once at startup.
package gcpacer

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The live heap is usually some tens of MB, where Go would collect many times a second, and far more while a large task
// is undone, where Go would let it double. So the next collection starts at the larger of heapBytes and
// the live heap plus garbageBytes plus garbagePercent of the live heap.
const (
	heapBytes      = 96 << 20
	garbageBytes   = 20 << 20
	garbagePercent = 20
)

// Tune sets the pace, unless the operator has set GOGC.
func Tune() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

// pace runs again after every collection.
func pace(struct{}) {
	const smallestHeap = 4 << 20
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), smallestHeap)
	debug.SetGCPercent(max(int(100*heapBytes/live)-100, garbagePercent+int(100*garbageBytes/live)))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
