package world

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Cluster tracks every object that a run creates. It learns of the manager's objects from the audit log,
// so they may be of any Kind, and it reads an object from the server only after a write to it.
type Cluster struct {
	// Samples are those that the server has accepted at some time in the run.
	Samples []*Sample

	server  *Server
	run     *run.Run
	objects map[resourceRef]*Object
	// state is what [Cluster.State] returned last.
	state run.State
	// events are those of the writes since the last drain.
	events []wire.Event
	// dials is as in [run.Step].
	dials map[run.Subject]report.Position
	// mutex guards objects, events and the maps of the run, since actors write to different objects at the same time.
	mutex sync.Mutex
}

// Object is one name on the server. It outlasts a deletion, as the name may be used again.
type Object struct {
	ID run.ID
	// Sample is the one for which the object was created, or empty.
	Sample   run.Subject
	IsSample bool
	// Workload is nil unless one of Kubernetes' controllers has created the object. It is the one that this was for.
	Workload *Object
	// Last is the latest revision that was seen. It is nil if the object is gone, or has changed in an unknown way.
	Last *run.Object

	// ref has the API version in which the object is read.
	ref resourceRef
	// isChild marks an object that the manager created.
	isChild bool
	// resourceVersion and isDeleted outlast Last. They tell a request that changes something from a repeat.
	resourceVersion string
	isDeleted       bool
	// heldAt is the resourceVersion that a deletion has given it, if finalizers hold it back.
	heldAt string
	// isDirty says that the object has been written to since the last [Cluster.State].
	isDirty bool
	// mustReread says that the server may now give another object than Last, though nobody has written to it.
	mustReread bool
	// isGone saves the read of an object whose Last is nil.
	isGone bool
	// written has the leaves that the manager has changed, of those that are otherwise up to Kubernetes.
	written []run.Path
	// view is what [Object.compared] has made of Last, or nil.
	view *run.Object
}

// compared returns the revision that goes into a state.
func (o *Object) compared() *run.Object {
	switch {
	case o.view != nil:
	case o.Workload != nil:
		o.view = o.Last.AsDependent(o.ID, o.written)
	default:
		o.view = o.Last.WithoutDerived(o.ID, o.written)
	}
	return o.view
}

// Sample is a sample with its object on the server.
type Sample struct {
	// Given is the sample as the project has it.
	Given  run.Sample
	Object *Object
	// applied is what its user has applied last.
	applied     jsonobj.Object
	appliedJSON string
	// ref has the sample's own API version, in which its user writes.
	ref resourceRef
}

// Applied is what the sample's user has applied last.
func (s *Sample) Applied() jsonobj.Object { return s.applied }

func (s *Sample) setApplied(content jsonobj.Object) {
	s.applied, s.appliedJSON = content, string(jsonobj.Encode(content))
}

// Withdraw says that the sample's user no longer wants it, whether or not it is gone.
func (s *Sample) Withdraw() { s.appliedJSON = "" }

// IsChild reports whether the manager has created the object.
func (o *Object) IsChild() bool { return o.isChild }

// LiveSamples lists the samples that exist, and that their users have not deleted.
func (c *Cluster) LiveSamples() []*Sample {
	return slices.DeleteFunc(slices.Clone(c.Samples), func(s *Sample) bool {
		return s.Object.Last == nil || s.appliedJSON == ""
	})
}

// rereadCustomResources has the next [Cluster.State] read them again, since another CRD may prune or default a field.
func (c *Cluster) rereadCustomResources() {
	for _, o := range c.objects {
		if c.server.crds[o.ref.Resource.GroupResource()] != nil && o.Last != nil {
			o.isDirty, o.mustReread = true, true
		}
	}
}

func newCluster(server *Server, r *run.Run) *Cluster {
	c := &Cluster{server: server, run: r, objects: map[resourceRef]*Object{}, state: run.State{}}
	c.dials = map[run.Subject]report.Position{}
	return c
}

// Objects lists, in order, those that exist and for which keep is true. It leaves out the [Cluster.Dependents].
func (c *Cluster) Objects(keep func(*Object) bool) []*Object {
	return c.sorted(func(o *Object) bool { return o.Last != nil && o.Workload == nil && keep(o) })
}

// Children lists the objects that the manager has created for the samples.
func (c *Cluster) Children() []*Object {
	return c.Objects(func(o *Object) bool { return o.isChild && o.Sample != "" })
}

