package world

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// This file has the writes that actors can make, each under the name of a field manager.
// The server or a webhook may well refuse one. That is no error: the write is then reported as not accepted.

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
	c.run.Samples[s.Subject()] = o.ID
	c.Samples = append(c.Samples, &Sample{Given: s, Applied: content, Object: o, ref: at})
	return nil
}

// CreateOthers creates the objects that do not exist yet, and returns those that the server refused.
func (c *Cluster) CreateOthers(
	ctx context.Context, fieldManager string, objects []*unstructured.Unstructured,
) (refused []*unstructured.Unstructured, err error) {
	for _, object := range objects {
		if object.GetKind() == "Namespace" {
			err = c.server.ensureNamespace(ctx, object.GetName())
		} else {
			_, _, err = c.create(ctx, fieldManager, object, "")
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
	c.remember(o, created)
	return o, at, nil
}

// MergePatch patches a sample in its own API version.
func (c *Cluster) MergePatch(ctx context.Context, fieldManager string, s *Sample, patch []byte) (bool, error) {
	options := metav1.PatchOptions{FieldManager: fieldManager}
	revision, err := c.server.clientFor(s.ref).Patch(ctx, s.ref.Name, types.MergePatchType, patch, options)
	return c.accepted(s.Object, revision, err)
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
	c.remember(o, revision)
	return true, nil
}

func (c *Cluster) Delete(ctx context.Context, o *Object, policy metav1.DeletionPropagation) (bool, error) {
	if err := c.server.clientFor(o.ref).Delete(ctx, o.ref.Name, atOnce(policy)); err != nil {
		return false, unlessRefusal(err)
	}
	o.forget()
	return true, nil
}

// atOnce gives no grace period, since there is no kubelet that would remove a Pod at its end.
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
