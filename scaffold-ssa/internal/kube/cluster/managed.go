package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Ownership is a manager's Apply entry in an object's managedFields.
type Ownership struct {
	// Time is when the manager last changed something.
	Time   *metav1.Time
	fields *fieldpath.Set
}

// OwnershipOf finds a manager's Apply entry for the object or a subresource. If there is none, owned is empty.
func OwnershipOf(u *unstructured.Unstructured, manager, subresource string) (owned Ownership, found bool) {
	owned.fields = fieldpath.NewSet()
	for _, entry := range u.GetManagedFields() {
		isApply := entry.Operation == metav1.ManagedFieldsOperationApply
		if isApply && entry.Manager == manager && entry.Subresource == subresource && entry.FieldsV1 != nil {
			owned.Time = entry.Time
			err := owned.fields.FromJSON(entry.FieldsV1.GetRawReader())
			return owned, err == nil
		}
	}
	return owned, false
}

// Owns reports whether a manager's Apply entry has a field. The path cannot lead through a list.
func Owns(u *unstructured.Unstructured, manager string, at crdschema.Path) bool {
	var field fieldpath.Path
	for _, name := range at {
		field = append(field, fieldpath.FieldNameElement(name))
	}
	owned, _ := OwnershipOf(u, manager, "")
	return owned.fields.Has(field)
}

// NotIn lists the fields that the manager owns although they are not in the object that it sent. It cannot be a
// difference of two fieldpath sets, since an item that was sent may lack a key that the server has defaulted.
func (o Ownership) NotIn(sent jsonobj.Object) []string {
	var unsent []string
	for field := range o.fields.All() {
		if absent := firstAbsent(sent, field); absent != nil {
			unsent = append(unsent, absent.String())
		}
	}
	slices.Sort(unsent)
	return slices.Compact(unsent)
}

// firstAbsent follows a path through v, and returns it up to the first element that v lacks, or nil if v has all.
func firstAbsent(v jsonobj.Value, field fieldpath.Path) fieldpath.Path {
	for i, element := range field {
		var found bool
		switch {
		case element.FieldName != nil:
			fields, _ := v.(jsonobj.Object)
			v, found = fields[*element.FieldName]
		case element.Key != nil:
			items, _ := v.(jsonobj.List)
			v, found = findItem(items, *element.Key)
		default:
			return nil // an item of a set, which has no fields of its own
		}
		if !found {
			return field[:i+1]
		}
	}
	return nil
}

// findItem finds the item of a map list that has these keys.
func findItem(items jsonobj.List, keys value.FieldList) (jsonobj.Value, bool) {
	for _, item := range items {
		if fields, isObject := item.(jsonobj.Object); isObject && jsonobj.HasKeys(fields, keys) {
			return item, true
		}
	}
	return nil, false
}