func (c *Cluster) sorted(keep func(*Object) bool) []*Object {
	list := slices.DeleteFunc(slices.Collect(maps.Values(c.objects)), func(o *Object) bool { return !keep(o) })
	slices.SortFunc(list, func(a, b *Object) int { return a.ID.Compare(b.ID) })
	return list
}

// State returns the objects as they are now.
func (c *Cluster) State(ctx context.Context) (run.State, error) {
	dirty := c.sorted(func(o *Object) bool { return o.isDirty })
	if err := inParallel(dirty, func(_ int, o *Object) error { return c.refresh(ctx, o) }); err != nil {
		return nil, err
	}
	next := maps.Clone(c.state)
	// Two objects can share a pattern as their ID, so all deletions come before the additions.
	for _, o := range dirty {
		delete(next, o.ID)
	}
	for _, o := range dirty {
		if o.Last != nil && o.Workload == nil {
			next[o.ID] = o.compared()
		}
		o.isDirty = false
	}
	c.addDependents(next)
	c.state = next
	return next, nil
}

// refresh reads an object, unless the response to an actor's request has given all of it.
// A response in the audit log never has, since the log leaves managedFields out.
func (c *Cluster) refresh(ctx context.Context, o *Object) error {
	mustReread := o.mustReread
	o.mustReread = false
	if o.isGone || (o.Workload != nil && o.Last != nil && o.Last.GetDeletionTimestamp() == nil) {
		return nil
	}
	if !mustReread && o.Last != nil && o.Last.GetAPIVersion() == o.ref.Resource.GroupVersion().String() &&
		jsonobj.Has(o.Last.Object, "metadata", "managedFields") && o.Last.GetDeletionTimestamp() == nil {
		return nil
	}
	stored, err := c.server.clientFor(o.ref).Get(ctx, o.ref.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err):
		o.Last = nil
	case err != nil:
		return fmt.Errorf("reading the %s: %w", o.ID, err)
	default:
		c.remember(o, stored)
	}
	return nil
}

// track starts to follow an object that has just been created.
func (c *Cluster) track(at resourceRef, created *unstructured.Unstructured, sample run.Subject) *Object {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	at = c.server.inReadVersion(at)
	o := c.objects[at]
	if o == nil {
		o = &Object{ref: at, ID: c.newID(created), Sample: sample}
		c.objects[at] = o
		c.run.SampleOf[o.ID] = sample
	}
	o.Workload, o.written = nil, nil
	return o
}

// ofOneRun matches a UID in a name, a Unix time, or any number that is as long.
var ofOneRun = regexp.MustCompile(run.AnyUID.String() + `|\d{8,}`)

// newID replaces a name that differs from run to run by a numbered pattern: job-*, job-*#2 and so on.
func (c *Cluster) newID(created *unstructured.Unstructured) run.ID {
	kind := created.GroupVersionKind()
	id := run.ID{Group: kind.Group, Kind: kind.Kind, Namespace: created.GetNamespace(), Name: created.GetName()}
	pattern := id.Name
	if created.GetGenerateName() != "" {
		pattern = created.GetGenerateName() + "*"
	}
	pattern = ofOneRun.ReplaceAllString(pattern, "*")
	if pattern == id.Name {
		return id
	}
	isTaken := map[run.ID]bool{}
	for _, o := range c.objects {
		isTaken[o.ID] = isTaken[o.ID] || o.Last != nil
	}
	id.Name = pattern
	for number := 2; isTaken[id]; number++ {
		id.Name = fmt.Sprintf("%s#%d", pattern, number)
	}
	return id
}

// remember keeps a new revision of an object.
func (c *Cluster) remember(o *Object, revision *unstructured.Unstructured) {
	o.Last, o.view, o.isGone = run.NewObject(revision.Object), nil, false
	o.resourceVersion = revision.GetResourceVersion()
	o.isDeleted = revision.GetDeletionTimestamp() != nil
	o.isDirty = true
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.run.UIDs[string(revision.GetUID())] = o.ID
	if address, _ := jsonobj.Get(revision.Object, "spec", "clusterIP").(string); o.ID.Kind == "Service" {
		c.run.Addresses[address] = o.ID
	}
	if o.ID.IsSecret() {
		c.server.noteSecret(revision.Object)
	}
}

// forget is for an object that has changed in an unknown way, or is gone. The next [Cluster.State] finds out which.
func (o *Object) forget() {
	o.Last, o.isGone = nil, false
	o.isDirty = true
}
