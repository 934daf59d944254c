package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow by this much between two collections, or by this share of a large one. Go's default of
// 100% suits neither end: the embedded server makes gigabytes of garbage on a heap of some ten megabytes,
// so that a third of a run would go to collecting, and a project of a thousand Kinds would take twice its size.
const (
	headroomBytes      = 256 << 20
	minHeadroomPercent = 40
)

// paceCollector leaves the collector to a user who has tuned it.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		setPace(struct{}{})
	}
}

// setPace runs again after each collection.
func setPace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new([64]byte), setPace, struct{}{})
}

func gcPercent(liveBytes uint64) int {
	// The program starts with about this much, before any collection has counted it.
	const leastBytes = 32 << 20
	return max(minHeadroomPercent, int(100*headroomBytes/max(liveBytes, leastBytes)))
}
