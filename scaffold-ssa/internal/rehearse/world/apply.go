package world

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	kuberetry "k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// This file puts one manifest on the server, or takes it off.

const installerName = "installer"

// apply does what kubectl apply does: it patches an object from its last manifest to this one, or creates it.
func (s *Server) apply(ctx context.Context, ref resourceRef, manifest *unstructured.Unstructured) error {
	manifest = manifest.DeepCopy()
	manifest.SetNamespace(ref.Namespace)
	unstructured.RemoveNestedField(manifest.Object, "metadata", "creationTimestamp")
	text := string(jsonobj.Encode(manifest.Object))
	if text == s.installed[ref] {
		return nil
	}
	at := s.clientFor(ref)
	err := kuberetry.RetryOnConflict(kuberetry.DefaultRetry, func() error {
		stored, err := at.Get(ctx, ref.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			_, err = at.Create(ctx, manifest, metav1.CreateOptions{FieldManager: installerName})
			return err
		}
		if err != nil {
			return err
		}
		patchType, patch, err := threeWayPatch([]byte(cmp.Or(s.installed[ref], "{}")), []byte(text), stored)
		if err == nil {
			_, err = at.Patch(ctx, ref.Name, patchType, patch, metav1.PatchOptions{FieldManager: installerName})
		}
		return err
	})
	if err == nil && isCRD(ref) {
		err = retry(ctx, func() error { return s.checkServed(ctx, manifest) })
	}
	if err == nil && isCRD(ref) && s.installed[ref] == "" {
		err = retry(ctx, func() error { return s.backdate(ctx, ref) })
	}
	if err == nil {
		s.installed[ref] = text
	}
	return err
}

func threeWayPatch(last, next []byte, stored *unstructured.Unstructured) (types.PatchType, []byte, error) {
	current := jsonobj.Encode(stored.Object)
	typed, err := scheme.Scheme.New(stored.GroupVersionKind())
	if err != nil { // only built-in Kinds have strategies
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(last, next, current)
		return types.MergePatchType, patch, err
	}
	strategies, _ := strategicpatch.NewPatchMetaFromStruct(typed) // it is a struct
	patch, err := strategicpatch.CreateThreeWayMergePatch(last, next, current, strategies, true)
	return types.StrategicMergePatchType, patch, err
}

// replace deletes an object, and creates it from its manifest.
func (s *Server) replace(ctx context.Context, ref resourceRef, manifest *unstructured.Unstructured) error {
	if err := s.uninstall(ctx, func(other resourceRef) bool { return other == ref }); err != nil {
		return err
	}
	return s.apply(ctx, ref, manifest)
}

// checkServed fails until clients can find and list each version of a CRD.
func (s *Server) checkServed(ctx context.Context, manifest *unstructured.Unstructured) error {
	var crd crdschema.CRD
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, &crd) // it was made from one
	kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
	for _, served := range crdschema.Served(&crd) {
		mapping, err := s.mapper.RESTMapping(kind, served.Version.Name)
		if err != nil {
			return err
		}
		_, err = s.client.Resource(mapping.Resource).List(ctx, metav1.ListOptions{Limit: 1})
		if apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// backdate makes a CRD look long established. For its first two seconds, the server delays each creation by two more.
func (s *Server) backdate(ctx context.Context, ref resourceRef) error {
	crd, err := s.clientFor(ref).Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	conditions, _ := jsonobj.Get(crd.Object, "status", "conditions").(jsonobj.List)
	for _, condition := range conditions {
		condition.(jsonobj.Object)["lastTransitionTime"] = "2020-01-01T00:00:00Z"
	}
	_, err = s.clientFor(ref).UpdateStatus(ctx, crd, metav1.UpdateOptions{FieldManager: installerName})
	return err
}

// uninstall returns when the objects are gone, which for a CRD takes a moment.
func (s *Server) uninstall(ctx context.Context, matches func(resourceRef) bool) error {
	for ref := range s.installed {
		if !matches(ref) {
			continue
		}
		err := retry(ctx, func() error {
			err := s.clientFor(ref).Delete(ctx, ref.Name, atOnce(metav1.DeletePropagationBackground))
			if err == nil && isCRD(ref) {
				return fmt.Errorf("the CRD %s is still being deleted", ref.Name)
			}
			return client.IgnoreNotFound(err)
		})
		if err != nil {
			return err
		}
		delete(s.installed, ref)
	}
	return nil
}
