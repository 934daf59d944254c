package compat

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// compareSchema compares one field, and then those in it. Each rule clears what
// it has judged from the two copies, so that what is left is unexplained. merged
// is false inside an atomic value, where topology has no effect.
func (c *comparison) compareSchema(path project.Path, before, after *project.Schema, merged bool) {
	if reflect.DeepEqual(before, after) {
		return
	}
	was, is := *before, *after
	if !c.types(path, &was, &is) {
		return
	}
	c.required(path, &was, &is)
	c.topology(path, &was, &is, merged)
	c.bounds(path, &was, &is)
	c.rules(path, &was, &is)

	if before.Type == "array" {
		merged = merged && project.ListType(before) == "map" && project.ListType(after) == "map"
	} else {
		merged = merged && project.MapType(before) != "atomic" && project.MapType(after) != "atomic"
	}
	keepsUnknown := func(s *project.Schema) bool { return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields }
	if keepsUnknown(before) && !keepsUnknown(after) {
		c.add(report.FieldRemoved, path, "keep +kubebuilder:pruning:PreserveUnknownFields", "no longer keeps unknown fields, so stored ones are pruned")
	}
	for _, name := range project.PropertyNames(before) {
		if current := project.Property(after, name); current != nil {
			c.compareSchema(path.To(name), project.Property(before, name), current, merged)
		} else if !keepsUnknown(after) {
			c.add(report.FieldRemoved, path.To(name), "keep the field and mark it deprecated; "+newVersion, "is gone, so stored values are pruned and applies that set it are refused")
		}
	}
	switch old, current := project.Items(before), project.Items(after); {
	case old != nil && current != nil:
		c.compareSchema(path.To(project.Each), old, current, merged)
	case old != nil && !keepsUnknown(after):
		c.add(report.TypeChanged, path, newVersion, "is no longer a map")
	}
	for _, s := range []*project.Schema{&was, &is} {
		s.Properties, s.Items, s.AdditionalProperties, s.XPreserveUnknownFields = nil, nil, nil, nil
		s.Title, s.Example, s.ExternalDocs = "", nil, nil
	}
	c.unexplained(path, was, is)
}

func typeName(s *project.Schema) string {
	switch {
	case s.XIntOrString:
		return "int-or-string"
	case s.Type == "":
		return "any value"
	}
	return s.Type
}

// types reports whether the two are alike enough to be compared further.
func (c *comparison) types(path project.Path, was, is *project.Schema) bool {
	from, to := typeName(was), typeName(is)
	if from != to {
		// Even a wider type breaks the clients that decode into the old one.
		c.add(report.TypeChanged, path, newVersion, "has changed its type from %s to %s", from, to)
	}
	return from == to
}

func (c *comparison) required(path project.Path, was, is *project.Schema) {
	for _, name := range is.Required {
		if field := project.Property(is, name); !slices.Contains(was.Required, name) && (field == nil || field.Default == nil) {
			c.add(report.FieldRequired, path.To(name), "make it +optional, or give it a default", "has become required")
		}
	}
	was.Required, is.Required = nil, nil
}

func (c *comparison) topology(path project.Path, was, is *project.Schema, merged bool) {
	describe := func(s *project.Schema) string {
		switch {
		case s.Type != "array":
			return project.MapType(s)
		case project.ListType(s) == "map":
			return "a map list keyed by " + strings.Join(slices.Sorted(slices.Values(s.XListMapKeys)), " and ")
		case project.ListType(s) == "set":
			return "a set"
		}
		return "atomic"
	}
	switch from, to := describe(was), describe(is); {
	case from == to:
	case merged:
		effect := "which changes who owns what in stored objects"
		if to == "atomic" {
			effect = "so managers who shared it now conflict"
		}
		c.add(report.TopologyChanged, path, "keep the old marker; or release the change on its own, tell users, and accept this finding", "was %s and is now %s, %s", from, to, effect)
	case was.Type == "array" && to != "atomic":
		c.add(report.Tightened, path, newVersion, "was %s and is now %s, so items that repeat are refused", from, to)
	}
	for _, s := range []*project.Schema{was, is} {
		s.XListType, s.XListMapKeys, s.XMapType = nil, nil, nil
	}
}

