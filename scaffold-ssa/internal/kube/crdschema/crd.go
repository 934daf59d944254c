package crdschema

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type (
	CRD     = apiextensionsv1.CustomResourceDefinition
	Version = apiextensionsv1.CustomResourceDefinitionVersion
)

// Find returns the CRD with this name, or nil.
func Find(crds []*CRD, name string) *CRD {
	for _, crd := range crds {
		if crd.Name == name {
			return crd
		}
	}
	return nil
}

// VersionOf finds a version of a CRD, or returns nil.
func VersionOf(crd *CRD, name string) *Version {
	return findVersion(crd, func(v Version) bool { return v.Name == name })
}

func findVersion(crd *CRD, matches func(Version) bool) *Version {
	if i := slices.IndexFunc(crd.Spec.Versions, matches); i >= 0 {
		return &crd.Spec.Versions[i]
	}
	return nil
}

// HasStatus reports whether a version has the status subresource.
func HasStatus(v *Version) bool { return v.Subresources != nil && v.Subresources.Status != nil }

// StorageOf is the version in which a CRD's objects are written to storage, or nil.
func StorageOf(crd *CRD) *Version { return findVersion(crd, func(v Version) bool { return v.Storage }) }

// StorageVersions lists the versions of the current CRD in which objects may be stored after an upgrade from old: its
// storage version, and the old one if that still exists. The server prunes and defaults objects by their schemas.
func StorageVersions(old, current *CRD) []*Version {
	stores := []*Version{StorageOf(current), VersionOf(current, StorageOf(old).Name)}
	return slices.DeleteFunc(slices.Compact(stores), func(v *Version) bool { return v == nil })
}

// Converts reports whether a webhook converts between a CRD's versions.
func Converts(crd *CRD) bool {
	return crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
}

// WithoutDescriptions is a copy of a CRD without its descriptions, which have no effect on objects.
func WithoutDescriptions(crd *CRD) *CRD {
	crd = crd.DeepCopy()
	for _, v := range crd.Spec.Versions {
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			Edit(v.Schema.OpenAPIV3Schema, func(s *Schema) { s.Description = "" })
		}
	}
	return crd
}

// VersionsDiffer reports whether a CRD's versions have different schemas, and so need a conversion.
func VersionsDiffer(crd *CRD) bool {
	if len(crd.Spec.Versions) < 2 {
		return false
	}
	versions := WithoutDescriptions(crd).Spec.Versions
	return slices.ContainsFunc(versions, func(v Version) bool {
		return !reflect.DeepEqual(v.Schema, versions[0].Schema)
	})
}

// ByWebhook returns a conversion that makes [Converts] true. It names no webhook, so it only serves as a mark.
func ByWebhook() *apiextensionsv1.CustomResourceConversion {
	return &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter}
}

type KindVersion struct {
	CRD     *CRD
	Version *Version
}

// Served lists the versions of a CRD that clients can use.
func Served(crd *CRD) []KindVersion {
	var served []KindVersion
	for i := range crd.Spec.Versions {
		if crd.Spec.Versions[i].Served {
			served = append(served, KindVersion{CRD: crd, Version: &crd.Spec.Versions[i]})
		}
	}
	return served
}

// APIVersion is the group and the version, as objects carry them.
func (k KindVersion) APIVersion() string { return k.CRD.Spec.Group + "/" + k.Version.Name }

// Subject names the version in the results of checks, as in "shop.example.com/v1 Widget".
func (k KindVersion) Subject() string { return k.APIVersion() + " " + k.CRD.Spec.Names.Kind }

func (k KindVersion) Namespaced() bool { return k.CRD.Spec.Scope == apiextensionsv1.NamespaceScoped }

func (k KindVersion) HasStatus() bool { return HasStatus(k.Version) }

// AppliesStatus reports whether the version has both the status subresource and a status field.
func (k KindVersion) AppliesStatus() bool {
	return k.HasStatus() && Property(k.Schema(), "status") != nil
}

func (k KindVersion) Schema() *Schema { return k.Version.Schema.OpenAPIV3Schema }
