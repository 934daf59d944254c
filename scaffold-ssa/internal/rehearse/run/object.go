package run

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unique"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// ID names the same object in every run. A name that the server or the clock made is replaced by a pattern.
type ID struct{ Group, Kind, Namespace, Name string }

func (id ID) String() string {
	return strings.TrimSpace(id.Kind + " " + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/"))
}

func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.String(), other.String()), cmp.Compare(id.Group, other.Group))
}

func (id ID) IsSecret() bool { return id.Group == "" && id.Kind == "Secret" }

// IsCustom reports whether the object is a custom resource, as far as its group tells.
func (id ID) IsCustom() bool {
	isOfKubernetes := strings.HasSuffix(id.Group, ".k8s.io") && scheme.Scheme.IsGroupRegistered(id.Group)
	return strings.Contains(id.Group, ".") && !isOfKubernetes
}

// Location is a field of an object or, with an empty path, the whole object.
type Location struct {
	Object ID
	Path   Path
}

func (l Location) Compare(other Location) int {
	return cmp.Or(l.Object.Compare(other.Object), cmp.Compare(l.Path, other.Path))
}

// Within reports whether l is other or lies below it.
func (l Location) Within(other Location) bool {
	return l.Object == other.Object && l.Path.Within(other.Path)
}

// Overlaps reports whether one of two locations lies within the other.
func (l Location) Overlaps(other Location) bool { return l.Within(other) || other.Within(l) }

// State is the objects of a run at one moment. States share the objects that have not changed between them.
type State map[ID]*Object

// IDs lists the objects in order.
func (s State) IDs() []ID { return slices.SortedFunc(maps.Keys(s), ID.Compare) }

func (s State) Leaf(at Location) string { return s[at.Object].Leaf(at.Path) }

// Object is one revision of an object, flattened so that it can be compared field by field.
// It is never changed. The methods in this package take nil for an object that does not exist.
type Object struct {
	*unstructured.Unstructured
	// leaves has the JSON of each [Node.IsLeaf]. The order of a list with keys is a leaf too: see [Path.IsOrder].
	leaves map[Path]string
	// compared is nil unless the object is a dependent: see derived.go.
	compared []Path
}

// bookkeeping lists the fields that only name an object or track its revisions. They are not compared.
var bookkeeping = []Path{
	PathOf("apiVersion"), PathOf("kind"),
	PathOf("metadata", "name"), PathOf("metadata", "namespace"), PathOf("metadata", "generateName"),
	PathOf("metadata", "resourceVersion"), PathOf("metadata", "generation"),
	PathOf("metadata", "creationTimestamp"), ManagedFields,
}

// NewObject does not copy content, so the caller must not change it afterwards.
func NewObject(content jsonobj.Object) *Object {
	o := &Object{Unstructured: &unstructured.Unstructured{Object: content}, leaves: map[Path]string{}}
	Walk(content, func(at Node) bool {
		orderMatters := !at.Path.Within(Status) && !at.Path.Within(PathOf("metadata"))
		switch {
		case slices.Contains(bookkeeping, at.Path):
			return false
		case at.IsLeaf():
			o.addLeaf(at.Path, string(jsonobj.Encode(at.Value)))
		case at.ListKey != "" && orderMatters:
			var keys jsonobj.List
			for _, item := range at.Value.(jsonobj.List) {
				keys = append(keys, item.(jsonobj.Object)[at.ListKey])
			}
			o.leaves[at.Path.order()] = string(jsonobj.Encode(keys))
		}
		return true
	})
	return o
}

// addLeaf joins the values of the entries whose keys differ only in a UID, and which so have one path.
func (o *Object) addLeaf(at Path, text string) {
	const between = "\n" // which the JSON of a value never has
	if others, isTaken := o.leaves[at]; isTaken {
		all := append(strings.Split(others, between), text)
		slices.Sort(all)
		text = strings.Join(all, between)
	}
	o.leaves[unique.Make(at).Value()] = text // a run keeps thousands of revisions, which have the same long paths
}

// Leaf returns the JSON of a leaf, or "" if there is none at the path.
func (o *Object) Leaf(at Path) string { return o.allLeaves()[at] }

// Field returns a value of the content, also one that is no leaf of a comparison. It is nil if there is none.
func (o *Object) Field(names ...string) jsonobj.Value { return jsonobj.Get(o.Object, names...) }

// Has reports whether there is anything at or below a path.
func (o *Object) Has(at Path) bool {
	for leaf := range o.allLeaves() {
		if leaf.Within(at) {
			return true
		}
	}
	return false
}

// JSON returns the value at any path, or "" if there is none.
func (o *Object) JSON(at Path) string {
	text := o.Leaf(at)
	if o == nil || text != "" {
		return text
	}
	Walk(o.Object, func(node Node) bool {
		if node.Path == at {
			text = string(jsonobj.Encode(node.Value))
		}
		return at.Within(node.Path)
	})
	return text
}

// TopmostMissing widens a path that the object lacks to the largest part that it lacks as a whole.
func (o *Object) TopmostMissing(at Path) Path {
	for at.Parent() != "" && !o.Has(at.Parent()) {
		at = at.Parent()
	}
	return at
}

// Paths lists, in order, the leaves that any of the objects has.
func Paths(objects ...*Object) []Path {
	var paths []Path
	for _, o := range objects {
		paths = slices.AppendSeq(paths, maps.Keys(o.allLeaves()))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Changed lists, in order, the leaves that differ between two revisions.
func Changed(before, after *Object) []Path {
	if before == after {
		return nil
	}
	var paths []Path
	for path, text := range before.allLeaves() {
		if after.Leaf(path) != text {
			paths = append(paths, path)
		}
	}
	for path := range after.allLeaves() {
		if before.Leaf(path) == "" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(paths, func(p Path) bool { return !before.isCompared(p) && !after.isCompared(p) })
}

func (o *Object) allLeaves() map[Path]string {
	if o == nil {
		return nil
	}
	return o.leaves
}

// Generations lists the leaves that hold an observedGeneration.
func (o *Object) Generations() []Path {
	var paths []Path
	for path := range o.allLeaves() {
		if path.IsGeneration() {
			paths = append(paths, path)
		}
	}
	return paths
}
