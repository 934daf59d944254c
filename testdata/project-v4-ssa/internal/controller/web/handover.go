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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	webv1 "example.com/project-v4/api/web/v1"
	"example.com/project-v4/internal/controller/ssa"
)

// oldFieldManager is the name that the server recorded for the Create and
// Update calls of earlier releases. With no FieldOwner, that is the binary's name.
const oldFieldManager = "manager"

// Most Kubebuilder binaries are called manager, so these name the fields that
// were this controller's. scaffold-ssa writes lists them for the classic sample.
var (
	pagesOwner      = owning("data")
	deploymentOwner = owning("spec.replicas", "spec.selector", "spec.template")
	statusOwner     = owning("status.availableReplicas", "status.conditions[type=Available]", "status.url")
)

func owning(paths ...string) ssa.Owner {
	return ssa.Owner{Name: fieldManager, OldNames: []string{oldFieldManager}, Paths: paths}
}

// handOver gives fieldManager the fields that earlier releases wrote. Without
// it they keep their old owner, and leaving one out of an apply never removes it.
//
// It reads from the cache, and sends nothing once an object is handed over. The
// cache must keep managedFields: do not use cache.TransformStripManagedFields.
func (r *SiteReconciler) handOver(ctx context.Context, site *webv1.Site) error {
	child := metav1.ObjectMeta{Name: site.Name, Namespace: site.Namespace}
	if err := pagesOwner.HandOver(ctx, r.Client, &corev1.ConfigMap{ObjectMeta: child}); err != nil {
		return err
	}
	if err := deploymentOwner.HandOver(ctx, r.Client, &appsv1.Deployment{ObjectMeta: child}); err != nil {
		return err
	}
	return statusOwner.HandOver(ctx, r.Client, site)
}
