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

// Resource is one version of a CRD on the server, reached with controller-runtime's
// client, as a controller would.
type Resource struct {
	cluster *Cluster
	of      crdschema.KindVersion
	client  client.Client
}

// Resource returns the client for one version of a CRD.
func (c *Cluster) Resource(k crdschema.KindVersion) (*Resource, error) {
	names := k.CRD.Spec.Names
	version := schema.GroupVersion{Group: k.CRD.Spec.Group, Version: k.Version.Name}
	r := &Resource{cluster: c, of: k}

	// The mapper knows this Kind alone, so an object of any other is refused.
	scope := meta.RESTScopeRoot
	if r.of.Namespaced() {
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
	u.SetAPIVersion(r.of.APIVersion())
	u.SetKind(r.of.CRD.Spec.Names.Kind)
	u.SetName(name)
	if r.of.Namespaced() {
		u.SetNamespace(Namespace)
	}
	return u
}

// How says how to apply.
type How struct {
	Manager       string
	Force, DryRun bool
	// Status applies through the status subresource.
	Status bool
}

// Apply applies an object exactly as it is, and returns the server's answer.
func (r *Resource) Apply(ctx context.Context, object jsonobj.Object, how How) (*unstructured.Unstructured, error) {
	options := client.ApplyOptions{FieldManager: how.Manager}
	if how.Force {
		options.Force = new(true)
	}
	if how.DryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	// The client puts the answer into what it sends.
	u := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
	body := client.ApplyConfigurationFromUnstructured(u)
	if how.Status {
		err := r.client.Status().Apply(ctx, body, &client.SubResourceApplyOptions{ApplyOptions: options})
		return u, r.cluster.watch(err)
	}
	return u, r.cluster.watch(r.client.Apply(ctx, body, &options))
}

// ApplyFields applies fields that no builder has made, under the right apiVersion and kind.
func (r *Resource) ApplyFields(ctx context.Context, name string, fields jsonobj.Object, how How) error {
	_, err := r.Apply(ctx, r.Named(name, fields), how)
	return err
}

// Named makes a whole object of fields.
func (r *Resource) Named(name string, fields jsonobj.Object) jsonobj.Object {
	return r.newObject(name, fields).Object
}

// Get reads an object.
func (r *Resource) Get(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	u := r.newObject(name, jsonobj.Object{})
	return u, r.cluster.watch(r.client.Get(ctx, client.ObjectKeyFromObject(u), u))
}

// AwaitPromptCreate waits out a CRD's first two seconds, in which the server would
// hold every Create back for two more.
func (r *Resource) AwaitPromptCreate(ctx context.Context) {
	// The server counts from a timestamp in whole seconds.
	created := r.cluster.installed(r.of.CRD.Name).created.Add(100 * time.Millisecond).Truncate(time.Second)
	SleepUntil(ctx, created.Add(2*time.Second))
}

// Create creates an object as a classic controller does, and returns what is stored.
func (r *Resource) Create(
	ctx context.Context, object jsonobj.Object, manager string,
) (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
	return u, r.cluster.watch(r.client.Create(ctx, u, client.FieldOwner(manager)))
}

// HandOver gives what one manager has created or updated to another's apply.
func (r *Resource) HandOver(ctx context.Context, stored *unstructured.Unstructured, creator, heir string) error {
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(stored, sets.New(creator), heir)
	if err != nil {
		return err
	}
	if patch == nil {
		return errors.New("the creator owns nothing")
	}
	return r.cluster.watch(r.client.Patch(ctx, stored, client.RawPatch(types.JSONPatchType, patch)))
}

// Delete is for tidying up, finalizers included. Should it fail, [Cluster.Failure] says so.
func (r *Resource) Delete(ctx context.Context, name string) {
	u := r.newObject(name, jsonobj.Object{})
	err := r.client.Delete(ctx, u)
	if err == nil {
		err = r.client.Patch(ctx, u, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
	}
	_ = r.cluster.watch(client.IgnoreNotFound(err))
}

// Reserve waits until nobody else uses an object's name, in any version of the CRD.
// It matters for Kinds whose rules allow only one name.
func (r *Resource) Reserve(name string) (release func()) {
	lock := r.cluster.lockFor(r.of.CRD.Name + "/" + name)
	lock.Lock()
	return lock.Unlock
}

// Borrow is [Resource.Reserve] for a name that is needed again: giving it back deletes the object.
func (r *Resource) Borrow(ctx context.Context, name string) (giveBack func()) {
	release := r.Reserve(name)
	return func() {
		r.Delete(ctx, name)
		release()
	}
}

func (c *Cluster) lockFor(key string) *sync.Mutex {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.names[key] == nil {
		c.names[key] = &sync.Mutex{}
	}
	return c.names[key]
}
