package state

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Holder is a field manager that owns a field.
type Holder struct {
	Manager string
	Applies bool
	// Exactly is false for one that holds the field as a part of an atomic list or struct.
	Exactly bool
}

// Holders lists those that own anything at or below a path, by the object's managedFields.
func (o *Object) Holders(at Path) []Holder {
	if o == nil {
		return nil
	}
	var holders []Holder
	for _, entry := range o.GetManagedFields() {
		if entry.FieldsV1 == nil {
			continue
		}
		raw, _ := entry.FieldsV1.MarshalJSON() // it holds what the server has sent
		fields, _ := jsonobj.Decode(raw)
		owned := ownedPaths(Place{Value: o.Object}, fields)
		holder := Holder{Manager: entry.Manager, Applies: entry.Operation == metav1.ManagedFieldsOperationApply}
		holder.Exactly = slices.ContainsFunc(owned, func(p Path) bool { return p.Within(at) })
		if holder.Exactly || slices.ContainsFunc(owned, at.Within) {
			holders = append(holders, holder)
		}
	}
	return holders
}

// ownedPaths lists the ends of a field set, as far as the value has them.
func ownedPaths(at Place, fields jsonobj.Object) []Path {
	if len(fields) == 0 {
		return []Path{at.Path}
	}
	object, _ := at.Value.(jsonobj.Object)
	list, _ := at.Value.(jsonobj.List)
	var paths []Path
	for step, below := range fields {
		inner, _ := below.(jsonobj.Object)
		form, text, _ := strings.Cut(step, ":")
		// An Update that makes an empty struct owns that, and not what others put into it.
		if form == "f" && (len(inner) > 0 || !isOpen(at.Path.Field(text))) {
			paths = append(paths, ownedPaths(Place{Path: at.Path.Field(text), Value: object[text]}, inner)...)
		}
		for i, item := range list {
			if (form == "k" && hasKey(item, text)) || (form == "v" && string(jsonobj.Encode(item)) == text) {
				child := Place{Path: itemPath(at.Path, keyOf(list), i, item), Value: item}
				paths = append(paths, ownedPaths(child, inner)...)
			}
		}
	}
	return paths
}

// isOpen is true for the top-level fields, which are never atomic in practice.
func isOpen(at Path) bool { return at == PathOf("spec") || at == PathOf("status") }

func hasKey(item jsonobj.Value, text string) bool {
	object, _ := item.(jsonobj.Object)
	key, _ := jsonobj.Decode([]byte(text))
	for name, value := range key {
		if own, has := object[name]; has && string(jsonobj.Encode(own)) != string(jsonobj.Encode(value)) {
			return false
		}
	}
	return true
}
