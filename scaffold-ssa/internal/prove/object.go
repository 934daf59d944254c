package prove

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// object is a JSON object, and value any JSON value, with whole numbers as int64.
type (
	object = map[string]any
	value  = any
)

func decode(data []byte) (o object, err error) {
	err = kjson.Unmarshal(data, &o)
	return o, err
}

func encode(v value) json.RawMessage {
	data, _ := json.Marshal(v) // it holds JSON values alone
	return data
}

// content is an object without the parts that every Kind has.
func content(o object) object {
	o = maps.Clone(o)
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		delete(o, name)
	}
	return o
}

// withField is a copy of an object with one field set.
func withField(o object, v value, path ...string) object {
	o = runtime.DeepCopyJSON(o)
	_ = unstructured.SetNestedField(o, v, path...) // the callers' paths lead through objects
	return o
}

// withoutField is a copy of an object without one field.
func withoutField(o object, path ...string) object {
	o = runtime.DeepCopyJSON(o)
	unstructured.RemoveNestedField(o, path...)
	return o
}

func fieldOf(o object, path ...string) (value, bool) {
	v, found, _ := unstructured.NestedFieldNoCopy(o, path...)
	return v, found
}

// difference is a value of one object that another lacks, or holds otherwise.
type difference struct {
	path   project.Path
	value  value
	schema *project.Schema
	// absent is true where the other object has no value at all.
	absent bool
}

func (d difference) String() string {
	return d.path.String() + ": " + report.Clip(string(encode(d.value)), 80)
}

func describe(differences []difference) string {
	var list []string
	for _, d := range differences {
		list = append(list, d.String())
	}
	return report.Some(slices.Compact(list), 3)
}

// notIn lists what want holds and got does not. Order in lists is not compared,
// since a merge may put other managers' items anywhere.
func notIn(want, got value, schema *project.Schema, path project.Path) (differences []difference) {
	switch want := want.(type) {
	case object:
		got, ok := got.(object)
		if !ok {
			break
		}
		for _, name := range sortedKeys(want) {
			inner, at := child(schema, path, name)
			if other, ok := got[name]; ok {
				differences = append(differences, notIn(want[name], other, inner, at)...)
			} else {
				differences = append(differences, difference{path: at, value: want[name], schema: inner, absent: true})
			}
		}
		return differences
	case []value:
		got, ok := got.([]value)
		if !ok {
			break
		}
		inner, at := child(schema, path, project.Each)
		for _, item := range want {
			nearest := []difference{{path: at, value: item, schema: inner, absent: true}}
			for i, other := range got {
				if d := notIn(item, other, inner, at); i == 0 || len(d) < len(nearest) {
					nearest = d
				}
			}
			differences = append(differences, nearest...)
		}
		return differences
	default:
		if want == got {
			return nil
		}
	}
	return []difference{{path: path, value: want, schema: schema}}
}

// child is the schema and path of a member of a value. The schema may be nil.
func child(schema *project.Schema, path project.Path, name string) (*project.Schema, project.Path) {
	switch {
	case schema == nil:
		return nil, path.To(name)
	case project.Items(schema) != nil:
		return project.Items(schema), path.To(project.Each)
	}
	return project.Property(schema, name), path.To(name)
}

// beyond lists the values of got that were not in asked.
func beyond(asked, got object, schema *project.Schema) []difference {
	return slices.DeleteFunc(notIn(got, asked, schema, nil), func(d difference) bool { return !d.absent })
}

func isDefault(d difference) bool { return d.schema != nil && d.schema.Default != nil }

// leafPaths adds the paths of the schema's leaves that a value holds.
func leafPaths(v value, schema *project.Schema, path project.Path, into map[string]bool) {
	if schema == nil {
		return
	}
	if isLeaf(schema) {
		into[path.String()] = true
		return
	}
	switch v := v.(type) {
	case object:
		for name, member := range v {
			inner, at := child(schema, path, name)
			leafPaths(member, inner, at, into)
		}
	case []value:
		for _, item := range v {
			leafPaths(item, project.Items(schema), path.To(project.Each), into)
		}
	}
}

// only keeps the part of a value that lies on a path, with the scalars beside
// it in list items, which may be their keys.
func only(v value, path project.Path, inItem bool) value {
	switch v := v.(type) {
	case object:
		kept := object{}
		for name, member := range v {
			_, isObject := member.(object)
			_, isList := member.([]value)
			switch {
			case len(path) == 0:
				return v
			case name == path[0] || path[0] == project.Each:
				kept[name] = only(member, path[1:], false)
			case inItem && !isObject && !isList:
				kept[name] = member
			}
		}
		return kept
	case []value:
		if len(path) > 0 {
			kept := make([]value, len(v))
			for i, item := range v {
				kept[i] = only(item, path[1:], true)
			}
			return kept
		}
	}
	return v
}

// unsent lists the fields that a manager's entry in managedFields claims, and
// that its apply did not hold. Keys of list items may come from defaults.
func unsent(claims object, sent value, path string) (paths []string) {
	for _, key := range sortedKeys(claims) {
		inner, _ := claims[key].(object)
		switch kind, name, _ := strings.Cut(key, ":"); kind {
		case "f":
			fields, _ := sent.(object)
			if member, ok := fields[name]; ok {
				paths = append(paths, unsent(inner, member, path+"."+name)...)
			} else {
				paths = append(paths, path+"."+name)
			}
		case "k":
			keys, _ := decode([]byte(name))
			items, _ := sent.([]value)
			i := slices.IndexFunc(items, func(item value) bool {
				return !slices.ContainsFunc(notIn(keys, item, nil, nil), func(d difference) bool { return !d.absent })
			})
			if i < 0 {
				paths = append(paths, path+name)
			} else {
				paths = append(paths, unsent(inner, items[i], path+project.Each)...)
			}
		}
	}
	return paths
}

func sortedKeys(o object) []string { return slices.Sorted(maps.Keys(o)) }
