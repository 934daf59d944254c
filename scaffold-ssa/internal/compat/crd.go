// Package compat compares before with after: the Go API, the CRDs and how their
// fields merge. A difference that no rule explains is reported, never dropped.
// It does not know where the two sides come from.
package compat

import (
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

type version = apiextensionsv1.CustomResourceDefinitionVersion

// Locator finds the line in today's source that is nearest to a field of an old CRD.
type Locator func(crd *project.CRD, version string, path project.Path) report.Position

const newVersion = "keep this version as it was, and make the change in a new one"

// CRDs lists what stands between the users of the old CRDs and the new ones.
func CRDs(old, current []*project.CRD, locate Locator) (findings []report.Finding) {
	for _, before := range old {
		c := &comparison{crd: before, locate: locate}
		if i := slices.IndexFunc(current, func(crd *project.CRD) bool { return crd.Name == before.Name }); i >= 0 {
			if !reflect.DeepEqual(before, current[i]) {
				c.compare(project.Undescribed(before), project.Undescribed(current[i]))
			}
		} else if i := slices.IndexFunc(current, func(crd *project.CRD) bool { return crd.Spec.Names.Kind == before.Spec.Names.Kind }); i >= 0 &&
			!slices.ContainsFunc(old, func(crd *project.CRD) bool { return crd.Name == current[i].Name }) {
			c.add(report.CRDRemoved, nil, "keep the group and the plural; stored objects do not move by themselves", "has moved from %s to %s", before.Name, current[i].Name)
		} else {
			c.add(report.CRDRemoved, nil, "deprecate it for a release first, then accept this finding", "is gone, with its CRD %s", before.Name)
		}
		findings = append(findings, c.findings...)
	}
	return findings
}

// comparison is that of one CRD, and of one of its versions at a time.
type comparison struct {
	crd      *project.CRD
	version  string
	locate   Locator
	findings []report.Finding
}

func (c *comparison) add(rule report.Rule, path project.Path, fix, format string, args ...any) {
	field := append(project.Path{c.crd.Spec.Names.Kind}, path...).String()
	subject := field
	if c.version != "" {
		subject += " in " + c.version
	}
	c.findings = append(c.findings, rule.At(c.locate(c.crd, c.version, path), field, fix, "%s %s", subject, fmt.Sprintf(format, args...)))
}

func (c *comparison) compare(before, after *project.CRD) {
	was, is := &before.Spec, &after.Spec
	if was.Names.Kind != is.Names.Kind {
		c.add(report.CRDRemoved, nil, "keep the Kind's name", "is now named %s", is.Names.Kind)
	}
	if was.Scope != is.Scope {
		c.add(report.ScopeChanged, nil, "keep the scope, which the server does not let change; or add a new Kind", "has changed its scope from %s to %s", was.Scope, is.Scope)
	}
	c.names("short name", was.Names.ShortNames, is.Names.ShortNames)
	c.names("category", was.Names.Categories, is.Names.Categories)
	c.names("singular name", []string{was.Names.Singular}, []string{is.Names.Singular})
	for _, old := range was.Versions {
		c.version = old.Name
		switch current := project.VersionOf(after, old.Name); {
		case current == nil:
			c.add(report.VersionRemoved, nil, "stop serving it for a release, migrate the stored objects, then accept this finding", "is gone")
		case old.Served && !current.Served:
			c.add(report.VersionRemoved, nil, "deprecate it for a release first, then accept this finding", "is no longer served")
		case old.Served:
			c.compareVersion(old, *current)
		}
	}
	c.version = ""
	for _, spec := range []*apiextensionsv1.CustomResourceDefinitionSpec{was, is} {
		spec.Names, spec.Scope, spec.Versions = apiextensionsv1.CustomResourceDefinitionNames{}, "", nil
	}
	c.unexplained(nil, was, is)
}

func (c *comparison) names(what string, before, after []string) {
	for _, name := range before {
		if !slices.Contains(after, name) {
			c.add(report.NameRemoved, nil, "keep it, since scripts and clients use it", "has lost its %s %s", what, name)
		}
	}
}

func (c *comparison) compareVersion(before, after version) {
	var was, is apiextensionsv1.CustomResourceSubresources
	if before.Subresources != nil {
		was = *before.Subresources
	}
	if after.Subresources != nil {
		is = *after.Subresources
	}
	switch status := (project.Path{"status"}); {
	case was.Status != nil && is.Status == nil:
		c.add(report.Subresource, status, "keep +kubebuilder:subresource:status", "is no longer a subresource, so every write to /status fails")
	case was.Status == nil && is.Status != nil && project.Property(before.Schema.OpenAPIV3Schema, "status") != nil:
		c.add(report.Subresource, status, "move its writers to Status().Apply in the same release, then accept this finding", "has become a subresource, so a write to the object no longer sets it")
	}
	if was.Scale != nil && !equality.Semantic.DeepEqual(was.Scale, is.Scale) && (is.Scale == nil || was.Scale.LabelSelectorPath != nil ||
		was.Scale.SpecReplicasPath != is.Scale.SpecReplicasPath || was.Scale.StatusReplicasPath != is.Scale.StatusReplicasPath) {
		c.add(report.Subresource, nil, "keep +kubebuilder:subresource:scale as it was", "has changed or lost its scale subresource")
	}
	paths := func(v version) (paths []string) {
		for _, field := range v.SelectableFields {
			paths = append(paths, field.JSONPath)
		}
		return paths
	}
	c.names("selectable field", paths(before), paths(after))
	c.compareSchema(nil, before.Schema.OpenAPIV3Schema, after.Schema.OpenAPIV3Schema, true)

	// Printer columns, deprecation and the storage version change nothing that a client can send or read.
	for _, v := range []*version{&before, &after} {
		v.Schema, v.Subresources, v.SelectableFields, v.AdditionalPrinterColumns = nil, nil, nil, nil
		v.Storage, v.Deprecated, v.DeprecationWarning = false, false, nil
	}
	c.unexplained(nil, before, after)
}
