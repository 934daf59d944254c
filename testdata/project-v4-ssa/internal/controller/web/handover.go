/*
Copyright 2026.

Licensed under the Apache License, Version 2.0 (the "License");
you may not use this file except in compliance with the License.
You may obtain a copy of the License at

    http://www.apache.org/licenses/LICENSE-2.0

Unless required by applicable law or agreed to in writing, software
distributed under the License is distributed on an "AS IS" BASIS,
WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
See the License for the specific language governing permissions and
limitations under the License.
*/

package web

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	webv1 "example.com/project-v4/api/web/v1"
)

// oldFieldManager is the name that the server recorded for the Create and
// Update calls of earlier releases. With no FieldOwner, that is the binary's name.
const oldFieldManager = "manager"

// ownStatus is what earlier releases wrote to a Site. Most Kubebuilder binaries
// are called manager, so all else under that name is another operator's.
var ownStatus = fieldpath.NewSet(
	fieldpath.MakePathOrDie("status", "url"),
	fieldpath.MakePathOrDie("status", "availableReplicas"),
	fieldpath.MakePathOrDie("status", "conditions", fieldpath.KeyByFields("type", "Available")),
)

// aroundOwnStatus are the struct and the list that hold those, without their content.
var aroundOwnStatus = fieldpath.NewSet(fieldpath.MakePathOrDie("status"), fieldpath.MakePathOrDie("status", "conditions"))

// handOver gives fieldManager the fields that earlier releases wrote. Without
// it they keep their old owner, and leaving one out of an apply never removes it.
//
// It reads from the cache, and sends nothing once an object is handed over. The
// cache must keep managedFields: do not use cache.TransformStripManagedFields.
func (r *SiteReconciler) handOver(ctx context.Context, site *webv1.Site) error {
	for _, child := range []client.Object{&corev1.ConfigMap{}, &appsv1.Deployment{}} {
		err := r.Get(ctx, client.ObjectKeyFromObject(site), child)
		if err == nil {
			err = r.takeFields(ctx, child, oldFieldManager)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}

	// csaupgrade moves whole entries, so the Site's own fields first get one to themselves.
	const ownPart = oldFieldManager + "-own-status"
	site = site.DeepCopy()
	if err := setOwnStatusApart(site, ownPart); err != nil {
		return err
	}
	return r.takeFields(ctx, site, ownPart, csaupgrade.Subresource("status"))
}

func (r *SiteReconciler) takeFields(ctx context.Context, obj client.Object, from string, opts ...csaupgrade.Option) error {
	// The patch holds obj's resourceVersion, so a stale cache gives a conflict
	// and a retry, never a lost owner.
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(obj, sets.New(from), fieldManager, opts...)
	if err != nil || patch == nil {
		return err
	}
	return r.Patch(ctx, obj, client.RawPatch(types.JSONPatchType, patch))
}

// setOwnStatusApart moves what oldFieldManager holds of ownStatus to an entry of another name.
func setOwnStatusApart(site *webv1.Site, name string) error {
	var entries []metav1.ManagedFieldsEntry
	for _, entry := range site.ManagedFields {
		if entry.Manager != oldFieldManager || entry.Subresource != "status" {
			entries = append(entries, entry)
			continue
		}
		all := &fieldpath.Set{}
		if err := all.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
			return err
		}
		others := all.RecursiveDifference(ownStatus).Difference(aroundOwnStatus)
		for manager, fields := range map[string]*fieldpath.Set{oldFieldManager: others, name: all.Difference(others)} {
			if fields.Empty() {
				continue
			}
			text, err := fields.ToJSON()
			if err != nil {
				return err
			}
			entry.Manager = manager
			entry.FieldsV1 = metav1.NewFieldsV1(string(text))
			entries = append(entries, entry)
		}
	}
	site.ManagedFields = entries
	return nil
}
