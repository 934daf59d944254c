package main

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
)

// controlPlane has all that takes part in a turn.
type controlPlane struct {
	server    *clients
	storage   *storage
	caches    *caches
	free      *freeQueues
	collector *collector
	pods      *podCreator
	standIns  *standIns

	workloads, endpoints, endpointSlices []worker
	// hasChanged says that the cluster has, since the delayed keys had their last try.
	hasChanged bool
}

func start(ctx context.Context, settings protocol.Settings) (*controlPlane, error) {
	p := &controlPlane{free: countFreeQueues(), caches: newCaches()}
	err := emulate(settings.Version)
	if err == nil {
		p.server, err = connect(settings)
	}
	if err == nil {
		p.storage, err = openStorage(settings.Etcd)
	}
	if err == nil {
		p.collector, err = newCollector(ctx, p.server)
	}
	if err != nil {
		return nil, err
	}
	p.standIns = &standIns{server: p.server, core: p.caches.Core().V1(), tried: map[types.UID]string{}}
	p.pods = &podCreator{standIns: p.standIns}
	if p.workloads, err = startWorkloads(ctx, p.pods.inFrontOf(p.server.controllers), p.caches); err != nil {
		return nil, err
	}
	p.endpoints = startEndpoints(ctx, p.server.controllers, p.caches)
	p.endpointSlices = startEndpointSlices(ctx, p.server.controllers, p.caches)
	go p.collector.Run(ctx, 1, time.Nanosecond) // it has no monitor yet to wait for
	_, err = p.catchUp(ctx)
	return p, err
}

// catchUp gives the controllers the writes that they have not seen.
func (p *controlPlane) catchUp(ctx context.Context) ([]event, error) {
	p.server.hasWritten.Store(false)
	events, err := p.storage.read(ctx)
	for _, e := range events {
		p.caches.deliver(e)
		p.collector.deliver(ctx, e)
		p.hasChanged = p.hasChanged || e.kind().Kind != "Lease" // the server renews its own by the clock
	}
	p.free.awaitIdle()
	p.pods.forgetCreations()
	return events, err
}

// maxSyncs is far more than the rollouts of a hundred workloads take.
const maxSyncs = 20000

// take does one thing at a time, each on caches that have all writes before it.
func (p *controlPlane) take(ctx context.Context, turn protocol.Turn) (protocol.Reply, error) {
	p.collector.spared = turn.Spared
	p.pods.hasRefused = false
	_, err := p.catchUp(ctx)
	var events []event
	jobs, syncs := protocol.KeepsRunning, 0
	for ; err == nil && syncs < maxSyncs; syncs++ {
		if p.server.hasWritten.Load() {
			var more []event
			more, err = p.catchUp(ctx)
			events = append(events, more...)
		} else if !p.doNext(ctx, turn, jobs) {
			if jobs == turn.Jobs || len(p.changesIn(events)) > 0 {
				break
			}
			jobs = turn.Jobs
		}
	}
	return protocol.Reply{
		Changes: p.changesIn(events), Stuck: p.standIns.stuck(),
		HasRefusedPods: p.pods.hasRefused, IsRestless: syncs == maxSyncs,
	}, err
}

// doNext reports whether anyone had something to do.
func (p *controlPlane) doNext(ctx context.Context, turn protocol.Turn, jobs protocol.Ending) bool {
	queues := p.workloads
	include := func(more []worker, isSkipped bool) {
		for _, q := range more {
			if isSkipped {
				q.drop()
			}
		}
		queues = slices.Concat(queues, more)
	}
	include(p.endpointSlices, turn.SkipsEndpointSlices)
	include(p.endpoints, turn.SkipsEndpoints)
	if slices.ContainsFunc(p.collector.queues, worker.runNext) {
		p.free.awaitIdle() // the collector tells its own graph of an owner that is gone
		return true
	}
	if p.standIns.doNext(ctx, turn.Pods, jobs) || slices.ContainsFunc(queues, worker.runNext) {
		p.free.awaitIdle()
		return true
	}
	if !p.hasChanged {
		return false
	}
	p.hasChanged = false
	for _, q := range slices.Concat(p.collector.queues, queues) {
		q.endDelays()
	}
	return true
}

// changesIn has one change for each object, in the order of their first events.
func (p *controlPlane) changesIn(events []event) []protocol.Change {
	var joined []event
	var last []object
	index := map[types.UID]int{}
	for _, e := range events {
		i, isKnown := index[e.last().GetUID()]
		if !isKnown {
			i, joined, last = len(joined), append(joined, e), append(last, nil)
			index[e.last().GetUID()] = i
		}
		joined[i].after, last[i] = e.after, e.last()
	}
	var changes []protocol.Change
	for i, e := range joined {
		kind := last[i].GetObjectKind().GroupVersionKind()
		if (e.before == nil && e.after == nil) || kind.Kind == "Lease" {
			continue
		}
		resource := p.collector.resourceOf(kind)
		changes = append(changes, protocol.Change{
			Group: resource.Group, Version: resource.Version, Resource: resource.Resource,
			Object: encode(last[i]), IsCreated: e.before == nil, IsDeleted: e.after == nil,
			HasNewRevision: e.before != last[i],
		})
	}
	return changes
}

func encode(o object) json.RawMessage {
	var sent object
	switch o.(type) {
	case *corev1.Pod, *corev1.PersistentVolumeClaim:
		sent = o.DeepCopyObject().(object)
	default:
		sent = meta.AsPartialObjectMetadata(o).DeepCopy()
		sent.GetObjectKind().SetGroupVersionKind(o.GetObjectKind().GroupVersionKind())
	}
	sent.SetManagedFields(nil)
	text, _ := json.Marshal(sent) // it is a plain struct
	return text
}
