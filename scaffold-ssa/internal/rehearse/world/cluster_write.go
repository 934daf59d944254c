package world

import (
	"context"
	"errors"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// This file has the writes that actors can make, each under the name of a field manager.
// The server or a webhook may well refuse one, which each function has its way to report.

// IsRefusal reports whether an error is the server's answer to a request, and not a failure to reach the server.
// A webhook that fails or cannot be called leads to a refusal.
func IsRefusal(err error) bool {
	_, ok := errors.AsType[*apierrors.StatusError](err)
	return ok
}

// CreateSample creates the object of a sample with the given content. It returns a refusal as an error.
func (c *Cluster) CreateSample(ctx context.Context, fieldManager string, s run.Sample, content jsonobj.Object) error {
	o, at, err := c.create(ctx, fieldManager, &unstructured.Unstructured{Object: content}, s.Subject())
	if err != nil {
		return err
	}
	o.IsSample = true
	delete(c.dials, s.Subject())
	c.run.Samples[s.Subject()] = o.ID
	i := slices.IndexFunc(c.Samples, func(known *Sample) bool { return known.Object == o })
	if i < 0 {
		i = len(c.Samples)
		c.Samples = append(c.Samples, &Sample{Given: s, Object: o, ref: at})
	}
	c.Samples[i].setApplied(content)
	return nil
}

// Create creates an object that counts as one of a sample's, if that is not empty. It returns a refusal as an error.
// A status is written too, which the server would drop from a creation.
func (c *Cluster) Create(
	ctx context.Context, fieldManager string, content *unstructured.Unstructured, sample run.Subject,
) (*Object, error) {
	known := len(c.objects)
	o, at, err := c.create(ctx, fieldManager, content, sample)
	if err != nil {
		return nil, err
	}
	o.isChild = false
	if len(c.objects) > known { // otherwise it only borrows the name of a child
		c.run.Inputs[o.ID] = true
	}
	if status, _ := content.Object["status"].(jsonobj.Object); len(status) > 0 {
		patch, options := jsonobj.Encode(jsonobj.Object{"status": status}),
			metav1.PatchOptions{FieldManager: fieldManager}
		revision, err := c.server.clientFor(at).Patch(ctx, at.Name, types.MergePatchType, patch, options, "status")
		if err == nil {
			c.rememberWrite(o, revision)
		}
		return o, client.IgnoreNotFound(err) // a Kind without that subresource has kept its status already
	}
	return o, nil
}

// CreateOthers creates the objects that do not exist yet, and returns those that the server refused.
func (c *Cluster) CreateOthers(
	ctx context.Context, fieldManager string, objects []*unstructured.Unstructured,
) (refused []*unstructured.Unstructured, err error) {
	for _, object := range objects {
		if object.GetKind() == "Namespace" {
			err = c.server.ensureNamespace(ctx, object.GetName())
		} else {
			_, err = c.Create(ctx, fieldManager, object, "")
		}
		switch {
		case apierrors.IsAlreadyExists(err):
		case IsRefusal(err) || meta.IsNoMatchError(err):
			refused = append(refused, object)
		case err != nil:
			return nil, err
		}
	}
	return refused, nil
}

// DoWithout notes refused objects for [Server.Missing].
func (c *Cluster) DoWithout(objects []*unstructured.Unstructured) {
	for _, object := range objects {
		c.server.missing[object.GetKind()+" "+object.GetName()] = true
	}
}

func (c *Cluster) create(
	ctx context.Context, fieldManager string, content *unstructured.Unstructured, sample run.Subject,
) (*Object, resourceRef, error) {
	content = content.DeepCopy()
	// An object that was saved from a cluster has these, and the server refuses to create it so.
	content.SetResourceVersion("")
	content.SetManagedFields(nil)
	content.SetNamespace(c.server.namespaceFor(content))
	at, err := c.server.locate(content, "")
	if err == nil && at.Namespace != "" {
		err = c.server.ensureNamespace(ctx, at.Namespace)
	}
	if err != nil {
		return nil, at, err
	}
	content.SetNamespace(at.Namespace)
	created, err := c.server.clientFor(at).Create(ctx, content, metav1.CreateOptions{FieldManager: fieldManager})
	if err != nil {
		return nil, at, err
	}
	o := c.track(at, created, sample)
	c.rememberWrite(o, created)
	return o, at, nil
}

// Apply patches a sample, in its own API version, from what was applied last to the given content.
// It returns a refusal as an error.
func (c *Cluster) Apply(
	ctx context.Context, fieldManager string, s *Sample, content jsonobj.Object, dryRun ...string,
) error {
	patch, err := jsonpatch.CreateMergePatch([]byte(s.appliedJSON), jsonobj.Encode(content))
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: fieldManager, DryRun: dryRun}
	revision, err := c.server.clientFor(s.ref).Patch(ctx, s.ref.Name, types.MergePatchType, patch, options)
	if err == nil && len(dryRun) == 0 {
		c.rememberWrite(s.Object, revision)
		s.setApplied(content)
	}
	return err
}

