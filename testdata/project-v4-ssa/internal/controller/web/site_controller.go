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

// Package web holds the controllers of the web.example.com group.
package web

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
	webv1 "example.com/project-v4/api/web/v1"
	"example.com/project-v4/internal/controller/ssa"
)

const (
	// fieldManager owns what this controller applies. A manager that applies less
	// than last time deletes the difference, so no other code may use this name.
	fieldManager = "site-controller"

	// siteLabel selects the Pods of one Site.
	siteLabel = "web.example.com/site"
)

// SiteReconciler keeps a ConfigMap and a Deployment for each Site.
type SiteReconciler struct {
	client.Client
	Scheme *runtime.Scheme
}

// An apply is a patch, and needs create as well if the object is new. The
// hand-over of a Site's status patches the Site itself.
//
// +kubebuilder:rbac:groups=web.example.com,resources=sites,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=web.example.com,resources=sites/status,verbs=get;patch
// +kubebuilder:rbac:groups=web.example.com,resources=sites/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;patch

// Reconcile applies the Site's ConfigMap, its Deployment and its status.
//
// Each apply states all that the controller wants and nothing else, and is built
// anew: from controller-runtime v0.24, the server's response overwrites it.
// ForceOwnership takes those fields back from whoever changed them.
func (r *SiteReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	site := &webv1.Site{}
	if err := r.Get(ctx, req.NamespacedName, site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if !site.DeletionTimestamp.IsZero() {
		// An apply would bring back what the garbage collector is deleting.
		return ctrl.Result{}, nil
	}
	if err := r.handOver(ctx, site); err != nil {
		return ctrl.Result{}, fmt.Errorf("taking over the fields of earlier releases: %w", err)
	}

	pages := corev1ac.ConfigMap(site.Name, site.Namespace).
		WithOwnerReferences(controlledBy(site)).
		WithData(site.Spec.Pages)
	if err := r.Apply(ctx, pages, client.FieldOwner(fieldManager), client.ForceOwnership); err != nil {
		return ctrl.Result{}, fmt.Errorf("applying the ConfigMap: %w", err)
	}

	template, err := podTemplate(site)
	if err != nil {
		return ctrl.Result{}, fmt.Errorf("converting the Pod template: %w", err)
	}
	deployment := appsv1ac.Deployment(site.Name, site.Namespace).
		WithOwnerReferences(controlledBy(site)).
		WithSpec(appsv1ac.DeploymentSpec().
			WithReplicas(replicas(site)).
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(map[string]string{siteLabel: site.Name})).
			WithTemplate(template))
	if err := r.Apply(ctx, deployment, client.FieldOwner(fieldManager), client.ForceOwnership); err != nil {
		return ctrl.Result{}, fmt.Errorf("applying the Deployment: %w", err)
	}

	var available int32
	if deployment.Status != nil {
		available = ptr.Deref(deployment.Status.AvailableReplicas, 0)
	}
	status := webv1ac.SiteStatus().WithConditions(availability(site, available))
	if available > 0 {
		status.WithAvailableReplicas(available)
	}
	if len(site.Spec.Hosts) > 0 {
		status.WithURL("https://" + site.Spec.Hosts[0])
	}
	if err := r.Status().Apply(ctx, webv1ac.Site(site.Name, site.Namespace).WithStatus(status),
		client.FieldOwner(fieldManager), client.ForceOwnership); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(fmt.Errorf("applying the status: %w", err))
	}
	return ctrl.Result{}, nil
}

func controlledBy(site *webv1.Site) *metav1ac.OwnerReferenceApplyConfiguration {
	return metav1ac.OwnerReference().
		WithAPIVersion(webv1.SchemeGroupVersion.String()).
		WithKind("Site").
		WithName(site.Name).
		WithUID(site.UID).
		WithController(true).
		WithBlockOwnerDeletion(true)
}

// podTemplate is the Site's template with the selector's label and a volume of its pages.
func podTemplate(site *webv1.Site) (*corev1ac.PodTemplateSpecApplyConfiguration, error) {
	template, err := ssa.ToBuilder(corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec()), site.Spec.Template)
	if err != nil {
		return nil, err
	}
	template.WithLabels(map[string]string{siteLabel: site.Name})
	template.Spec.WithVolumes(corev1ac.Volume().
		WithName("pages").
		WithConfigMap(corev1ac.ConfigMapVolumeSource().WithName(site.Name)))
	setDependentDefaults(template.Spec)
	return template, nil
}

// latestImage matches an image with the tag latest, or with no tag and no digest.
var latestImage = regexp.MustCompile(`:latest(@|$)|(^|/)[^/:]*$`)

// setDependentDefaults sets the fields that the server would derive from others.
// It does that only once, and since nobody owns a default, no apply removes it:
// the pull policy would not follow a new tag, and the ServiceAccount would stay
// for good, under its deprecated name.
func setDependentDefaults(pod *corev1ac.PodSpecApplyConfiguration) {
	if pod.ServiceAccountName != nil {
		pod.WithDeprecatedServiceAccount(*pod.ServiceAccountName)
	}
	for _, containers := range [][]corev1ac.ContainerApplyConfiguration{pod.InitContainers, pod.Containers} {
		for i, container := range containers {
			switch {
			case container.ImagePullPolicy != nil:
			case latestImage.MatchString(ptr.Deref(container.Image, "")):
				containers[i].WithImagePullPolicy(corev1.PullAlways)
			default:
				containers[i].WithImagePullPolicy(corev1.PullIfNotPresent)
			}
		}
	}
}

func replicas(site *webv1.Site) int32 {
	if site.Spec.Suspend {
		return 0
	}
	return ptr.Deref(site.Spec.Replicas, 1)
}

// availability is the controller's one condition. Applying the Site's whole
// list would claim the conditions of other managers.
func availability(site *webv1.Site, available int32) *metav1ac.ConditionApplyConfiguration {
	condition := metav1.Condition{
		Type:               "Available",
		Status:             metav1.ConditionFalse,
		Reason:             "NoPods",
		Message:            fmt.Sprintf("%d of %d Pods are available", available, replicas(site)),
		ObservedGeneration: site.Generation,
	}
	if available > 0 {
		condition.Status, condition.Reason = metav1.ConditionTrue, "Serving"
	}

	// The time moves only with the status. A new time in each apply would make
	// every reconcile a write, and every write another reconcile.
	conditions := slices.Clone(site.Status.Conditions)
	meta.SetStatusCondition(&conditions, condition)
	return metav1ac.Condition().
		WithType(condition.Type).
		WithStatus(condition.Status).
		WithReason(condition.Reason).
		WithMessage(condition.Message).
		WithObservedGeneration(condition.ObservedGeneration).
		WithLastTransitionTime(meta.FindStatusCondition(conditions, condition.Type).LastTransitionTime)
}

// SetupWithManager sets up the controller with the Manager.
func (r *SiteReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&webv1.Site{}).
		Owns(&appsv1.Deployment{}).
		Owns(&corev1.ConfigMap{}).
		Named("web-site").
		Complete(r)
}
