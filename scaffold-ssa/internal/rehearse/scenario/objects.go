package scenario

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/audit"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// objects follows all that a run makes. The audit log names them, so they may be of any Kind.
type objects struct {
	server  *Server
	result  *recording.Recording
	byRef   map[audit.Ref]*object
	current state.State
	// mutex is for saw, which goroutines may call for different objects.
	mutex sync.Mutex
}

// object is one name on the server, whatever becomes of it.
type object struct {
	// ref is in the version in which it is read.
	ref   audit.Ref
	id    state.ID
	owner recording.Subject
	// isChild marks one that the manager has made.
	isSample, isChild bool
	// last is the latest revision that was seen, or nil.
	last *state.Object
	// version and isDeleted outlast that, to tell a request that changes something from one that repeats itself.
	version   string
	isDeleted bool
	// isStale says that the snapshot lacks a write to it.
	isStale bool
}

// forget is for an object that has changed in an unknown way, or has gone. The next snapshot finds out.
func (o *object) forget() {
	o.last = nil
	o.isStale = true
}

func newObjects(server *Server, result *recording.Recording) *objects {
	return &objects{server: server, result: result, byRef: map[audit.Ref]*object{}, current: state.State{}}
}

// sorted lists those that a test holds for.
func (all *objects) sorted(keep func(*object) bool) []*object {
	list := slices.DeleteFunc(slices.Collect(maps.Values(all.byRef)), func(o *object) bool { return !keep(o) })
	slices.SortFunc(list, func(a, b *object) int { return a.id.Compare(b.id) })
	return list
}

// ofSamples lists the samples that are there, and their children.
func (all *objects) ofSamples() []*object {
	return all.sorted(func(o *object) bool { return o.owner != "" && o.last != nil })
}

// children lists those of the samples that are there.
func (all *objects) children() []*object {
	return all.sorted(func(o *object) bool { return o.isChild && o.owner != "" && o.last != nil })
}

// madeByClock matches a time, or a number as long as one.
var madeByClock = regexp.MustCompile(`\d{8,}`)

// add starts to follow an object that has just been made.
func (all *objects) add(ref audit.Ref, made *unstructured.Unstructured, owner recording.Subject) *object {
	ref = all.server.inReadVersion(ref)
	o := all.byRef[ref]
	if o == nil {
		o = &object{ref: ref, id: all.freeID(made), owner: owner}
		all.byRef[ref] = o
		all.result.Owners[o.id] = owner
	}
	return o
}

// freeID numbers the objects whose names differ from run to run.
func (all *objects) freeID(made *unstructured.Unstructured) state.ID {
	kind := made.GroupVersionKind()
	id := state.ID{Group: kind.Group, Kind: kind.Kind, Namespace: made.GetNamespace(), Name: made.GetName()}
	pattern := id.Name
	if made.GetGenerateName() != "" {
		pattern = made.GetGenerateName() + "*"
	}
	pattern = madeByClock.ReplaceAllString(pattern, "*")
	if pattern == id.Name {
		return id
	}
	isTaken := map[state.ID]bool{}
	for _, o := range all.byRef {
		isTaken[o.id] = isTaken[o.id] || o.last != nil
	}
	id.Name = pattern
	for number := 2; isTaken[id]; number++ {
		id.Name = fmt.Sprintf("%s#%d", pattern, number)
	}
	return id
}

// saw takes a revision of an object.
func (all *objects) saw(o *object, revision *unstructured.Unstructured) {
	o.last = state.NewObject(revision.Object)
	o.version = revision.GetResourceVersion()
	o.isDeleted = revision.GetDeletionTimestamp() != nil
	o.isStale = true
	all.mutex.Lock()
	defer all.mutex.Unlock()
	all.result.UIDs[string(revision.GetUID())] = o.id
	if o.id.IsSecret() {
		all.server.noteSecret(revision.Object)
	}
}

