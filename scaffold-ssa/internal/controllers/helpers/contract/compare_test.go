//go:build e2e

package contract

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// theirs is in the key or the value of everything that another manager adds, so that the comparison can recognise it.
const theirs = "theirs"

// contentOf returns an object without the values that the server picks for each object. For a Service's IP and node
// ports, it keeps whether they are set.
func contentOf(obj *unstructured.Unstructured) object {
	if obj == nil {
		return nil
	}
	content := obj.DeepCopy().Object
	ownToEach := []string{"name", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"}
	for _, name := range ownToEach {
		unstructured.RemoveNestedField(content, "metadata", name)
	}
	// The order of owner references means nothing.
	references, _ := content["metadata"].(object)["ownerReferences"].([]any)
	slices.SortFunc(references, func(a, b any) int { return strings.Compare(nameOf(a), nameOf(b)) })
	if obj.GetKind() == "Service" {
		spec := content["spec"].(object)
		spec["clusterIP"], spec["clusterIPs"] = spec["clusterIP"] != nil, nil
		for _, port := range spec["ports"].([]any) {
			port.(object)["nodePort"] = port.(object)["nodePort"] != nil
		}
	}
	return content
}

func countAdditions(value any) int { return strings.Count(asJSON(value), theirs) }

// withoutAdditions removes the one allowed difference from the helper's object: it may keep what other managers have
// added, where the classic call has removed it. That includes the structs and maps around an addition.
func withoutAdditions(helper, classic any) any {
	switch helper := helper.(type) {
	case object:
		others, _ := classic.(object)
		rest := object{}
		for name, value := range helper {
			other, has := others[name]
			text, _ := value.(string)
			isAddition := strings.Contains(text, theirs) || (other == nil && countAdditions([]any{name, value}) > 0)
			switch {
			case !isAddition:
				rest[name] = withoutAdditions(value, other)
			case has:
				rest[name] = other
			}
		}
		return rest
	case []any:
		others, _ := classic.([]any)
		rest := []any{}
		for _, item := range helper {
			isSame := func(other any) bool { return nameOf(other) == nameOf(item) }
			switch {
			case strings.Contains(nameOf(item), theirs) && !slices.ContainsFunc(others, isSame):
			case len(rest) < len(others):
				rest = append(rest, withoutAdditions(item, others[len(rest)]))
			default:
				rest = append(rest, item)
			}
		}
		return rest
	}
	return helper
}

func nameOf(item any) string {
	if fields, isObject := item.(object); isObject {
		item = fields["name"]
	}
	name, _ := item.(string)
	return name
}

// dropEmptyLists deletes empty lists, and also nulls, which is how nil lists are encoded.
func dropEmptyLists(value any) {
	switch value := value.(type) {
	case object:
		for name, member := range value {
			if list, isList := member.([]any); member == nil || (isList && len(list) == 0) {
				delete(value, name)
			}
			dropEmptyLists(member)
		}
	case []any:
		for _, item := range value {
			dropEmptyLists(item)
		}
	}
}
