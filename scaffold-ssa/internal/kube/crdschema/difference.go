package crdschema

import "k8s.io/apimachinery/pkg/api/equality"

// Difference is a field that has changed between two schemas: its own keywords differ, it has gained a property or
// items, or it is gone, in which case Is is nil. A change further down is a Difference of that nested field only.
type Difference struct {
	Path    Path
	Was, Is *Schema
}

// Differences lists the changed fields, children before their parents. It does not say which changes are harmful.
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
