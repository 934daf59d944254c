package main

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// informer is one that never runs. It is given each event, and has called its handlers when that returns.
type informer struct {
	cache.SharedIndexInformer
	handlers []cache.ResourceEventHandler
	// transform may be nil.
	transform func(object) object
}

func newInformer(example runtime.Object) *informer {
	byNamespace := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	return &informer{SharedIndexInformer: cache.NewSharedIndexInformer(&cache.ListWatch{}, example, 0, byNamespace)}
}

// deliver ignores the errors of its store, which fails only for an object without metadata.
func (i *informer) deliver(e event) {
	before, after := e.before, e.after
	if i.transform != nil {
		before, after = i.transform(before), i.transform(after)
	}
	if after == nil {
		_ = i.GetStore().Delete(before)
	} else {
		_ = i.GetStore().Update(after)
	}
	for _, handler := range i.handlers {
		switch {
		case before == nil:
			handler.OnAdd(after, false)
		case after == nil:
			handler.OnDelete(before)
		default:
			handler.OnUpdate(before, after)
		}
	}
}

type (
	eventHandler = cache.ResourceEventHandler
	registration = cache.ResourceEventHandlerRegistration
)

func (i *informer) AddEventHandler(handler eventHandler) (registration, error) {
	i.handlers = append(i.handlers, handler)
	return nil, nil
}

func (i *informer) AddEventHandlerWithResyncPeriod(h eventHandler, _ time.Duration) (registration, error) {
	return i.AddEventHandler(h)
}

func (i *informer) AddEventHandlerWithOptions(h eventHandler, _ cache.HandlerOptions) (registration, error) {
	return i.AddEventHandler(h)
}

func (i *informer) HasSynced() bool                 { return true }
func (i *informer) Run(<-chan struct{})             {}
func (i *informer) GetController() cache.Controller { return i }
