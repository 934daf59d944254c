package compat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	fieldRemoved = report.DefineBreaking(4, "field-removed",
		"A field is gone, or unknown fields are no longer kept, so stored values are pruned.")
	typeChanged = report.DefineBreaking(5, "type-changed",
		"A field has another type.")
	fieldRequired = report.DefineBreaking(6, "field-required",
		"A field without a default has become required.")
	topologyChanged = report.DefineBreaking(9, "topology-changed",
		"A list type, list key, map type or struct type changed, and with it who owns what.")
)

// field is one field under comparison. was and is are shallow copies of its two
// schemas. Each rule clears from them what it has judged, so that what is left is unexplained.
type field struct {
	at      crdschema.Path
	was, is *crdschema.Schema
}

// clear changes both copies.
func (f field) clear(judged func(*crdschema.Schema)) {
	judged(f.was)
	judged(f.is)
}

// compareSchema compares one field, and then those in it. shared is false inside
// an atomic value, where topology has no effect.
func (c *comparison) compareSchema(at crdschema.Path, before, after *crdschema.Schema, shared bool) {
	if reflect.DeepEqual(before, after) {
		return
	}
	if typeName(before) != typeName(after) {
		// Even a wider type breaks the clients that decode into the old one.
		c.report(typeChanged, at, changed{
			what: fmt.Sprintf("has changed its type from %s to %s", typeName(before), typeName(after)),
			fix:  inNewVersion,
		})
		return
	}
	f := field{at: at, was: new(*before), is: new(*after)}
	c.compareRequired(f)
	c.compareTopology(f, shared)
	c.compareBounds(f)
	c.compareValueRules(f)
	c.compareCEL(f)
	c.compareMembers(f, shared && crdschema.SharesMembers(before) && crdschema.SharesMembers(after))

	// These only document the field.
	f.clear(func(s *crdschema.Schema) {
		s.Title = ""
		s.Example = nil
		s.ExternalDocs = nil
	})
	reportUnexplained(c, at, f.was, f.is)
}

func typeName(s *crdschema.Schema) string {
	if s.XIntOrString {
		return "int-or-string"
	}
	return cmp.Or(s.Type, "any value")
}

func (c *comparison) compareMembers(f field, shared bool) {
	keepsUnknown := crdschema.KeepsUnknown(f.is)
	if crdschema.KeepsUnknown(f.was) && !keepsUnknown {
		c.report(fieldRemoved, f.at, changed{
			what: "no longer keeps unknown fields, so stored ones are pruned",
			fix:  "keep +kubebuilder:pruning:PreserveUnknownFields",
		})
	}
	for _, name := range crdschema.PropertyNames(f.was) {
		current := crdschema.Property(f.is, name)
		if current != nil {
			c.compareSchema(f.at.To(name), crdschema.Property(f.was, name), current, shared)
		} else if !keepsUnknown {
			c.report(fieldRemoved, f.at.To(name), changed{
				what: "is gone, so stored values are pruned and applies that set it are refused",
				fix:  "keep the field and mark it deprecated; " + inNewVersion,
			})
		}
	}
	oldItems, items := crdschema.Items(f.was), crdschema.Items(f.is)
	switch {
	case oldItems != nil && items != nil:
		c.compareSchema(f.at.To(crdschema.Each), oldItems, items, shared)
	case oldItems != nil && !keepsUnknown:
		c.report(typeChanged, f.at, changed{what: "is no longer a map", fix: inNewVersion})
	}
	f.clear(func(s *crdschema.Schema) {
		s.Properties = nil
		s.Items = nil
		s.AdditionalProperties = nil
		s.XPreserveUnknownFields = nil
	})
}

func (c *comparison) compareRequired(f field) {
	for _, name := range f.is.Required {
		property := crdschema.Property(f.is, name)
		hasDefault := property != nil && property.Default != nil
		if !slices.Contains(f.was.Required, name) && !hasDefault {
			c.report(fieldRequired, f.at.To(name), changed{
				what: "has become required",
				fix:  "make it +optional, or give it a default",
			})
		}
	}
	f.clear(func(s *crdschema.Schema) { s.Required = nil })
}

func (c *comparison) compareTopology(f field, shared bool) {
	if !sameTopology(f.was, f.is) {
		c.reportTopology(f, shared)
	}
	f.clear(func(s *crdschema.Schema) {
		s.XListType = nil
		s.XListMapKeys = nil
		s.XMapType = nil
	})
}

func (c *comparison) reportTopology(f field, shared bool) {
	const fix = "keep the old marker; or release the change on its own, tell users, and accept this finding"
	what := fmt.Sprintf("was %s and is now %s, ", describeTopology(f.was), describeTopology(f.is))
	nowAtomic := crdschema.TopologyOf(f.is) == crdschema.Atomic
	switch {
	case shared && nowAtomic:
		c.report(topologyChanged, f.at, changed{what: what + "so managers who shared it now conflict", fix: fix})
	case shared:
		c.report(topologyChanged, f.at, changed{what: what + "which changes who owns what in stored objects", fix: fix})
	case f.was.Type == "array" && !nowAtomic:
		c.report(tightened, f.at, changed{what: what + "so items that repeat are refused", fix: inNewVersion})
	}
}

func sameTopology(a, b *crdschema.Schema) bool {
	topology := crdschema.TopologyOf(a)
	if topology != crdschema.TopologyOf(b) {
		return false
	}
	return topology != crdschema.Map || slices.Equal(sortedKeys(a), sortedKeys(b))
}

func sortedKeys(list *crdschema.Schema) []string {
	return slices.Sorted(slices.Values(list.XListMapKeys))
}

func describeTopology(s *crdschema.Schema) string {
	topology := crdschema.TopologyOf(s)
	switch topology {
	case crdschema.Map:
		return "a map list keyed by " + strings.Join(sortedKeys(s), " and ")
	case crdschema.Set:
		return "a set"
	}
	return string(topology)
}
