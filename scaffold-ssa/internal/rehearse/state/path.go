package state

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Path names a place in an object. An item of a list goes by its key where it has one, so
// that it keeps its path when others come and go. The empty path is the whole object.
type Path string

// separator starts each step. No name has it.
const separator = "\x1f"

var plainName = regexp.MustCompile(`^[\w$-]+$`)

// PathOf leads through fields.
func PathOf(names ...string) Path {
	var p Path
	for _, name := range names {
		p = p.Field(name)
	}
	return p
}

// Field is the path of a field or a map's entry.
func (p Path) Field(name string) Path {
	if !plainName.MatchString(name) {
		return p.item(name)
	}
	return p + separator + "." + Path(name)
}

func (p Path) item(selector string) Path { return p + separator + "[" + Path(selector) + "]" }

// String is as in spec.containers[name=server].image.
func (p Path) String() string {
	return strings.TrimPrefix(strings.ReplaceAll(string(p), separator, ""), ".")
}

// In is how findings and the config name a field of a Kind.
func (p Path) In(kind string) string { return kind + strings.ReplaceAll(string(p), separator, "") }

// Parent is empty for a top-level field.
func (p Path) Parent() Path { return p[:max(0, strings.LastIndex(string(p), separator))] }

// Last is the name of the field that the path ends in.
func (p Path) Last() string { return p[len(p.Parent()):].String() }

// LastStep is as in .image or [name=server], and [Path.WithStep] takes it.
func (p Path) LastStep() string { return strings.TrimPrefix(string(p[len(p.Parent()):]), separator) }

// WithStep is the path that goes one step further.
func (p Path) WithStep(step string) Path { return p + separator + Path(step) }

var index = regexp.MustCompile(`^\[\d+\]$`)

// IsIndex reports whether the last step holds no text of the object's.
func (p Path) IsIndex() bool { return p.IsOrder() || index.MatchString(p.LastStep()) }

// Within reports whether p is other or lies below it.
func (p Path) Within(other Path) bool {
	return p == other || strings.HasPrefix(string(p), string(other)+separator)
}

// Place is a value in an object, with the ways to it.
type Place struct {
	Path  Path
	Value jsonobj.Value
	// Steps are the names and indexes on the way. They are valid until the next place is visited.
	Steps []string
	// Key is the field that tells the items of a list apart, if Value is such a list. IsKey marks that field.
	Key   string
	IsKey bool
}

// Pointer is the place as JSON patches name it.
func (p Place) Pointer() string {
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	var pointer string
	for _, step := range p.Steps {
		pointer += "/" + escape.Replace(step)
	}
	return pointer
}

// IsLeaf is true for a scalar, an empty object, and a list that holds no objects.
func (p Place) IsLeaf() bool {
	switch v := p.Value.(type) {
	case jsonobj.Object:
		return len(v) == 0
	case jsonobj.List:
		return !slices.ContainsFunc(v, isObject) && (p.Path != finalizers || len(v) == 0)
	}
	return true
}

func isObject(v jsonobj.Value) bool {
	_, ok := v.(jsonobj.Object)
	return ok
}

var finalizers = PathOf("metadata", "finalizers")

// Walk visits every place of an object but those that are null, each before what it holds, if visit wants that.
func Walk(object jsonobj.Object, visit func(Place) (descend bool)) {
	walk(Place{Value: object}, "", visit)
}

// walk takes the key of the list of which the place is an item.
func walk(at Place, key string, visit func(Place) bool) {
	enter := func(child Place, step string) {
		child.Steps = append(at.Steps, step) //nolint:gocritic // see Place.Steps
		if list, ok := child.Value.(jsonobj.List); ok {
			child.Key = keyOf(list)
		}
		if child.Value != nil && visit(child) && !child.IsLeaf() {
			walk(child, at.Key, visit)
		}
	}
	switch v := at.Value.(type) {
	case jsonobj.Object:
		for _, name := range jsonobj.Keys(v) {
			enter(Place{Path: at.Path.Field(name), Value: v[name], IsKey: name == key}, name)
		}
	case jsonobj.List:
		for i, item := range v {
			enter(Place{Path: itemPath(at.Path, at.Key, i, item), Value: item}, fmt.Sprint(i))
		}
	}
}

func itemPath(list Path, key string, index int, item jsonobj.Value) Path {
	switch {
	case key != "":
		return list.item(fmt.Sprintf("%s=%v", key, item.(jsonobj.Object)[key]))
	case list == finalizers:
		return list.item(fmt.Sprint(item))
	}
	return list.item(fmt.Sprint(index))
}

// keyOf finds the key by the items themselves, since an object of any Kind may turn up.
func keyOf(list jsonobj.List) string {
	for _, key := range []string{"mountPath", "name", "type", "path", "key", "containerPort", "port"} {
		seen := map[string]bool{}
		for _, item := range list {
			object, _ := item.(jsonobj.Object)
			switch value := object[key].(type) {
			case string, int64:
				seen[fmt.Sprint(value)] = true
			}
		}
		if len(seen) == len(list) && len(list) > 0 {
			return key
		}
	}
	return ""
}
