package compat

import (
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	crdRemoved = report.DefineBreaking(1, "crd-removed",
		"A CRD is gone, or has another group, Kind or plural.")
	versionRemoved = report.DefineBreaking(2, "version-removed",
		"A version is gone or no longer served.")
	scopeChanged = report.DefineBreaking(3, "scope-changed",
		"A Kind moved between namespaced and cluster scope.")

	subresourceChanged = report.DefineBreaking(10, "subresource-changed",
		"The status subresource came or went, or the scale subresource changed or went.")
	nameRemoved = report.DefineBreaking(11, "name-removed",
		"A short name, category or selectable field is gone.")
)

const deprecateFirst = "deprecate it for a release first, then accept this finding"

// compareCRDs lists what stands between the users of the old CRDs and the new ones.
func compareCRDs(old, current []*crdschema.CRD, locate locator) []report.Finding {
	var findings []report.Finding
	for _, before := range old {
		c := &comparison{old: before, locate: locate}
		after := crdschema.Find(current, before.Name)
		switch {
		case after == nil:
			c.reportRemoval(old, current)
		case !reflect.DeepEqual(before, after):
			c.compareCRD(crdschema.WithoutDescriptions(before), crdschema.WithoutDescriptions(after))
		}
		findings = append(findings, c.findings...)
	}
	return findings
}

// reportRemoval tells a CRD that is gone from one whose Kind is now in a new CRD.
func (c *comparison) reportRemoval(old, current []*crdschema.CRD) {
	i := slices.IndexFunc(current, func(crd *crdschema.CRD) bool {
		return crd.Spec.Names.Kind == c.old.Spec.Names.Kind
	})
	if i < 0 || crdschema.Find(old, current[i].Name) != nil {
		c.report(crdRemoved, nil, changed{what: "is gone, with its CRD " + c.old.Name, fix: deprecateFirst})
		return
	}
	c.report(crdRemoved, nil, changed{
		what: fmt.Sprintf("has moved from %s to %s", c.old.Name, current[i].Name),
		fix:  "keep the group and the plural; stored objects do not move by themselves",
	})
}

// compareCRD takes copies, from which it clears what it has judged.
func (c *comparison) compareCRD(before, after *crdschema.CRD) {
	was, is := &before.Spec, &after.Spec
	if was.Names.Kind != is.Names.Kind {
		c.report(crdRemoved, nil, changed{what: "is now named " + is.Names.Kind, fix: "keep the Kind's name"})
	}
	if was.Scope != is.Scope {
		c.report(scopeChanged, nil, changed{
			what: fmt.Sprintf("has changed its scope from %s to %s", was.Scope, is.Scope),
			fix:  "keep the scope, which the server does not let change; or add a new Kind",
		})
	}
	c.compareNames("short name", was.Names.ShortNames, is.Names.ShortNames)
	c.compareNames("category", was.Names.Categories, is.Names.Categories)
	c.compareNames("singular name", []string{was.Names.Singular}, []string{is.Names.Singular})
	for _, version := range was.Versions {
		c.version = version.Name
		c.compareServing(version, crdschema.VersionOf(after, version.Name))
	}
	c.version = ""

	for _, spec := range []*apiextensionsv1.CustomResourceDefinitionSpec{was, is} {
		spec.Names = apiextensionsv1.CustomResourceDefinitionNames{}
		spec.Scope = ""
		spec.Versions = nil
	}
	reportUnexplained(c, nil, was, is)
}

func (c *comparison) compareNames(noun string, before, after []string) {
	for _, name := range before {
		if !slices.Contains(after, name) {
			c.report(nameRemoved, nil, changed{
				what: fmt.Sprintf("has lost its %s %s", noun, name),
				fix:  "keep it, since scripts and clients use it",
			})
		}
	}
}

func (c *comparison) compareServing(before crdschema.Version, after *crdschema.Version) {
	switch {
	case after == nil:
		c.report(versionRemoved, nil, changed{
			what: "is gone",
			fix:  "stop serving it for a release, migrate the stored objects, then accept this finding",
		})
	case before.Served && !after.Served:
		c.report(versionRemoved, nil, changed{what: "is no longer served", fix: deprecateFirst})
	case before.Served:
		c.compareVersion(before, *after)
	}
}

func (c *comparison) compareVersion(before, after crdschema.Version) {
	c.compareStatus(&before, &after)
	if scaleBreaks(scaleOf(before), scaleOf(after)) {
		c.report(subresourceChanged, nil, changed{
			what: "has changed or lost its scale subresource",
			fix:  "keep +kubebuilder:subresource:scale as it was",
		})
	}
	c.compareNames("selectable field", selectablePaths(before), selectablePaths(after))
	c.compareSchema(nil, before.Schema.OpenAPIV3Schema, after.Schema.OpenAPIV3Schema, true)

	for _, v := range []*crdschema.Version{&before, &after} {
		v.Schema = nil
		v.Subresources = nil
		v.SelectableFields = nil
		// These change nothing that a client can send or read.
		v.AdditionalPrinterColumns = nil
		v.Storage = false
		v.Deprecated = false
		v.DeprecationWarning = nil
	}
	reportUnexplained(c, nil, before, after)
}

func (c *comparison) compareStatus(before, after *crdschema.Version) {
	status := crdschema.Path{"status"}
	hadField := crdschema.Property(before.Schema.OpenAPIV3Schema, "status") != nil
	switch {
	case crdschema.HasStatus(before) && !crdschema.HasStatus(after):
		c.report(subresourceChanged, status, changed{
			what: "is no longer a subresource, so every write to /status fails",
			fix:  "keep +kubebuilder:subresource:status",
		})
	case !crdschema.HasStatus(before) && crdschema.HasStatus(after) && hadField:
		c.report(subresourceChanged, status, changed{
			what: "has become a subresource, so a write to the object no longer sets it",
			fix:  "move its writers to Status().Apply in the same release, then accept this finding",
		})
	}
}

func scaleOf(v crdschema.Version) *apiextensionsv1.CustomResourceSubresourceScale {
	if v.Subresources == nil {
		return nil
	}
	return v.Subresources.Scale
}

// scaleBreaks allows a new scale subresource, and a label selector for one that had none.
func scaleBreaks(was, is *apiextensionsv1.CustomResourceSubresourceScale) bool {
	switch {
	case was == nil:
		return false
	case is == nil:
		return true
	case was.SpecReplicasPath != is.SpecReplicasPath || was.StatusReplicasPath != is.StatusReplicasPath:
		return true
	}
	return was.LabelSelectorPath != nil && !equality.Semantic.DeepEqual(was.LabelSelectorPath, is.LabelSelectorPath)
}

func selectablePaths(v crdschema.Version) []string {
	var paths []string
	for _, field := range v.SelectableFields {
		paths = append(paths, field.JSONPath)
	}
	return paths
}
