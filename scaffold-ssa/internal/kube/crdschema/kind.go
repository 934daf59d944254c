package crdschema

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// KindVersion is one version of a CRD, together with that CRD.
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

// Namespaced reports whether the Kind's objects live in a namespace.
func (k KindVersion) Namespaced() bool { return k.CRD.Spec.Scope == apiextensionsv1.NamespaceScoped }

// HasStatus reports whether the version has the status subresource.
func (k KindVersion) HasStatus() bool { return HasStatus(k.Version) }

// AppliesStatus reports whether the version has both the status subresource and a status field.
func (k KindVersion) AppliesStatus() bool {
	return k.HasStatus() && Property(k.Schema(), "status") != nil
}

// Schema is the version's schema.
func (k KindVersion) Schema() *Schema { return k.Version.Schema.OpenAPIV3Schema }
