package crdschema

import "k8s.io/apimachinery/pkg/api/equality"

// Difference is a field whose own keys differ in two schemas, or that has gained a
// member. Is is nil if the second schema does not name the field.
type Difference struct {
	Path    Path
	Was, Is *Schema
}

// Differences lists them, the deepest of a branch first. It judges none.
func Differences(was, is *Schema) []Difference { return differences(nil, was, is) }

func differences(at Path, was, is *Schema) []Difference {
	if is == nil {
		return []Difference{{Path: at, Was: was}}
	}
	var found []Difference
	for _, name := range PropertyNames(was) {
		found = append(found, differences(at.To(name), Property(was, name), Property(is, name))...)
	}
	if items := Items(was); items != nil {
		found = append(found, differences(at.To(Each), items, Items(is))...)
	}
	gained := Items(was) == nil && Items(is) != nil
	for name := range is.Properties {
		gained = gained || Property(was, name) == nil
	}
	if gained || !equality.Semantic.DeepEqual(withoutMembers(*was), withoutMembers(*is)) {
		found = append(found, Difference{Path: at, Was: was, Is: is})
	}
	return found
}

func withoutMembers(s Schema) Schema {
	s.Properties = nil
	s.Items = nil
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		s.AdditionalProperties = nil
	}
	return s
}
