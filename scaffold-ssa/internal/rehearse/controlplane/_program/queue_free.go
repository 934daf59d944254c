package main

import (
	"sync"

	"k8s.io/client-go/util/workqueue"
)

// freeQueues tells when the two queues are idle that cannot be replaced, since their keys have unexported types: the
// garbage collector's graph changes, and the Job controller's orphaned Pods. It counts their work as their metrics.
type freeQueues struct {
	changed *sync.Cond
	// open is how many keys have been added and are not done.
	open int
}

func countFreeQueues() *freeQueues {
	f := &freeQueues{changed: sync.NewCond(&sync.Mutex{})}
	workqueue.SetProvider(f)
	return f
}

func (f *freeQueues) awaitIdle() {
	f.changed.L.Lock()
	defer f.changed.L.Unlock()
	for f.open > 0 {
		f.changed.Wait()
	}
}

// counting returns a metric that adds a number to the open keys, if it is one of a free queue.
func (f *freeQueues) counting(queue string, number int) metric {
	if queue != "garbage_collector_graph_changes" && queue != "job_orphan_pod" {
		return unused
	}
	return func() {
		f.changed.L.Lock()
		defer f.changed.L.Unlock()
		f.open += number
		f.changed.Broadcast()
	}
}

func (f *freeQueues) NewAddsMetric(name string) workqueue.CounterMetric { return f.counting(name, 1) }

func (f *freeQueues) NewWorkDurationMetric(name string) workqueue.HistogramMetric {
	return f.counting(name, -1)
}

func (*freeQueues) NewDepthMetric(string) workqueue.GaugeMetric       { return unused }
func (*freeQueues) NewLatencyMetric(string) workqueue.HistogramMetric { return unused }
func (*freeQueues) NewRetriesMetric(string) workqueue.CounterMetric   { return unused }

func (*freeQueues) NewUnfinishedWorkSecondsMetric(string) workqueue.SettableGaugeMetric {
	return unused
}

func (*freeQueues) NewLongestRunningProcessorSecondsMetric(string) workqueue.SettableGaugeMetric {
	return unused
}

// metric is called for each measurement.
type metric func()

var unused = metric(func() {})

func (m metric) Inc()            { m() }
func (m metric) Dec()            { m() }
func (m metric) Set(float64)     { m() }
func (m metric) Observe(float64) { m() }
