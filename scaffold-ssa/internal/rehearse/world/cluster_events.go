package world

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// This file lists the events that the manager's cache must have before its next reconcile. One too many is as bad as
// one too few: the observer waits for it in vain, and from then on no longer relies on that watch.

// rememberWrite is [Cluster.remember] for the answer to a write, whose event the manager must then wait for.
func (c *Cluster) rememberWrite(o *Object, revision *unstructured.Unstructured) {
	switch version := revision.GetResourceVersion(); {
	case isReleased(revision):
		c.expectDeletion(o, revision, version)
	case version != o.resourceVersion && version != o.heldAt:
		c.expect(o, wire.Event{Labels: revision.GetLabels(), Text: version})
	}
	c.remember(o, revision)
}

// isReleased knows the answer to the write that removes the last finalizer, and so deletes the object.
// It has the resourceVersion from before that write. A Namespace has further finalizers in its spec.
func isReleased(revision *unstructured.Unstructured) bool {
	grace := revision.GetDeletionGracePeriodSeconds()
	isHeld := len(revision.GetFinalizers()) > 0 || (grace != nil && *grace > 0) ||
		(revision.GetKind() == "Namespace" && jsonobj.Has(revision.Object, "spec", "finalizers"))
	return revision.GetDeletionTimestamp() != nil && !isHeld
}

// rememberDeletion is for a deletion that the server has accepted.
func (c *Cluster) rememberDeletion(o *Object) {
	if o.Last != nil && !o.isDeleted {
		c.expectDeletion(o, o.Last, o.resourceVersion)
	}
	o.isDeleted = true
	o.forget()
}

func (c *Cluster) expectDeletion(o *Object, last metav1.Object, version string) {
	c.expect(o, wire.Event{Labels: last.GetLabels(), Text: string(last.GetUID()), After: version})
}

func (c *Cluster) expect(o *Object, event wire.Event) {
	event.Group, event.Resource, event.Namespace = o.ref.Resource.Group, o.ref.Resource.Resource, o.ref.Namespace
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.events = append(c.events, event)
}
