package compat

import (
	"encoding/json"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	versionRemoved = report.DefineBreaking(2, "version-removed",
		"A version is gone or no longer served.")
	subresourceChanged = report.DefineBreaking(10, "subresource-changed",
		"The status subresource came or went, or the scale subresource changed or went.")
	scaleAdded = defineOther(report.Warning, 1, "scale-added",
		"A new scale subresource makes the server refuse a negative number of replicas.")
)

func (c *comparison) compareServing(before crdschema.Version, after *crdschema.Version) {
	switch {
	case after == nil:
		c.report(versionRemoved, nil, wording{
			change: "removed " + before.Name,
			what:   "is gone",
			fix:    "stop serving it for a release, migrate the stored objects, then accept this finding",
		})
	case before.Served && !after.Served:
		c.report(versionRemoved, nil, wording{
			change: "stopped serving " + before.Name,
			what:   "is no longer served",
			fix:    deprecateFirst,
		})
	case before.Served:
		c.compareVersion(before, *after)
	case before.Storage && crdschema.Converts(c.Old):
		// The version is not served, but every object is converted to it for storage.
		c.compareSchemas(&before, after)
	}
}

func (c *comparison) compareSchemas(before, after *crdschema.Version) {
	c.compareSchema(field{old: crdschema.FlatSchema(before), new: crdschema.FlatSchema(after)})
}

// compareVersion compares a served version. It takes copies, since it clears the fields that it has covered.
func (c *comparison) compareVersion(before, after crdschema.Version) {
	c.compareStatus(&before, &after)
	if was, is := scaleOf(before), scaleOf(after); scaleBreaks(was, is) {
		c.report(subresourceChanged, nil, wording{
			change: fromTo("scale", asJSON(was), asJSON(is)),
			what:   "has changed or lost its scale subresource",
			fix:    "keep +kubebuilder:subresource:scale as it was",
		})
	}
	c.compareNewScale(&before, scaleOf(after))
	c.compareNames("selectable field", selectablePaths(before), selectablePaths(after))
	c.compareSchemas(&before, &after)
	c.compareStorage(&before, &after)

	for _, v := range []*crdschema.Version{&before, &after} {
		v.Schema = nil
		v.Subresources = nil
		v.SelectableFields = nil
		v.Storage = false
		// These change nothing that a client can send or read.
		v.AdditionalPrinterColumns = nil
		v.Deprecated = false
		v.DeprecationWarning = nil
	}
	reportUnexplained(c, nil, before, after)
}

func (c *comparison) compareStatus(before, after *crdschema.Version) {
	status := crdschema.Path{"status"}
	hadField := crdschema.Member(before.Schema.OpenAPIV3Schema, "status") != nil
	switch {
	case crdschema.HasStatus(before) && !crdschema.HasStatus(after):
		c.report(subresourceChanged, status, wording{
			change: "removed subresource",
			what:   "is no longer a subresource, so every write to /status fails",
			fix:    "keep +kubebuilder:subresource:status",
		})
	case !crdschema.HasStatus(before) && crdschema.HasStatus(after) && hadField:
		c.report(subresourceChanged, status, wording{
			change: "added subresource",
			what:   "has become a subresource, so a write to the object no longer sets it",
			fix:    "move its writers to Status().Apply in the same release, then accept this finding",
		})
	}
}

// compareNewScale reports a new scale subresource, which makes the server refuse negative replicas. That is only a
// warning, since few APIs give such a value a meaning.
func (c *comparison) compareNewScale(before *crdschema.Version, scale *apiextensionsv1.CustomResourceSubresourceScale) {
	if scale == nil || scaleOf(*before) != nil {
		return
	}
	schema := crdschema.FlatSchema(before)
	at := crdschema.PathOf(schema, scale.SpecReplicasPath)
	if replicas := crdschema.At(schema, at); replicas != nil && lowerBound(replicas).reach > 0 {
		c.report(scaleAdded, at, wording{
			change: "scaled",
			what:   "is now that of a scale subresource, so a negative value is refused",
			fix:    "see that no stored object has one, and accept this finding",
		})
	}
}

// asJSON returns v as JSON without HTML escapes, or "" for nil.
func asJSON[T any](v *T) string {
	if v == nil {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // API types always encode
	return strings.TrimSpace(text.String())
}

func scaleOf(v crdschema.Version) *apiextensionsv1.CustomResourceSubresourceScale {
	if v.Subresources == nil {
		return nil
	}
	return v.Subresources.Scale
}

// scaleBreaks reports whether a scale subresource was removed or changed. Adding a label selector is harmless.
func scaleBreaks(was, is *apiextensionsv1.CustomResourceSubresourceScale) bool {
	if was == nil || is == nil {
		return was != nil
	}
	return was.SpecReplicasPath != is.SpecReplicasPath || was.StatusReplicasPath != is.StatusReplicasPath ||
		(was.LabelSelectorPath != nil && !equality.Semantic.DeepEqual(was.LabelSelectorPath, is.LabelSelectorPath))
}

func selectablePaths(v crdschema.Version) []string {
	var paths []string
	for _, field := range v.SelectableFields {
		paths = append(paths, field.JSONPath)
	}
	return paths
}
