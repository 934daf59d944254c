// Package v1 holds the webhooks of web.example.com/v1.
package v1

import (
	"context"
	"path"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	webv1 "example.com/project-v4/api/web/v1"
)

// SetupSiteWebhookWithManager registers the webhooks for Site in the manager.
// Since Site is a conversion hub, that includes the conversion webhook.
func SetupSiteWebhookWithManager(mgr ctrl.Manager) error {
	return ctrl.NewWebhookManagedBy(mgr, &webv1.Site{}).
		WithValidator(&SiteValidator{}).
		WithDefaulter(&SiteDefaulter{}).
		Complete()
}

// +kubebuilder:webhook:path=/mutate-web-example-com-v1-site,mutating=true,failurePolicy=fail,sideEffects=None,groups=web.example.com,resources=sites,verbs=create;update,versions=v1,name=msite-v1.kb.io,admissionReviewVersions=v1

// SiteDefaulter sets the defaults that depend on another field, which a CRD cannot.
type SiteDefaulter struct{}

// Default gives each route without a page the one that its path names.
func (d *SiteDefaulter) Default(_ context.Context, site *webv1.Site) error {
	for i, route := range site.Spec.Routes {
		if route.Page == "" {
			site.Spec.Routes[i].Page = pageAt(route.Path)
		}
	}
	return nil
}

func pageAt(requestPath string) string {
	if strings.HasSuffix(requestPath, "/") {
		return "index.html"
	}
	return path.Base(requestPath)
}

// +kubebuilder:webhook:path=/validate-web-example-com-v1-site,mutating=false,failurePolicy=fail,sideEffects=None,groups=web.example.com,resources=sites,verbs=create;update,versions=v1,name=vsite-v1.kb.io,admissionReviewVersions=v1

// SiteValidator refuses a Site with a host that is no DNS name.
type SiteValidator struct{}

// ValidateCreate implements admission.Validator.
func (v *SiteValidator) ValidateCreate(_ context.Context, site *webv1.Site) (admission.Warnings, error) {
	return nil, validateHosts(site)
}

// ValidateUpdate implements admission.Validator.
func (v *SiteValidator) ValidateUpdate(_ context.Context, _, site *webv1.Site) (admission.Warnings, error) {
	return nil, validateHosts(site)
}

// ValidateDelete implements admission.Validator. Any Site may be deleted.
func (v *SiteValidator) ValidateDelete(context.Context, *webv1.Site) (admission.Warnings, error) {
	return nil, nil
}

func validateHosts(site *webv1.Site) error {
	var errs field.ErrorList
	for i, host := range site.Spec.Hosts {
		for _, problem := range validation.IsDNS1123Subdomain(host) {
			errs = append(errs, field.Invalid(field.NewPath("spec", "hosts").Index(i), host, problem))
		}
	}
	if len(errs) == 0 {
		return nil
	}
	return apierrors.NewInvalid(webv1.GroupVersion.WithKind("Site").GroupKind(), site.Name, errs)
}
