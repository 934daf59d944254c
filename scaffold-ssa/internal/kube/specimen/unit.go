package specimen

import (
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Unit is a field that a manager can apply or omit independently of all others: a scalar, list, map or atomic struct
// that is not itself inside a list, map or atomic struct.
type Unit struct {
	Path crdschema.Path
	// Removable is true if the field disappears once no manager applies it.
	Removable bool
	// Other is a different value for the field, which makes a second manager conflict with the first. It may be nil.
	Other jsonobj.Value
}

// Units lists the draft's units outside the status subresource: scalars first, and in each group the shallowest first.
func (d *Draft) Units() []Unit {
	var scalars, others []Unit
	d.root.walk(func(n *node) bool {
		if len(n.path) == 1 && !body.has(d.target, n.name) {
			return false
		}
		if n.parent == nil || (n.isGranular() && !n.isCollection() && !n.isLeaf()) {
			return true
		}
		unit := Unit{Path: n.path, Removable: n.isRemovable(), Other: n.conflictingValue()}
		fields, isObject := n.value().(jsonobj.Object)
		switch {
		case n.isScalar():
			scalars = append(scalars, unit)
		case !isObject || len(fields) > 0:
			others = append(others, unit)
		}
		return false
	})
	byDepth := func(a, b Unit) int { return len(a.Path) - len(b.Path) }
	slices.SortStableFunc(scalars, byDepth)
	slices.SortStableFunc(others, byDepth)
	return append(scalars, others...)
}

func (n *node) isRemovable() bool {
	return !n.required && n.schema.Default == nil && !n.isOnlyFieldOfRequiredStruct()
}

// isOnlyFieldOfRequiredStruct reports whether n is the only field of a required struct. No apply can remove such a
// field: the server turns a struct that loses its last field into null, and then refuses that.
func (n *node) isOnlyFieldOfRequiredStruct() bool {
	holder := n.parent
	if holder.parent == nil || len(holder.schema.Properties) > 1 || holder.schema.Nullable ||
		holder.schema.Default != nil {
		return false
	}
	// Use the CRD's own schema, since a draft always requires spec.
	above := crdschema.At(n.draft.target.Schema(), holder.parent.path)
	return slices.Contains(above.Required, holder.name) || holder.isOnlyFieldOfRequiredStruct()
}

// conflictingValue returns the node's value with one scalar changed, or nil. It changes no list key and no item of a
// set, since that would add an item and cause no conflict.
func (n *node) conflictingValue() jsonobj.Value {
	var changeable *node
	n.walk(func(inner *node) bool {
		isKey := inner != n && slices.Contains(inner.parent.keyFields(), inner.name)
		if changeable == nil && inner.isScalar() && !isKey && inner.otherChoice() >= 0 {
			changeable = inner
		}
		return changeable == nil && (inner != n || crdschema.TopologyOf(n.schema) != crdschema.Set)
	})
	if changeable == nil {
		return nil
	}
	current := changeable.choice
	defer func() { changeable.choice = current }()
	changeable.choice = changeable.otherChoice()
	return n.value()
}

// otherChoice returns the index of a scalar's first candidate that differs from its current value, or -1.
func (n *node) otherChoice() int {
	return slices.IndexFunc(n.candidates(), func(v jsonobj.Value) bool { return !reflect.DeepEqual(v, n.value()) })
}
