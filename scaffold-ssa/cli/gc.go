package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between two garbage collections, the heap may grow by headroomBytes or by minHeadroomPercent, whichever is more. Go's
// default of 100% is bad at both ends. The embedded server makes gigabytes of garbage on a heap of about ten megabytes,
// so a third of a run would go to the GC. And a project with a thousand Kinds would need twice its live heap.
const (
	headroomBytes      = 256 << 20
	minHeadroomPercent = 40
)

// tuneGC keeps the GC's headroom as described above, unless the user has set GOGC or GOMEMLIMIT.
func tuneGC() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		adjustGCPercent(struct{}{})
	}
}

// adjustGCPercent sets the GC percentage from the live heap. It arranges to be called again after the next collection,
// by attaching itself as the cleanup of an object that is already garbage.
func adjustGCPercent(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new([64]byte), adjustGCPercent, struct{}{})
}

func gcPercent(liveBytes uint64) int {
	// The metric is 0 until the first collection, but the program starts with about this much.
	const initialBytes = 32 << 20
	return max(minHeadroomPercent, int(100*headroomBytes/max(liveBytes, initialBytes)))
}
