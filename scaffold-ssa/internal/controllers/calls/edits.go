package calls

import (
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file has the stubs for library functions that get or set an object's fields.

// metadataFields maps the name in each getter and setter of metav1.Object to the JSON name of its field.
var metadataFields = map[string]string{
	"Name": "name", "Namespace": "namespace", "GenerateName": "generateName", "UID": "uid",
	"ResourceVersion": "resourceVersion", "Generation": "generation", "CreationTimestamp": "creationTimestamp",
	"DeletionTimestamp": "deletionTimestamp", "Labels": "labels", "Annotations": "annotations",
	"Finalizers": "finalizers", "OwnerReferences": "ownerReferences", "ManagedFields": "managedFields",
}

// inMetadata returns the cells of a metadata field. Each of objects may be a whole object or its ObjectMeta.
func inMetadata(c *flow.Call, objects []*flow.Cell, name string) []*flow.Cell {
	var cells []*flow.Cell
	for _, object := range objects {
		path := []string{"metadata", name}
		if object.Step.Name == "metadata" || gotypes.Qualified(object.Type) == metaPackage+".ObjectMeta" {
			path = path[1:]
		}
		cells = append(cells, c.AtPath([]*flow.Cell{object}, path...)...)
	}
	return cells
}

// metadataCall is the stub for apimachinery's accessors of metadata, apiVersion and kind.
func (m *model) metadataCall(c *flow.Call) (flow.Value, bool) {
	name, object := c.Callee.Name(), c.Receiver.Cells
	if !isIn(c.Callee, gomod.APIMachinery) && name != "GVKForObject" {
		return flow.Value{}, false
	}
	getter, setter := metadataFields[strings.TrimPrefix(name, "Get")], metadataFields[strings.TrimPrefix(name, "Set")]
	switch {
	case getter != "" && len(c.Args) == 0 && strings.HasPrefix(name, "Get"):
		return c.Load(inMetadata(c, object, getter), c.Signature.Results().At(0).Type()), true
	case setter != "" && len(c.Args) == 1:
		c.Set(inMetadata(c, object, setter), c.Args[0].Value)
	case name == "GetObjectKind" || name == "GetObjectMeta" || name == "UnstructuredContent":
		return c.Receiver.Value, true
	case is(c.Callee, conditionsPackage, "Accessor"):
		return c.Returning(c.Args[0].Value), true
	case name == "SetUnstructuredContent":
		c.Add(object, c.Args[0].Value)
	case name == "SetKind" && len(c.Args) == 1:
		c.Set(c.AtPath(object, "kind"), c.Args[0].Value)
	case name == "SetAPIVersion" && len(c.Args) == 1:
		c.Set(c.AtPath(object, "apiVersion"), c.Args[0].Value)
	case name == "SetGroupVersionKind":
		kind := c.Args[0].Cells
		c.Set(c.AtPath(object, "kind"), c.ScalarAt(kind, "Kind"))
		for _, group := range c.ScalarAt(kind, "Group").Constants() {
			c.Add(c.AtPath(object, "apiVersion"), flow.String(group+"/"))
		}
	case is(c.Callee, schemaPackage, "WithKind"):
		kind := newResultWith(c, "Kind", c.Args[0].Value)
		c.Set(c.AtPath(kind.Cells, "Group"), c.ScalarAt(object, "Group"))
		return kind, true
	case name == "GVKForObject":
		return c.Returning(m.kindAsValue(c, c.Args[0].Cells)), true
	case name == "GroupVersionKind":
		return m.kindAsValue(c, object), true
	default:
		return flow.Value{}, false
	}
	return flow.Value{}, true
}

// kindAsValue returns a GroupVersionKind with the Kinds that the objects may have.
func (m *model) kindAsValue(c *flow.Call, objects []*flow.Cell) flow.Value {
	result := c.New()
	for _, object := range objects {
		for _, kind := range m.kindsOf(c.Event, object) {
			if kind.Name != "" {
				c.Add(c.AtPath(result.Cells, "Kind"), flow.String(kind.Name))
			}
		}
	}
	return result
}

// editingCall is the stub for functions that edit finalizers, owner references, labels, conditions, maps and slices.
func editingCall(c *flow.Call) (flow.Value, bool) {
	name := c.Callee.Name()
	switch {
	case isUtil(c.Callee, "AddFinalizer", "RemoveFinalizer"):
		c.Add(inMetadata(c, c.Args[0].Cells, "finalizers"), c.Args[1].Value)
	case isUtil(c.Callee, name) && strings.HasSuffix(name, "Reference") && !strings.HasPrefix(name, "Has"):
		c.Add(inMetadata(c, c.Args[1].Cells, "ownerReferences"), flow.Value{})
	case is(c.Callee, metaPackage, "SetMetaDataLabel", "SetMetaDataAnnotation"):
		entries := inMetadata(c, c.Args[0].Cells, strings.ToLower(strings.TrimPrefix(name, "SetMetaData"))+"s")
		c.SetEntry(flow.Ref(entries...), c.Args[1].Value, c.Args[2].Value)
	case is(c.Callee, conditionsPackage, "SetStatusCondition"):
		setCondition(c)
	case is(c.Callee, conditionsPackage, "RemoveStatusCondition"):
		c.Set(c.AtPath([]*flow.Cell{addItem(c, c.Args[0].Cells)}, "type"), c.Args[1].Value)
	case is(c.Callee, conditionsPackage, "FindStatusCondition"):
		return flow.Ref(slices.Concat(c.AtPath(c.Args[0].Cells, foundItem), c.Items(c.Args[0].Cells))...), true
	case len(c.Args) > 0 && (strings.HasPrefix(name, "SetLastApplied") || name == "CreateApplyAnnotation"):
		c.Add(c.AtPath(inMetadata(c, c.Args[0].Cells, "annotations"), "last-applied"), flow.Value{})
	case name == "Copy" && c.Callee.Pkg().Name() == "maps":
		c.Add(c.Args[0].Cells, c.Args[1].Value)
	case is(c.Callee, "slices", "Clone", "Insert", "Delete", "DeleteFunc", "Compact", "CompactFunc", "Clip", "Grow"):
		// The result has the items of the lists that are given.
		var items flow.Value
		for _, arg := range c.Args {
			if _, isList := arg.Type.Underlying().(*types.Slice); isList {
				items = items.Or(arg.Value)
			}
		}
		return items, true
	case name == "To" && c.Callee.Pkg().Name() == "ptr":
		pointer := c.New()
		c.Set(pointer.Cells, c.Args[0].Value)
		return pointer, true
	case c.Callee.Pkg().Path() == unstructuredPackage && strings.Contains(name, "Nested"):
		return nested(c), true
	default:
		return flow.Value{}, false
	}
	return flow.Value{}, true
}

// addItem appends a new item to lists, and returns its cell.
func addItem(c *flow.Call, lists []*flow.Cell) *flow.Cell {
	more := &flow.Cell{}
	c.Add(lists, flow.Ref(more))
	return more.Child(flow.Step{Name: "0", IsItem: true}, nil)
}

// setCondition models meta.SetStatusCondition. Unless the caller gives a lastTransitionTime, that comes from the clock,
// or from the condition that the list has already.
func setCondition(c *flow.Call) {
	earlier := c.Scalar(c.Args[0].Cells)
	item := []*flow.Cell{addItem(c, c.Args[0].Cells)}
	c.Copy(item, c.Args[1].Cells)
	time := c.AtPath(item, "lastTransitionTime")
	if len(c.Scalar(time).Sources) == 0 {
		c.AddInput(time, flow.Clock, c.Callee.Name())
	}
	c.Add(time, c.Derive(earlier))
}

// nested models unstructured.NestedMap, SetNestedField and their like.
func nested(c *flow.Call) flow.Value {
	cells := c.Args[0].Cells
	for _, item := range c.Items(c.Args[len(c.Args)-1].Cells) {
		name := flow.AnyKey
		if names := c.Scalar([]*flow.Cell{item}).Constants(); len(names) == 1 {
			name = names[0]
		}
		cells = c.AtPath(cells, name)
	}
	switch name := c.Callee.Name(); {
	case strings.HasPrefix(name, "Set"):
		c.Set(cells, c.Args[1].Value)
	case strings.HasPrefix(name, "Remove"):
		c.Set(cells, flow.Value{})
	default:
		return c.Returning(c.Load(cells, c.Signature.Results().At(0).Type()))
	}
	return flow.Value{}
}
