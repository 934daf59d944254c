package specimen

import (
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Unit is a field that a manager can set or leave out by itself: a scalar, list, map or
// atomic struct that lies in no list, map or atomic struct.
type Unit struct {
	Path crdschema.Path
	// Removable says that the field is gone when nobody sets it.
	Removable bool
	// Other is a value over which two managers would conflict, or nil.
	Other jsonobj.Value
}

// Units lists those of the draft that are no part of a status subresource: the scalars first, and the shallowest.
func (d *Draft) Units() []Unit {
	var scalars, others []Unit
	d.root.walk(func(n *node) bool {
		if len(n.path) == 1 && !body.has(d.target, n.name) {
			return false
		}
		if n.parent == nil || (n.isGranular() && !n.isCollection() && !n.isLeaf()) {
			return true
		}
		unit := Unit{Path: n.path, Removable: n.isRemovable(), Other: n.other()}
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
	return !n.required && n.schema.Default == nil && !n.isAllOfRequiredStruct()
}

// isAllOfRequiredStruct reports whether a required struct has no other field. The server makes
// null of a struct that loses its last field, so no apply can remove this one.
func (n *node) isAllOfRequiredStruct() bool {
	holder := n.parent
	if holder.parent == nil || len(holder.schema.Properties) > 1 || holder.schema.Nullable ||
		holder.schema.Default != nil {
		return false
	}
	// The CRD's own schema, since a draft requires spec where that does not.
	above := crdschema.At(n.draft.target.Schema(), holder.parent.path)
	return slices.Contains(above.Required, holder.name) || holder.isAllOfRequiredStruct()
}

// other is the node's value with one scalar changed that does not tell an item from the others, or nil.
func (n *node) other() jsonobj.Value {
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

// otherChoice is that of a scalar's first candidate that it does not have now, or -1.
func (n *node) otherChoice() int {
	return slices.IndexFunc(n.candidates(), func(v jsonobj.Value) bool { return !reflect.DeepEqual(v, n.value()) })
}
