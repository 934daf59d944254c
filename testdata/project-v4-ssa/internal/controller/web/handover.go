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
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1 "example.com/project-v4/api/web/v1"
)

// oldFieldManager is the name that the server recorded for the Create and
// Update calls of earlier releases. With no FieldOwner, that is the binary's name.
const oldFieldManager = "manager"

// handOver gives fieldManager the fields that earlier releases wrote. Without
// it they keep their old owner, and leaving one out of an apply never removes it.
//
// It reads from the cache, and sends nothing once an object is handed over. The
// cache must keep managedFields: do not use cache.TransformStripManagedFields.
func (r *SiteReconciler) handOver(ctx context.Context, site *webv1.Site) error {
	for _, child := range []client.Object{&corev1.ConfigMap{}, &appsv1.Deployment{}} {
		err := r.Get(ctx, client.ObjectKeyFromObject(site), child)
		if err == nil {
			err = r.takeFields(ctx, child)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	// Of the Site, take the status alone. Most Kubebuilder binaries are called
	// manager, so a spec under that name is another operator's.
	return r.takeFields(ctx, site, csaupgrade.Subresource("status"))
}

func (r *SiteReconciler) takeFields(ctx context.Context, obj client.Object, opts ...csaupgrade.Option) error {
	// The patch holds obj's resourceVersion, so a stale cache gives a conflict
	// and a retry, never a lost owner.
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(obj, sets.New(oldFieldManager), fieldManager, opts...)
	if err != nil || patch == nil {
		return err
	}
	return r.Patch(ctx, obj, client.RawPatch(types.JSONPatchType, patch))
}
