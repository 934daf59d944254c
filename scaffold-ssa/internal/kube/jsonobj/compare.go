package jsonobj

import (
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Difference is a value of one object that another lacks, or holds otherwise.
type Difference struct {
	Path  crdschema.Path
	Value Value
	// Schema is nil for a field that the schema does not have.
	Schema *crdschema.Schema
	// Absent is true where the other object has no value at all.
	Absent bool
}

func (d Difference) String() string {
	return d.Path.String() + ": " + report.Clip(string(Encode(d.Value)), 80)
}

// IsNull reports whether the value is null.
func (d Difference) IsNull() bool { return d.Value == nil }

// IsZero reports whether the value is what Go writes for a string, number or bool that nobody has set.
func (d Difference) IsZero() bool { return d.Value != nil && reflect.ValueOf(d.Value).IsZero() }

// HasDefault reports whether the server would set the field by itself.
func (d Difference) HasDefault() bool { return d.Schema != nil && d.Schema.Default != nil }

// Describe names the first few differences.
func Describe(differences []Difference) string {
	var list []string
	for _, d := range differences {
		list = append(list, d.String())
	}
	return report.Some(slices.Compact(list), 3)
}

// Missing lists what want holds and got does not. Where managers share a list,
// its order is not compared, since a merge may put the others' items anywhere.
func Missing(want, got Object, schema *crdschema.Schema) []Difference {
	return missing(want, got, place{schema: schema})
}

// Added lists the values of got that have no counterpart in asked.
func Added(asked, got Object, schema *crdschema.Schema) []Difference {
	return slices.DeleteFunc(Missing(got, asked, schema), func(d Difference) bool { return !d.Absent })
}

// place is a field, with its schema if it has one.
type place struct {
	path   crdschema.Path
	schema *crdschema.Schema
}

func (p place) member(name string) place {
	switch {
	case p.schema == nil:
		return place{path: p.path.To(name)}
	case crdschema.Items(p.schema) != nil:
		return place{path: p.path.To(crdschema.Each), schema: crdschema.Items(p.schema)}
	}
	return place{path: p.path.To(name), schema: crdschema.Property(p.schema, name)}
}

func (p place) absent(v Value) []Difference {
	return []Difference{{Path: p.path, Value: v, Schema: p.schema, Absent: true}}
}

func missing(want, got Value, at place) []Difference {
	switch want := want.(type) {
	case Object:
		if got, ok := got.(Object); ok {
			return missingFields(want, got, at)
		}
	case List:
		if got, ok := got.(List); ok {
			return missingItems(want, got, at)
		}
	default:
		if want == got {
			return nil
		}
	}
	return []Difference{{Path: at.path, Value: want, Schema: at.schema}}
}

func missingFields(want, got Object, at place) []Difference {
	var differences []Difference
	for _, name := range Keys(want) {
		if other, ok := got[name]; ok {
			differences = append(differences, missing(want[name], other, at.member(name))...)
		} else {
			differences = append(differences, at.member(name).absent(want[name])...)
		}
	}
	return differences
}

// missingItems compares each wanted item with its counterpart. No item stands for
// two, or a short one could go missing unseen.
func missingItems(want, got List, list place) []Difference {
	item := list.member(crdschema.Each)
	// A merge puts items in any order. Otherwise, lists of one length have theirs in the same.
	isMerged := list.schema != nil && list.schema.Type == "array" &&
		crdschema.TopologyOf(list.schema) != crdschema.Atomic
	inOrder := len(want) == len(got)
	for i := 0; inOrder && isMerged && i < len(want); i++ {
		inOrder = isSameItem(want[i], got[i], list.schema)
	}
	got = slices.Clone(got)
	var differences []Difference
	for _, wanted := range want {
		counterpart := 0
		if !inOrder {
			counterpart = slices.IndexFunc(got, func(candidate Value) bool {
				if isMerged {
					return isSameItem(wanted, candidate, list.schema)
				}
				return len(missing(wanted, candidate, item)) == 0
			})
		}
		if counterpart < 0 {
			differences = append(differences, item.absent(wanted)...)
			continue
		}
		differences = append(differences, missing(wanted, got[counterpart], item)...)
		got = slices.Delete(got, counterpart, counterpart+1)
	}
	return differences
}

// isSameItem compares the items of a set, or the keys of those of a map list. A key may be left to its default.
func isSameItem(a, b Value, list *crdschema.Schema) bool {
	if len(list.XListMapKeys) == 0 {
		return reflect.DeepEqual(a, b)
	}
	x, _ := a.(Object)
	y, _ := b.(Object)
	return !slices.ContainsFunc(list.XListMapKeys, func(key string) bool {
		return x[key] != nil && y[key] != nil && !reflect.DeepEqual(x[key], y[key])
	})
}

// Leaves returns the schema's leaves that an object has a value for, by their written path.
func Leaves(o Object, schema *crdschema.Schema) map[string]crdschema.Path {
	leaves := map[string]crdschema.Path{}
	addLeaves(leaves, Content(o), place{schema: schema})
	return leaves
}

func addLeaves(leaves map[string]crdschema.Path, v Value, at place) {
	if at.schema == nil {
		return
	}
	if crdschema.IsLeaf(at.schema) {
		leaves[at.path.String()] = at.path
		return
	}
	switch v := v.(type) {
	case Object:
		for name, member := range v {
			addLeaves(leaves, member, at.member(name))
		}
	case List:
		for _, item := range v {
			addLeaves(leaves, item, at.member(crdschema.Each))
		}
	}
}
