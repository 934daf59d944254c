package run

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Owner is an entry of managedFields.
type Owner struct {
	Manager string
	// Applies says that it owns its fields by an apply, and not by an update.
	Applies bool
	// Fields has an atomic list or struct as one path.
	Fields []Path
}

// OwnsDirectly reports whether a path is the owner's by itself, and not only as a part of an atomic list or struct.
func (o Owner) OwnsDirectly(at Path) bool {
	return slices.ContainsFunc(o.Fields, func(p Path) bool { return p.Within(at) })
}

// Owners lists the field managers that own anything at or below a path.
func (o *Object) Owners(at Path) []Owner {
	if o == nil {
		return nil
	}
	var owners []Owner
	for _, entry := range o.GetManagedFields() {
		fields := fieldpath.NewSet()
		if entry.FieldsV1 == nil || fields.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
			continue
		}
		owner := Owner{Manager: entry.Manager, Applies: entry.Operation == metav1.ManagedFieldsOperationApply}
		for field := range fields.Leaves().All() {
			owner.Fields = append(owner.Fields, resolve(Node{Value: o.Object}, field)...)
		}
		// An update that writes an empty spec or status owns that struct, but not what others then put into it.
		owner.Fields = slices.DeleteFunc(owner.Fields, func(p Path) bool { return p == PathOf("spec") || p == Status })
		if owner.OwnsDirectly(at) || slices.ContainsFunc(owner.Fields, at.Within) {
			owners = append(owners, owner)
		}
	}
	return owners
}

// resolve turns a path of managedFields into ours, by finding the list items that it selects below a node.
func resolve(at Node, field fieldpath.Path) []Path {
	if len(field) == 0 {
		return []Path{at.Path}
	}
	if name := field[0].FieldName; name != nil {
		object, _ := at.Value.(jsonobj.Object)
		return resolve(Node{Path: at.Path.Field(*name), Value: object[*name]}, field[1:])
	}
	var paths []Path
	list, _ := at.Value.(jsonobj.List)
	for i, item := range list {
		if selects(field[0], item) {
			child := Node{Path: itemPath(at.Path, keyOf(list), i, item), Value: item}
			paths = append(paths, resolve(child, field[1:])...)
		}
	}
	return paths
}

// selects reports whether a path element stands for a list item.
func selects(element fieldpath.PathElement, item jsonobj.Value) bool {
	if element.Key == nil {
		return element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item))
	}
	object, _ := item.(jsonobj.Object)
	return jsonobj.HasKeys(object, *element.Key)
}
