package observer

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// watchedClient sees the reads from the cache, which never get to the transport.
type watchedClient struct{ client.Client }

func (c watchedClient) Create(ctx context.Context, obj client.Object, o ...client.CreateOption) error {
	err := c.Client.Create(ctx, obj, o...)
	if err == nil {
		traffic.fresh.add(typedKey{reflect.TypeOf(obj), client.ObjectKeyFromObject(obj)})
	}
	return err
}

// Get notes the objects that the cache does not have. It lets the cache catch up for a reconcile that asks a second
// time for what it has just created: its retries last a few milliseconds, and would fail only on a busy machine.
func (c watchedClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, o ...client.GetOption) error {
	err := c.Client.Get(ctx, key, obj, o...)
	if apierrors.IsNotFound(err) && !traffic.isFrozen.Load() && traffic.fresh.miss(typedKey{reflect.TypeOf(obj), key}) {
		traffic.resumeEvents()
		const longest = time.Second // the cache's selector may keep the object out
		for began := time.Now(); apierrors.IsNotFound(err) && time.Since(began) < longest; {
			time.Sleep(time.Millisecond)
			err = c.Client.Get(ctx, key, obj, o...)
		}
	}
	var status apierrors.APIStatus
	if apierrors.IsNotFound(err) && errors.As(err, &status) && status.Status().Details != nil {
		of := status.Status().Details
		traffic.noteMiss(wire.Miss{Group: of.Group, Resource: of.Kind, Namespace: key.Namespace, Name: key.Name})
	}
	return err
}

type typedKey struct {
	of  reflect.Type
	key client.ObjectKey
}

// freshObjects are those that were created since the last drain, each with how often the cache has not had it.
type freshObjects struct {
	mutex  sync.Mutex
	misses map[typedKey]int
}

func (f *freshObjects) add(key typedKey) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.misses == nil {
		f.misses = map[typedKey]int{}
	}
	f.misses[key] = 0
}

// miss reports whether this is the second time that the cache lacks a fresh object.
func (f *freshObjects) miss(key typedKey) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if _, isFresh := f.misses[key]; isFresh {
		f.misses[key]++
	}
	return f.misses[key] == 2
}

func (f *freshObjects) forget() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.misses = nil
}