// bounds leaves defaults, enums and limits to crdify, whose comparators clear what they judge.
func (c *comparison) bounds(path project.Path, was, is *project.Schema) {
	if len(is.Enum) == 0 {
		was.Enum = nil // crdify would call every value removed
	}
	for _, lower := range []**int64{&is.MinLength, &is.MinItems, &is.MinProperties} {
		if *lower != nil && **lower == 0 {
			*lower = nil
		}
	}
	same := func(a, b *float64) bool { return a != nil && b != nil && *a == *b }
	if is.ExclusiveMinimum && !was.ExclusiveMinimum && same(was.Minimum, is.Minimum) || is.ExclusiveMaximum && !was.ExclusiveMaximum && same(was.Maximum, is.Maximum) {
		c.add(report.Tightened, path, newVersion, "no longer allows its bound itself")
	}
	was.ExclusiveMinimum, was.ExclusiveMaximum, is.ExclusiveMinimum, is.ExclusiveMaximum = false, false, false, false

	for _, comparator := range []validations.Comparator[project.Schema]{
		&property.Default{}, &property.Enum{EnumConfig: property.EnumConfig{AdditionPolicy: property.AdditionPolicyAllow}},
		&property.Maximum{}, &property.MaxItems{}, &property.MaxLength{}, &property.MaxProperties{},
		&property.Minimum{}, &property.MinItems{}, &property.MinLength{}, &property.MinProperties{},
	} {
		comparator.(validations.Validation).SetEnforcement(config.EnforcementPolicyError)
		result := comparator.Compare(was, is)
		for _, message := range result.Errors {
			if message = strings.ReplaceAll(message, " : ", ": "); result.Name == "default" {
				c.add(report.DefaultChanged, path, "keep the default, since stored objects without the field change when they are read", "has a changed default: %s", message)
			} else {
				c.add(report.Tightened, path, newVersion, "has a tighter %s: %s", result.Name, message)
			}
		}
	}
}

// rules judges what crdify leaves unhandled. Dropping a rule breaks nobody.
// Whether a changed one is tighter cannot be decided, so it counts as tighter.
func (c *comparison) rules(path project.Path, was, is *project.Schema) {
	const unlessLooser = "if it accepts all that the old one did, accept this finding; if not, " + newVersion
	if is.Pattern != "" && is.Pattern != was.Pattern {
		c.add(report.Tightened, path, unlessLooser, "must now match the pattern %s", is.Pattern)
	}
	widened := was.Format == "int32" && is.Format == "int64" || was.Format == "float" && is.Format == "double" || was.Format == "" && is.Format == "int64"
	if is.Format != "" && is.Format != was.Format && !widened {
		c.add(report.Tightened, path, newVersion, "must now have the format %s", is.Format)
	}
	if is.MultipleOf != nil && !equality.Semantic.DeepEqual(was.MultipleOf, is.MultipleOf) {
		c.add(report.Tightened, path, unlessLooser, "must now be a multiple of %v", *is.MultipleOf)
	}
	if was.Nullable && !is.Nullable {
		c.add(report.Tightened, path, "keep +nullable", "can no longer be null")
	}
	squeezed := func(rule string) string { return strings.Join(strings.Fields(rule), "") }
	for _, rule := range is.XValidations {
		if !slices.ContainsFunc(was.XValidations, func(old apiextensionsv1.ValidationRule) bool {
			return squeezed(old.Rule) == squeezed(rule.Rule) && equality.Semantic.DeepEqual(old.OptionalOldSelf, rule.OptionalOldSelf)
		}) && !onlyAboutNewFields(rule.Rule, was, is) {
			c.add(report.Tightened, path, unlessLooser, "has a new or changed CEL rule: %s", report.Clip(rule.Rule, 200))
		}
	}
	for _, s := range []*project.Schema{was, is} {
		s.Pattern, s.Format, s.MultipleOf, s.Nullable, s.XValidations = "", "", nil, false, nil
	}
}

// unexplained reports the keys in which two values still differ.
func (c *comparison) unexplained(path project.Path, was, is any) {
	if equality.Semantic.DeepEqual(was, is) {
		return
	}
	keysOf := func(v any) (keys map[string]json.RawMessage) {
		data, _ := json.Marshal(v) // API types always encode
		_ = json.Unmarshal(data, &keys)
		return keys
	}
	before, after := keysOf(was), keysOf(is)
	all := maps.Clone(before)
	maps.Copy(all, after)
	var changes []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if string(before[key]) != string(after[key]) {
			changes = append(changes, key+" from "+orUnset(before[key])+" to "+orUnset(after[key]))
		}
	}
	c.add(report.Unexplained, path, "judge it yourself, and accept this finding if it is harmless", "has changed in a way that no rule explains: %s", strings.Join(changes, "; "))
}

func orUnset(value json.RawMessage) string {
	if value == nil {
		return "unset"
	}
	return report.Clip(string(value), 150)
}