// JSONPatch patches an object, or one of its subresources.
func (c *Cluster) JSONPatch(
	ctx context.Context, fieldManager string, o *Object, patch []byte, subresources ...string,
) (isAccepted bool, err error) {
	at, options := c.server.clientFor(o.ref), metav1.PatchOptions{FieldManager: fieldManager}
	revision, err := at.Patch(ctx, o.ref.Name, types.JSONPatchType, patch, options, subresources...)
	return c.accepted(o, revision, err)
}

// Update edits a copy of an object and sends all of it, as a controller's Update does. It sends nothing
// if the edit changes nothing, or if a subresource is named and the edit leaves the status as it is.
// It does not report a refusal: o.Last shows what the server has stored.
func (c *Cluster) Update(
	ctx context.Context, fieldManager string, o *Object, edit func(*unstructured.Unstructured), subresources ...string,
) error {
	if o.Last == nil {
		return nil
	}
	content := o.Last.DeepCopy()
	edit(content)
	isSent := func(p run.Path) bool { return len(subresources) == 0 || p.Within(run.Status) }
	if !slices.ContainsFunc(run.Changed(o.Last, run.NewObject(content.Object)), isSent) {
		return nil
	}
	options := metav1.UpdateOptions{FieldManager: fieldManager}
	revision, err := c.server.clientFor(o.ref).Update(ctx, content, options, subresources...)
	_, err = c.accepted(o, revision, err)
	return err
}

func (c *Cluster) accepted(o *Object, revision *unstructured.Unstructured, err error) (bool, error) {
	if err != nil {
		return false, unlessRefusal(err)
	}
	c.rememberWrite(o, revision)
	return true, nil
}

// Delete returns a refusal as an error.
func (c *Cluster) Delete(ctx context.Context, o *Object, policy metav1.DeletionPropagation) error {
	at := c.server.clientFor(o.ref)
	if err := at.Delete(ctx, o.ref.Name, atOnce(policy)); err != nil {
		return err
	}
	mayBeHeld := policy != metav1.DeletePropagationBackground || (o.Last != nil && len(o.Last.GetFinalizers()) > 0)
	c.rememberDeletion(o)
	if !mayBeHeld {
		return nil
	}
	held, err := at.Get(ctx, o.ref.Name, metav1.GetOptions{}) // the client drops the answer to a deletion
	if err == nil {
		o.heldAt = held.GetResourceVersion()
	}
	return client.IgnoreNotFound(err)
}

// ControllerManager is the field manager of Kubernetes' own controllers.
const ControllerManager = "kube-controller-manager"

// atOnce gives no grace period, so that a Pod is gone without a turn of the kubelet.
func atOnce(policy metav1.DeletionPropagation) metav1.DeleteOptions {
	return metav1.DeleteOptions{PropagationPolicy: &policy, GracePeriodSeconds: new(int64(0))}
}

func unlessRefusal(err error) error {
	if IsRefusal(err) {
		return nil
	}
	return err
}

// Schema returns the schema of an object, and the subresource through which its status is written, if there is one.
// Both are nil for a Kind that is not the project's.
func (c *Cluster) Schema(o *Object) (root *crdschema.Schema, status []string) {
	crd := c.server.crds[o.ref.Resource.GroupResource()]
	if crd == nil {
		return nil, nil
	}
	version := crdschema.VersionOf(crd, o.ref.Resource.Version)
	if version == nil || version.Schema == nil {
		return nil, nil
	}
	if crdschema.HasStatus(version) {
		status = []string{"status"}
	}
	return version.Schema.OpenAPIV3Schema, status
}
