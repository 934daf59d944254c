package main

import (
	"context"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"
)

// collector is Kubernetes' garbage collector. It learns of a Kind when the first object of it is stored.
type collector struct {
	*garbagecollector.GarbageCollector
	queues []worker
	// spared is as in protocol.Turn.
	spared []string

	mapper    meta.ResettableRESTMapper
	informers map[schema.GroupVersionResource]*informer
}

func newCollector(ctx context.Context, server *clients) (*collector, error) {
	c := &collector{mapper: server.mapper, informers: map[schema.GroupVersionResource]*informer{}}
	started := make(chan struct{})
	close(started)
	var err error
	c.GarbageCollector, err = garbagecollector.NewGarbageCollector(
		ctx, server.controllers, server.metadata, steadyMapper{c.mapper}, nil, monitored{c}, started)
	if err != nil {
		return nil, err
	}
	toDelete, _, _ := c.GetDependencyGraphBuilder().GetGraphResources()
	c.queues = []worker{
		replaceCollectorQueue(c, "attemptToOrphan", toDelete), replaceCollectorQueue(c, "attemptToDelete", toDelete),
	}
	return c, nil
}

// replaceCollectorQueue takes another queue only to infer the type of its keys, which is unexported.
func replaceCollectorQueue[T comparable](c *collector, field string, _ workqueue.TypedRateLimitingInterface[T]) worker {
	q := replaceQueue[T](c.GarbageCollector, field, nil)
	*queueField[T](c.GetDependencyGraphBuilder(), field) = q
	q.isHeld = func(node T) bool {
		uid := reflect.ValueOf(node).Elem().FieldByName("identity").FieldByName("UID")
		return slices.Contains(c.spared, uid.String())
	}
	return q
}

// resourceOf is empty for a Kind that the server does not serve, such as one whose CRD is being deleted.
func (c *collector) resourceOf(kind schema.GroupVersionKind) schema.GroupVersionResource {
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil { // a CRD need not serve the version that it stores
		mapping, err = c.mapper.RESTMapping(kind.GroupKind())
	}
	if err != nil {
		return schema.GroupVersionResource{}
	}
	return mapping.Resource
}

func (c *collector) deliver(ctx context.Context, e event) {
	if e.kind().Kind == "CustomResourceDefinition" {
		c.mapper.Reset()
	}
	resource := c.resourceOf(e.kind())
	if resource.Empty() {
		return
	}
	if c.informers[resource] == nil {
		c.informers[resource] = newInformer(e.last())
		// Sync repeats itself until its context ends. It adds the new monitor all the same.
		once, cancel := context.WithCancel(ctx)
		c.Sync(once, discovered{collector: c, cancel: cancel}, time.Hour)
	}
	c.informers[resource].deliver(e)
}

// steadyMapper saves a discovery for each Kind that the collector learns of. Only a CRD changes what there is.
type steadyMapper struct{ meta.RESTMapper }

func (steadyMapper) Reset() {}

// discovered answers the one call of the collector's Sync with the resources that have informers.
type discovered struct {
	discovery.ServerResourcesInterface
	collector *collector
	cancel    func()
}

func (d discovered) ServerPreferredResources() ([]*metav1.APIResourceList, error) {
	d.cancel()
	var lists []*metav1.APIResourceList
	for resource := range d.collector.informers {
		lists = append(lists, &metav1.APIResourceList{
			GroupVersion: resource.GroupVersion().String(),
			APIResources: []metav1.APIResource{{Name: resource.Resource, Verbs: []string{"delete", "list", "watch"}}},
		})
	}
	return lists, nil
}

// monitored is the collector's factory of informers.
type monitored struct{ collector *collector }

func (m monitored) ForResource(resource schema.GroupVersionResource) (informers.GenericInformer, error) {
	return genericInformer{m.collector.informers[resource], resource.GroupResource()}, nil
}

func (monitored) Start(<-chan struct{}) {}

type genericInformer struct {
	informer *informer
	resource schema.GroupResource
}

func (g genericInformer) Informer() cache.SharedIndexInformer { return g.informer }

func (g genericInformer) Lister() cache.GenericLister {
	return cache.NewGenericLister(g.informer.GetIndexer(), g.resource)
}
