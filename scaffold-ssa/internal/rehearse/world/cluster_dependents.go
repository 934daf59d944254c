package world

import (
	"cmp"
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// This file keeps the cluster up to date with a turn of Kubernetes' controllers. What they create for an object of the
// run, such as a Deployment's ReplicaSets and Pods, is a dependent of that workload.

var (
	pods   = schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	claims = schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumeclaims"}
)

// Dependents lists, in order, those that exist and for which keep is true.
func (c *Cluster) Dependents(keep func(*Object) bool) []*Object {
	return c.sorted(func(o *Object) bool { return o.Workload != nil && o.Last != nil && keep(o) })
}

// turnChange is a change with its object.
type turnChange struct {
	protocol.Change
	ref      resourceRef
	revision *unstructured.Unstructured
}

func (c *Cluster) observeTurn(ctx context.Context, changes []protocol.Change) error {
	var all []turnChange
	for _, change := range changes {
		content, err := jsonobj.Decode(change.Object)
		if err != nil {
			return err
		}
		revision := &unstructured.Unstructured{Object: content}
		resource := schema.GroupVersionResource{Group: change.Group, Version: change.Version, Resource: change.Resource}
		ref := c.server.inReadVersion(resourceRef{resource, revision.GetNamespace(), revision.GetName()})
		all = append(all, turnChange{change, ref, revision})
	}
	// A claim is created before the Pod that tells whose it is.
	rank := func(change turnChange) int {
		return slices.Index([]bool{change.IsDeleted, change.ref.Resource != claims, true}, true)
	}
	slices.SortStableFunc(all, func(a, b turnChange) int { return cmp.Compare(rank(a), rank(b)) })

	var unread []*Object
	for _, change := range all {
		c.expectChange(change)
		switch o := c.objectOf(change); {
		case o == nil:
		case change.IsDeleted:
			c.observeCollection(o, change.revision)
		case o.Workload != nil:
			c.remember(o, change.revision)
		default: // the program has only a part of it
			o.forget()
			unread = append(unread, o)
		}
	}
	return inParallel(unread, func(_ int, o *Object) error { return c.refresh(ctx, o) })
}

func (c *Cluster) expectChange(change turnChange) {
	at, version := &Object{ref: change.ref}, change.revision.GetResourceVersion()
	if change.HasNewRevision {
		c.expect(at, wire.Event{Labels: change.revision.GetLabels(), Text: version})
	}
	if change.IsDeleted {
		c.expectDeletion(at, change.revision, version)
	}
}

// objectOf returns nil for an object that is not the run's, such as a Pod of the manager's own Deployment.
func (c *Cluster) objectOf(change turnChange) *Object {
	o := c.objects[change.ref]
	if !change.IsCreated {
		return o
	}
	workload := c.workloadOf(change.revision)
	if workload == nil {
		return o
	}
	if o == nil {
		o = &Object{ref: change.ref, ID: dependentID(change.revision)}
		c.objects[change.ref] = o
	}
	o.Workload, o.Sample, o.isChild, o.written = workload, workload.Sample, false, nil
	c.run.SampleOf[o.ID], c.run.WorkloadOf[o.ID] = o.Sample, workload.ID
	return o
}

// workloadOf returns the object of the run for which one of Kubernetes' controllers has created another, or nil.
func (c *Cluster) workloadOf(created *unstructured.Unstructured) *Object {
	isOwner := func(o *Object) bool {
		switch kind, owners := created.GetKind(), created.GetOwnerReferences(); {
		case o.ref.Namespace != created.GetNamespace():
			return false
		case kind == "PersistentVolumeClaim":
			return o.ref.Resource == pods && o.Workload != nil && o.Last != nil && usesClaim(o.Last, created.GetName())
		case kind == "Endpoints":
			return o.ID.Kind == "Service" && o.ref.Name == created.GetName()
		case slices.Contains([]string{"Pod", "ReplicaSet", "ControllerRevision", "EndpointSlice"}, kind):
			return len(owners) > 0 && !o.ID.IsCustom() && o.ID.Kind == owners[0].Kind && o.ref.Name == owners[0].Name
		}
		return false
	}
	for _, o := range c.objects {
		if isOwner(o) {
			return cmp.Or(o.Workload, o)
		}
	}
	return nil
}

func usesClaim(pod *run.Object, name string) bool {
	volumes, _ := jsonobj.Get(pod.Object, "spec", "volumes").(jsonobj.List)
	return slices.ContainsFunc(volumes, func(volume jsonobj.Value) bool {
		return jsonobj.Get(volume.(jsonobj.Object), "persistentVolumeClaim", "claimName") == name
	})
}

// dependentID is without the hash of a Pod template, so that the Pods of two builds can be paired.
func dependentID(created *unstructured.Unstructured) run.ID {
	kind, name := created.GroupVersionKind(), created.GetName()
	if hash := created.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey]; hash != "" {
		name = strings.Replace(name, hash, "*", 1)
	}
	if kind.Kind == "EndpointSlice" {
		name = created.GetGenerateName() + "*"
	}
	name = ofOneRun.ReplaceAllString(name, "*")
	return run.ID{Group: kind.Group, Kind: kind.Kind, Namespace: created.GetNamespace(), Name: name}
}

// observeCollection takes an object that is gone after a turn.
func (c *Cluster) observeCollection(o *Object, last *unstructured.Unstructured) {
	if o.Workload == nil && !o.isDeleted && o.Last != nil {
		step := c.run.LastStep()
		step.Collected = append(step.Collected, run.Collection{Object: o.ID, Owners: last.GetOwnerReferences()})
	}
	o.isDeleted = true
	o.forget()
	o.isGone = true
}

// addDependents replaces those of a state. It has the Pods, the claims, and what else the manager has written to.
func (c *Cluster) addDependents(state run.State) {
	for id := range c.run.WorkloadOf {
		if state[id].IsDependent() {
			delete(state, id)
		}
	}
	dependents := c.Dependents(func(o *Object) bool {
		return o.ref.Resource == pods || o.ref.Resource == claims || len(o.written) > 0
	})
	// In a rollout that is held up, two Pods have one ID. The later one counts.
	slices.SortStableFunc(dependents, func(a, b *Object) int {
		return cmp.Or(len(a.resourceVersion)-len(b.resourceVersion), cmp.Compare(a.resourceVersion, b.resourceVersion))
	})
	for _, o := range dependents {
		state[o.ID] = o.compared()
	}
}
