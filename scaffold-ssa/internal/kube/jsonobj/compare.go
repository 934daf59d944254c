package jsonobj

import (
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Difference is a value in one object that is absent or different in another.
type Difference struct {
	Path  crdschema.Path
	Value Value
	// Schema is nil for a field that the schema does not have.
	Schema *crdschema.Schema
	// Absent is true if the other object has no value there, and false if it has a different one.
	Absent bool
}

func (d Difference) String() string {
	return d.Path.String() + ": " + report.Clip(string(Encode(d.Value)), 80)
}

func (d Difference) IsNull() bool { return d.Value == nil }

// IsZero reports whether the value is "", 0 or false, which Go writes for a field that nobody has set.
func (d Difference) IsZero() bool { return d.Value != nil && reflect.ValueOf(d.Value).IsZero() }

// HasDefault reports whether the server would set the field by itself.
func (d Difference) HasDefault() bool { return d.Schema != nil && d.Schema.Default != nil }

// Describe lists the first few differences, for a message.
func Describe(differences []Difference) string {
	var list []string
	for _, d := range differences {
		list = append(list, d.String())
	}
	return report.ListFirst(slices.Compact(list), 3)
}

// Missing lists the values of want that are absent or different in got. The order of a set or map list is ignored,
// since the server may put other managers' items anywhere. The schema may be nil.
//
// structured-merge-diff's Compare would not do: it needs both objects to fit the schema, and does not look inside
// atomic values.
func Missing(want, got Object, schema *crdschema.Schema) []Difference {
	return missing(want, got, location{schema: schema})
}

// Added lists the values of got for which asked has no value at all.
func Added(asked, got Object, schema *crdschema.Schema) []Difference {
	return slices.DeleteFunc(Missing(got, asked, schema), func(d Difference) bool { return !d.Absent })
}

// location is a field's path and its schema, which is nil for an unknown field.
type location struct {
	path   crdschema.Path
	schema *crdschema.Schema
}

func (p location) member(name string) location {
	switch {
	case p.schema == nil:
		return location{path: p.path.To(name)}
	case crdschema.Items(p.schema) != nil:
		return location{path: p.path.To(crdschema.Each), schema: crdschema.Items(p.schema)}
	}
	return location{path: p.path.To(name), schema: crdschema.Property(p.schema, name)}
}

func (p location) absent(v Value) []Difference {
	return []Difference{{Path: p.path, Value: v, Schema: p.schema, Absent: true}}
}

func missing(want, got Value, at location) []Difference {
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

func missingFields(want, got Object, at location) []Difference {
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

// missingItems pairs each wanted item with one item of got, and compares the two. An item of got is used only once, or
// it could also match a second wanted item that has a subset of its fields, and hide the loss of that item.
func missingItems(want, got List, list location) []Difference {
	item := list.member(crdschema.Each)
	// Lists of equal length are compared by index, unless a merge has reordered them.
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

// isSameItem reports whether two items of a set are equal, or two items of a map list have the same keys. A key that
// one item omits counts as equal, since the server may default it.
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

// Leaves returns the paths of the schema's leaf fields that are set in an object, keyed by [crdschema.Path.String].
func Leaves(o Object, schema *crdschema.Schema) map[string]crdschema.Path {
	leaves := map[string]crdschema.Path{}
	addLeaves(leaves, Content(o), location{schema: schema})
	return leaves
}

func addLeaves(leaves map[string]crdschema.Path, v Value, at location) {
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
