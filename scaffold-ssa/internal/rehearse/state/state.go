// Package state owns objects as a rehearsal sees them: each field under a path, and who holds it.
// It must not know servers, builds or scenarios.
package state

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// ID names an object in every run. A name that the server or the clock has made is a pattern.
type ID struct{ Group, Kind, Namespace, Name string }

func (id ID) String() string {
	return strings.TrimSpace(id.Kind + " " + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/"))
}

// Compare puts IDs in order.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.String(), other.String()), cmp.Compare(id.Group, other.Group))
}

// IsSecret reports whether the object is a Secret.
func (id ID) IsSecret() bool { return id.Group == "" && id.Kind == "Secret" }

// Spot is a place in an object of a run.
type Spot struct {
	Object ID
	Path   Path
}

// Compare puts spots in order.
func (s Spot) Compare(other Spot) int {
	return cmp.Or(s.Object.Compare(other.Object), cmp.Compare(s.Path, other.Path))
}

// Within reports whether s is other or lies below it.
func (s Spot) Within(other Spot) bool { return s.Object == other.Object && s.Path.Within(other.Path) }

// State is the objects of a run at one moment. States share those that have not changed.
type State map[ID]*Object

// IDs lists the objects in order.
func (s State) IDs() []ID { return slices.SortedFunc(maps.Keys(s), ID.Compare) }

// Object is one revision of an object. Nothing changes it.
type Object struct {
	*unstructured.Unstructured
	// Leaves has each as JSON. The order of a list with keys is a leaf of its own, at [Order].
	Leaves map[Path]string
}

// UID is the leaf that tells an object from one that has been made again.
var UID = PathOf("metadata", "uid")

// ManagedFields is where the server says who holds what. It is no content.
var ManagedFields = PathOf("metadata", "managedFields")

// Order is where the order of a list's items is kept.
func Order(list Path) Path { return list.item("order") }

// IsOrder reports whether a path is such a one.
func (p Path) IsOrder() bool { return p == Order(p.Parent()) }

var notContent = []Path{
	PathOf("apiVersion"), PathOf("kind"),
	PathOf("metadata", "name"), PathOf("metadata", "namespace"), PathOf("metadata", "generateName"),
	PathOf("metadata", "resourceVersion"), PathOf("metadata", "generation"),
	PathOf("metadata", "creationTimestamp"), ManagedFields,
}

// NewObject keeps content.
func NewObject(content jsonobj.Object) *Object {
	o := &Object{Unstructured: &unstructured.Unstructured{Object: content}, Leaves: map[Path]string{}}
	Walk(content, func(at Place) bool {
		switch {
		case slices.Contains(notContent, at.Path):
			return false
		case at.IsLeaf():
			o.Leaves[at.Path] = string(jsonobj.Encode(at.Value))
		case at.Key != "" && hasOrder(at.Path):
			var keys jsonobj.List
			for _, item := range at.Value.(jsonobj.List) {
				keys = append(keys, item.(jsonobj.Object)[at.Key])
			}
			o.Leaves[Order(at.Path)] = string(jsonobj.Encode(keys))
		}
		return true
	})
	return o
}

// hasOrder is false for the lists whose order means nothing.
func hasOrder(list Path) bool {
	return !list.Within(PathOf("status")) && !list.Within(PathOf("metadata"))
}

// Leaf is empty if there is no such leaf, or no object.
func (o *Object) Leaf(at Path) string {
	if o == nil {
		return ""
	}
	return o.Leaves[at]
}

// Has reports whether there is anything at or below a path.
func (o *Object) Has(at Path) bool {
	if o == nil {
		return false
	}
	for leaf := range o.Leaves {
		if leaf.Within(at) {
			return true
		}
	}
	return false
}

// JSON is the value at any path, or empty.
func (o *Object) JSON(at Path) string {
	text := o.Leaf(at)
	if o == nil || text != "" {
		return text
	}
	Walk(o.Object, func(place Place) bool {
		if place.Path == at {
			text = string(jsonobj.Encode(place.Value))
		}
		return at.Within(place.Path)
	})
	return text
}

// Paths lists, in order, the leaves that any of the objects has. Some may be nil.
func Paths(objects ...*Object) []Path {
	var paths []Path
	for _, o := range objects {
		if o != nil {
			paths = slices.AppendSeq(paths, maps.Keys(o.Leaves))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Changed lists the leaves that differ between two revisions.
func Changed(before, after *Object) []Path {
	if before == after {
		return nil
	}
	return slices.DeleteFunc(Paths(before, after), func(p Path) bool { return before.Leaf(p) == after.Leaf(p) })
}

// TopmostMissing widens a path to the largest part that the object lacks as a whole.
func (o *Object) TopmostMissing(at Path) Path {
	for at.Parent() != "" && !o.Has(at.Parent()) {
		at = at.Parent()
	}
	return at
}
