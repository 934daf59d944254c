package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Resource sends requests for one version of a CRD. It uses controller-runtime's client, as a controller would.
type Resource struct {
	cluster *Cluster
	kind    crdschema.KindVersion
	client  client.Client
}

func (c *Cluster) Resource(k crdschema.KindVersion) (*Resource, error) {
	names := k.CRD.Spec.Names
	version := schema.GroupVersion{Group: k.CRD.Spec.Group, Version: k.Version.Name}
	r := &Resource{cluster: c, kind: k}

	// The mapper knows this Kind alone, so an object of any other is refused.
	scope := meta.RESTScopeRoot
	if r.kind.Namespaced() {
		scope = meta.RESTScopeNamespace
	}
	mapper := meta.NewDefaultRESTMapper(nil)
	kind := version.WithKind(names.Kind)
	mapper.AddSpecific(kind, version.WithResource(names.Plural), version.WithResource(names.Singular), scope)
	var err error
	options := client.Options{HTTPClient: c.http, Mapper: mapper, Scheme: runtime.NewScheme()}
	r.client, err = client.New(c.config, options)
	return r, err
}

func (r *Resource) newObject(name string, fields jsonobj.Object) *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(fields)}
	u.SetAPIVersion(r.kind.APIVersion())
	u.SetKind(r.kind.CRD.Spec.Names.Kind)
	u.SetName(name)
	if r.kind.Namespaced() {
		u.SetNamespace(Namespace)
	}
	return u
}

type ApplyOptions struct {
	Manager       string
	Force, DryRun bool
	// Status applies through the status subresource.
	Status bool
}

// Apply applies an object exactly as it is, and returns the server's answer.
func (r *Resource) Apply(
	ctx context.Context, object jsonobj.Object, how ApplyOptions,
) (*unstructured.Unstructured, error) {
	options := client.ApplyOptions{FieldManager: how.Manager}
	if how.Force {
		options.Force = new(true)
	}
	if how.DryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	// Copy the object, since the client overwrites it with the response.
	u := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
	body := client.ApplyConfigurationFromUnstructured(u)
	if how.Status {
		err := r.client.Status().Apply(ctx, body, &client.SubResourceApplyOptions{ApplyOptions: options})
		return u, r.cluster.recordFailure(err)
	}
	return u, r.cluster.recordFailure(r.client.Apply(ctx, body, &options))
}

// ApplyFields applies fields such as spec to the object of this name. It adds apiVersion, kind and metadata.
func (r *Resource) ApplyFields(ctx context.Context, name string, fields jsonobj.Object, how ApplyOptions) error {
	_, err := r.Apply(ctx, r.Named(name, fields), how)
	return err
}

// Named returns a copy of fields with apiVersion, kind, name and namespace added.
func (r *Resource) Named(name string, fields jsonobj.Object) jsonobj.Object {
	return r.newObject(name, fields).Object
}

func (r *Resource) Get(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	u := r.newObject(name, jsonobj.Object{})
	return u, r.cluster.recordFailure(r.client.Get(ctx, client.ObjectKeyFromObject(u), u))
}

// WaitUntilCreateIsFast waits until the CRD is two seconds old. Before that, the server delays each Create by two
// seconds.
func (r *Resource) WaitUntilCreateIsFast(ctx context.Context) {
	// The server counts from a timestamp in whole seconds.
	created := r.cluster.installed(r.kind.CRD.Name).created.Add(100 * time.Millisecond).Truncate(time.Second)
	SleepUntil(ctx, created.Add(2*time.Second))
}

// Create creates an object as a classic controller does, and returns what is stored.
func (r *Resource) Create(
	ctx context.Context, object jsonobj.Object, manager string,
) (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
	return u, r.cluster.recordFailure(r.client.Create(ctx, u, client.FieldOwner(manager)))
}

// HandOver moves the fields that creator owns through Create or Update to the Apply entry of applier.
func (r *Resource) HandOver(ctx context.Context, stored *unstructured.Unstructured, creator, applier string) error {
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(stored, sets.New(creator), applier)
	if err != nil {
		return err
	}
	if patch == nil {
		return errors.New("the creator owns nothing")
	}
	return r.cluster.recordFailure(r.client.Patch(ctx, stored, client.RawPatch(types.JSONPatchType, patch)))
}

// Delete removes an object and its finalizers. A failure is reported only through [Cluster.Failure].
func (r *Resource) Delete(ctx context.Context, name string) {
	u := r.newObject(name, jsonobj.Object{})
	err := r.client.Delete(ctx, u)
	if err == nil {
		err = r.client.Patch(ctx, u, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
	}
	_ = r.cluster.recordFailure(client.IgnoreNotFound(err))
}

// Reserve locks an object name, across all versions of the CRD. Checks take turns in this way on a Kind whose
// validation rules allow only one name.
func (r *Resource) Reserve(name string) (release func()) {
	entry, _ := r.cluster.names.LoadOrStore(r.kind.CRD.Name+"/"+name, &sync.Mutex{})
	lock := entry.(*sync.Mutex)
	lock.Lock()
	return lock.Unlock
}

// Borrow is like [Resource.Reserve], but giveBack also deletes the object, so that the name can be used again.
func (r *Resource) Borrow(ctx context.Context, name string) (giveBack func()) {
	release := r.Reserve(name)
	return func() {
		r.Delete(ctx, name)
		release()
	}
}
