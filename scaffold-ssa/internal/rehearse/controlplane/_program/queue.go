package main

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
)

// queue stands in for a controller's work queue. It has no timers, and its worker gets a key only from [queue.runNext].
type queue[T comparable] struct {
	// compare orders the keys. If it is nil, they run as they came.
	compare func(a, b T) int
	// isHeld keeps keys from running. It may be nil.
	isHeld func(T) bool

	mutex sync.Mutex
	// due keys run next. Delayed ones wait until all controllers are idle and the cluster has changed.
	due, delayed []T
	requeues     map[T]int

	work chan T
	done chan struct{}
}

// worker is a [queue] of any type of key.
type worker interface {
	runNext() bool
	endDelays()
	drop()
}

// replaceQueue puts a queue into an unexported field of a controller that does not run yet.
func replaceQueue[T comparable](controller any, field string, compare func(a, b T) int) *queue[T] {
	q := &queue[T]{compare: compare, requeues: map[T]int{}, work: make(chan T), done: make(chan struct{})}
	place := queueField[T](controller, field)
	(*place).ShutDown()
	*place = q
	return q
}

// queueField panics if a release of Kubernetes has renamed the field, or changed its type.
func queueField[T comparable](controller any, name string) *workqueue.TypedRateLimitingInterface[T] {
	field := reflect.ValueOf(controller).Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[workqueue.TypedRateLimitingInterface[T]]() {
		panic(fmt.Sprintf("%T has no queue %s of %v", controller, name, reflect.TypeFor[T]()))
	}
	return (*workqueue.TypedRateLimitingInterface[T])(field.Addr().UnsafePointer())
}

// runNext has the controller sync one key, and reports whether there was one.
func (q *queue[T]) runNext() bool {
	q.mutex.Lock()
	if q.compare != nil {
		slices.SortFunc(q.due, q.compare)
	}
	i := slices.IndexFunc(q.due, func(key T) bool { return q.isHeld == nil || !q.isHeld(key) })
	if i < 0 {
		q.mutex.Unlock()
		return false
	}
	key := q.due[i]
	q.due, q.delayed = slices.Delete(q.due, i, i+1), slices.DeleteFunc(q.delayed, func(k T) bool { return k == key })
	q.mutex.Unlock()
	q.work <- key
	<-q.done
	return true
}

func (q *queue[T]) endDelays() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, key := range q.delayed {
		q.due = with(q.due, key)
	}
	q.delayed = nil
}

func (q *queue[T]) drop() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.due, q.delayed = nil, nil
}

func with[T comparable](keys []T, key T) []T {
	if slices.Contains(keys, key) {
		return keys
	}
	return append(keys, key)
}

func (q *queue[T]) Add(key T) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.due = with(q.due, key)
}

// AddAfter takes a short delay for the batching of events. A long one is a deadline, which never comes in a rehearsal.
func (q *queue[T]) AddAfter(key T, delay time.Duration) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	switch {
	case delay <= 0:
		q.due = with(q.due, key)
	case delay <= 2*time.Second:
		q.delayed = with(q.delayed, key)
	}
}

func (q *queue[T]) AddRateLimited(key T) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.requeues[key]++
	q.delayed = with(q.delayed, key)
}

func (q *queue[T]) Forget(key T) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	delete(q.requeues, key)
}

func (q *queue[T]) NumRequeues(key T) int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.requeues[key]
}

func (q *queue[T]) Len() int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return len(q.due)
}

func (q *queue[T]) Get() (key T, shutdown bool) { return <-q.work, false }
func (q *queue[T]) Done(T)                      { q.done <- struct{}{} }
func (q *queue[T]) ShutDown()                   {}
func (q *queue[T]) ShutDownWithDrain()          {}
func (q *queue[T]) ShuttingDown() bool          { return false }
