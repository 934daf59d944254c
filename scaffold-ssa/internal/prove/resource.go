package prove

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// The field managers of the proof.
const (
	first   = "first"
	second  = "second"
	creator = "creator"
)

// resource is one Kind on the server, reached with controller-runtime's client.
type resource struct {
	cluster *Cluster
	kind    *project.Kind
	client  client.Client
}

func (c *Cluster) resource(k *project.Kind) (*resource, error) {
	// The mapper knows this Kind alone, so an object of any other is refused.
	mapper, scope := meta.NewDefaultRESTMapper(nil), meta.RESTScopeRoot
	if k.Namespaced() {
		scope = meta.RESTScopeNamespace
	}
	version := schema.GroupVersion{Group: k.Package.Group, Version: k.Package.Version}
	mapper.AddSpecific(version.WithKind(k.Name), version.WithResource(k.CRD.Spec.Names.Plural), version.WithResource(k.CRD.Spec.Names.Singular), scope)
	made, err := client.New(c.config, client.Options{HTTPClient: c.http, Mapper: mapper, Scheme: runtime.NewScheme()})
	return &resource{cluster: c, kind: k, client: made}, err
}

// raw is an object with these fields that no builder has made.
func (r *resource) raw(name string, fields object) object {
	u := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(fields)}
	u.SetAPIVersion(r.kind.APIVersion())
	u.SetKind(r.kind.Name)
	u.SetName(name)
	if r.kind.Namespaced() {
		u.SetNamespace(namespace)
	}
	return u.Object
}

// applying says how to apply.
type applying struct {
	manager               string
	force, dryRun, status bool
}

// apply returns the object as the server answers it.
func (r *resource) apply(ctx context.Context, o object, how applying) (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(o)}
	options := client.ApplyOptions{FieldManager: how.manager}
	if how.force {
		options.Force = new(true)
	}
	if how.dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	if how.status {
		return u, r.client.Status().Apply(ctx, client.ApplyConfigurationFromUnstructured(u), &client.SubResourceApplyOptions{ApplyOptions: options})
	}
	return u, r.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), &options)
}

func (r *resource) named(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: r.raw(name, object{})}
}

func (r *resource) get(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	u := r.named(name)
	return u, r.client.Get(ctx, client.ObjectKeyFromObject(u), u)
}

// use lends a name for one object, which done deletes if the name is needed again.
func (r *resource) use(ctx context.Context, name string, again bool) (done func()) {
	release := r.cluster.hold(r.kind.CRD, name)
	return func() {
		if again {
			r.delete(ctx, name)
		}
		release()
	}
}

// delete is for tidying up. Should it fail, the name's next user notices.
func (r *resource) delete(ctx context.Context, name string) {
	if err := r.client.Delete(ctx, r.named(name)); err == nil {
		_ = r.client.Patch(ctx, r.named(name), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
	}
}

// entryOf is a manager's Apply entry in managedFields, or an empty one.
func entryOf(u *unstructured.Unstructured, manager, subresource string) metav1.ManagedFieldsEntry {
	for _, entry := range u.GetManagedFields() {
		if entry.Manager == manager && entry.Subresource == subresource && entry.Operation == metav1.ManagedFieldsOperationApply {
			return entry
		}
	}
	return metav1.ManagedFieldsEntry{}
}

// claims returns the fields of a manager's entry as a JSON object, or nil.
func claims(u *unstructured.Unstructured, manager, subresource string) object {
	fields, _ := decode(encode(entryOf(u, manager, subresource).FieldsV1))
	return fields
}

// owns reports whether a manager has applied the field at a path that leads through objects alone.
func owns(u *unstructured.Unstructured, manager string, path []string) bool {
	keys := make([]string, len(path))
	for i, name := range path {
		keys[i] = "f:" + name
	}
	_, found := fieldOf(claims(u, manager, ""), keys...)
	return found
}

// refused reports whether err is the server's answer, and not a failure to reach it.
func refused(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsTimeout(err) && !apierrors.IsServerTimeout(err) && !apierrors.IsTooManyRequests(err)
}

// doing adds to an error what was being done.
func doing(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}
