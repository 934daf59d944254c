package world

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// This file keeps the cluster up to date with the manager's requests, and finds out which sample each was for.

// observe takes a request that the manager sent while it reconciled a key, and completes it with its effect.
func (c *Cluster) observe(entry auditEntry, key wire.Key) run.Request {
	request := entry.Request
	request.Sample = c.sampleOfKey(key)
	response := &unstructured.Unstructured{Object: entry.response}
	o := c.objects[c.server.inReadVersion(entry.ref)]
	if request.Creates() && entry.response != nil {
		o = c.track(entry.ref, response, cmp.Or(c.sampleOfOwners(response), request.Sample))
	}
	if request.Creates() && o != nil && !o.IsSample {
		o.isChild = true
	}
	if o == nil {
		return c.observeUntracked(entry, request)
	}

	request.Object = o.ID
	if request.Sample == "" || o.IsSample {
		request.Sample = o.Sample
	}
	before := o.Last
	if key == (wire.Key{}) {
		// A goroutine of the manager's own may have written during the last drain, which has then taken the event.
		defer func(known int) { c.events = c.events[:known] }(len(c.events))
	}
	switch {
	case !entry.Succeeded():
	case entry.Verb == "delete":
		request.HasEffect = !o.isDeleted
		c.rememberDeletion(o)
		o.heldAt = response.GetResourceVersion()
	case response.GetKind() != o.ID.Kind: // such as a Scale
		request.HasEffect = response.GetResourceVersion() != o.resourceVersion
		o.resourceVersion = response.GetResourceVersion()
		o.forget()
	case response.GetResourceVersion() != o.resourceVersion:
		c.rememberWrite(o, response)
		request.HasEffect = true
		request.Changed = run.Changed(before, o.Last)
		if before != nil && (o.Workload != nil || entry.Subresource == "status" && !o.ID.IsCustom()) {
			o.written = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.written, request.Changed))))
		}
	case isReleased(response):
		c.expectDeletion(o, response, o.resourceVersion)
		o.isDirty = true
	}
	return request
}

// observeUntracked takes a request for a whole collection, or for an object that the run has not created.
func (c *Cluster) observeUntracked(entry auditEntry, request run.Request) run.Request {
	at := entry.ref
	request.Object = run.ID{Group: at.Resource.Group, Namespace: at.Namespace, Name: at.Name}
	request.Object.Kind = at.Resource.Resource
	if kind, err := c.server.mapper.KindFor(at.Resource); err == nil {
		request.Object.Kind = kind.Kind
	}
	switch {
	case !entry.Succeeded():
	case entry.Verb == "deletecollection":
		for _, o := range c.objects {
			if o.ref.Resource.GroupResource() == request.Resource {
				o.forget()
			}
		}
	default:
		c.run.Foreign[request.Object] = request.Sample
	}
	return request
}

// sampleOfOwners returns the sample to which an object's owner references lead, or "".
func (c *Cluster) sampleOfOwners(object *unstructured.Unstructured) run.Subject {
	for _, reference := range object.GetOwnerReferences() {
		if sample := c.run.SampleOf[c.run.UIDs[string(reference.UID)]]; sample != "" {
			return sample
		}
	}
	return ""
}

// sampleOfKey finds the sample that a reconcile was for. A key names no Kind, so among objects of the same name
// it prefers the longest Kind that is in the controller's name, and then a sample over a child.
func (c *Cluster) sampleOfKey(key wire.Key) run.Subject {
	var sample run.Subject
	best := 0
	for _, o := range c.objects {
		if o.ref.Name != key.Name || o.ref.Namespace != key.Namespace || o.Sample == "" {
			continue
		}
		score := 1
		if o.IsSample {
			score++
		}
		if strings.Contains(strings.ToLower(key.Controller), strings.ToLower(o.ID.Kind)) {
			score += 2 * len(o.ID.Kind)
		}
		if score > best || (score == best && o.Sample < sample) {
			sample, best = o.Sample, score
		}
	}
	return sample
}