// absorb takes a request of the manager, which it has sent while it reconciled a key.
func (all *objects) absorb(entry audit.Entry, key wire.Key) recording.Request {
	request := recording.Request{
		Sample:      all.subjectOf(key),
		Verb:        entry.Verb,
		Resource:    entry.Resource.GroupResource(),
		Subresource: entry.Subresource,
		Manager:     entry.Manager,
		IsApply:     entry.IsApply,
		IsHandOver:  entry.IsHandOver,
		Code:        entry.Code,
		Message:     entry.Message,
		Forbidden:   entry.Forbidden,
	}
	response := &unstructured.Unstructured{Object: entry.Response}
	o := all.byRef[all.server.inReadVersion(entry.Ref)]
	if entry.Code == http.StatusCreated && entry.Response != nil && entry.Subresource == "" && o == nil {
		o = all.add(entry.Ref, response, all.ownerOf(response, request.Sample))
		o.isChild = true
	}
	if o == nil {
		all.absorbOthers(entry, &request)
		return request
	}

	request.Object = o.id
	if request.Sample == "" || o.isSample {
		request.Sample = o.owner
	}
	before := o.last
	switch {
	case !entry.Succeeded():
	case entry.Verb == "delete":
		request.HasEffect = !o.isDeleted
		o.isDeleted = true
		o.forget()
	case response.GetKind() != o.id.Kind: // such as a Scale
		request.HasEffect = response.GetResourceVersion() != o.version
		o.version = response.GetResourceVersion()
		o.forget()
	case response.GetResourceVersion() != o.version:
		all.saw(o, response)
		request.HasEffect = true
		request.Changed = state.Changed(before, o.last)
	case response.GetDeletionTimestamp() != nil:
		o.isStale = true // the release of the last finalizer gives no new revision
	}
	return request
}

// absorbOthers takes a request that names no object of the run.
func (all *objects) absorbOthers(entry audit.Entry, request *recording.Request) {
	request.Object = state.ID{Group: entry.Resource.Group, Namespace: entry.Namespace, Name: entry.Name}
	request.Object.Kind = entry.Resource.Resource
	if kind, err := all.server.mapper.KindFor(entry.Resource); err == nil {
		request.Object.Kind = kind.Kind
	}
	switch {
	case !entry.Succeeded():
	case entry.Verb == "deletecollection":
		for _, o := range all.byRef {
			if o.ref.Resource.GroupResource() == request.Resource {
				o.forget()
			}
		}
	default:
		all.result.Foreign[request.Object] = request.Sample
	}
}

// ownerOf follows an owner reference if there is one.
func (all *objects) ownerOf(made *unstructured.Unstructured, reconciled recording.Subject) recording.Subject {
	for _, reference := range made.GetOwnerReferences() {
		if owner := all.result.Owners[all.result.UIDs[string(reference.UID)]]; owner != "" {
			return owner
		}
	}
	return reconciled
}

// subjectOf finds the sample that a key stands for. A key names no Kind, but its controller's name mostly does.
func (all *objects) subjectOf(key wire.Key) recording.Subject {
	var subject recording.Subject
	best := 0
	for _, o := range all.byRef {
		if o.ref.Name != key.Name || o.ref.Namespace != key.Namespace || o.owner == "" {
			continue
		}
		score := 1
		if o.isSample {
			score++
		}
		if strings.Contains(strings.ToLower(key.Controller), strings.ToLower(o.id.Kind)) {
			score += 2 * len(o.id.Kind)
		}
		if score > best || (score == best && o.owner < subject) {
			subject, best = o.owner, score
		}
	}
	return subject
}

// snapshot takes what has been written to since the last one.
func (all *objects) snapshot(ctx context.Context) (state.State, error) {
	stale := all.sorted(func(o *object) bool { return o.isStale })
	if err := sideBySide(stale, func(_ int, o *object) error { return all.refresh(ctx, o) }); err != nil {
		return nil, err
	}
	next := maps.Clone(all.current)
	for _, o := range stale {
		delete(next, o.id)
	}
	for _, o := range stale {
		if o.last != nil {
			next[o.id] = o.last
		}
		o.isStale = false
	}
	all.current = next
	return next, nil
}

// refresh reads an object, unless the answer to a request of our own has all of it. The audit log has no managedFields.
func (all *objects) refresh(ctx context.Context, o *object) error {
	if o.last != nil && o.last.GetAPIVersion() == o.ref.Resource.GroupVersion().String() &&
		jsonobj.Has(o.last.Object, "metadata", "managedFields") && o.last.GetDeletionTimestamp() == nil {
		return nil
	}
	stored, err := all.server.at(o.ref).Get(ctx, o.ref.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err):
		o.last = nil
	case err != nil:
		return fmt.Errorf("reading the %s: %w", o.id, err)
	default:
		all.saw(o, stored)
	}
	return nil
}
