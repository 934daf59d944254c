// Package web holds the controllers of the web.example.com group.
package web

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	webv1 "example.com/project-v4/api/web/v1"
)

// siteLabel selects the Pods of one Site.
const siteLabel = "web.example.com/site"

// SiteReconciler keeps a ConfigMap and a Deployment for each Site.
type SiteReconciler struct {
	client.Client
	Scheme *runtime.Scheme
}

// +kubebuilder:rbac:groups=web.example.com,resources=sites,verbs=get;list;watch
// +kubebuilder:rbac:groups=web.example.com,resources=sites/status,verbs=get;update;patch
// +kubebuilder:rbac:groups=web.example.com,resources=sites/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;update;patch
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;update;patch

// Reconcile writes the Site's ConfigMap, its Deployment and its status.
func (r *SiteReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	site := &webv1.Site{}
	if err := r.Get(ctx, req.NamespacedName, site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if !site.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, nil
	}
	owners := []metav1.OwnerReference{*metav1.NewControllerRef(site, webv1.GroupVersion.WithKind("Site"))}

	pages := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: site.Name, Namespace: site.Namespace}}
	if _, err := controllerutil.CreateOrUpdate(ctx, r.Client, pages, func() error {
		pages.OwnerReferences = owners
		pages.Data = site.Spec.Pages
		return nil
	}); err != nil {
		return ctrl.Result{}, fmt.Errorf("writing the ConfigMap: %w", err)
	}

	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: site.Name, Namespace: site.Namespace}}
	if _, err := controllerutil.CreateOrUpdate(ctx, r.Client, deployment, func() error {
		deployment.OwnerReferences = owners
		deployment.Spec.Replicas = ptr.To(replicas(site))
		deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{siteLabel: site.Name}}
		deployment.Spec.Template = podTemplate(site)
		return nil
	}); err != nil {
		return ctrl.Result{}, fmt.Errorf("writing the Deployment: %w", err)
	}

	site.Status.URL = ""
	if len(site.Spec.Hosts) > 0 {
		site.Status.URL = "https://" + site.Spec.Hosts[0]
	}
	site.Status.AvailableReplicas = deployment.Status.AvailableReplicas
	meta.SetStatusCondition(&site.Status.Conditions, availability(site, deployment.Status.AvailableReplicas))
	if err := r.Status().Update(ctx, site); err != nil {
		return ctrl.Result{}, fmt.Errorf("writing the status: %w", err)
	}
	return ctrl.Result{}, nil
}

// podTemplate is the Site's template with the selector's label and a volume of its pages.
func podTemplate(site *webv1.Site) corev1.PodTemplateSpec {
	template := *site.Spec.Template.DeepCopy()
	metav1.SetMetaDataLabel(&template.ObjectMeta, siteLabel, site.Name)
	template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{
		Name: "pages",
		VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: site.Name}},
		},
	})
	return template
}

func replicas(site *webv1.Site) int32 {
	if site.Spec.Suspend {
		return 0
	}
	return ptr.Deref(site.Spec.Replicas, 1)
}

func availability(site *webv1.Site, available int32) metav1.Condition {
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
	return condition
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
