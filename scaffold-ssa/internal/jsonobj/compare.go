package jsonobj

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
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

// Missing lists what want holds and got does not. Order in lists is not compared,
// since a merge may put other managers' items anywhere.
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
			return missingItems(want, got, at.member(crdschema.Each))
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

// missingItems compares each wanted item with the one that is most like it. No item
// stands for two, or a short one could go missing unseen.
func missingItems(want, got List, item place) []Difference {
	// The largest choose first, as they fit the fewest, and those that are there before those that are not.
	want = slices.Clone(want)
	slices.SortStableFunc(want, func(a, b Value) int { return size(b) - size(a) })
	got = slices.Clone(got)
	want = slices.DeleteFunc(want, func(wanted Value) bool {
		i := slices.IndexFunc(got, func(candidate Value) bool { return len(missing(wanted, candidate, item)) == 0 })
		if i >= 0 {
			got = slices.Delete(got, i, i+1)
		}
		return i >= 0
	})

	var differences []Difference
	for _, wanted := range want {
		fewest := item.absent(wanted)
		best := -1
		for i, candidate := range got {
			if found := missing(wanted, candidate, item); best < 0 || weight(found) < weight(fewest) {
				fewest = found
				best = i
			}
		}
		if best >= 0 {
			got = slices.Delete(got, best, best+1)
		}
		differences = append(differences, fewest...)
	}
	return differences
}

func weight(differences []Difference) int {
	total := 0
	for _, d := range differences {
		total += size(d.Value)
	}
	return total
}

// size counts a value and all that it holds.
func size(v Value) int {
	count := 1
	switch v := v.(type) {
	case Object:
		for _, member := range v {
			count += size(member)
		}
	case List:
		for _, item := range v {
			count += size(item)
		}
	}
	return count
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
