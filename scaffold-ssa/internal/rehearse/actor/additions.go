package actor

import (
	"encoding/base64"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// This file has what a neighbour adds to an object.

// addMetadata adds a label, an annotation and a finalizer. A child also gets a second owner.
func addMetadata(content *unstructured.Unstructured, mark string, isChild bool) {
	name := "example.net/" + mark
	content.Object = jsonobj.With(content.Object, "true", "metadata", "labels", name)
	content.Object = jsonobj.With(content.Object, "true", "metadata", "annotations", name)
	content.SetFinalizers(append(content.GetFinalizers(), name))
	if isChild {
		content.SetOwnerReferences(append(content.GetOwnerReferences(), ownerNamed(mark)))
	}
}

func ownerNamed(mark string) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: "example.net/v1", Kind: "Neighbour", Name: mark, UID: types.UID(mark)}
}

// addCondition adds a condition with those fields that the Kind's conditions have.
func addCondition(content *unstructured.Unstructured, schema *crdschema.Schema, mark string) {
	if schema == nil {
		return
	}
	item := crdschema.At(schema, crdschema.Path{"status", "conditions", crdschema.Each})
	if item == nil {
		return
	}
	const time = "2020-01-01T00:00:00Z"
	condition := jsonobj.Object{
		"type": mark, "status": "True", "reason": "Neighbour", "message": "set by another operator",
		"lastTransitionTime": time, "lastUpdateTime": time,
	}
	maps.DeleteFunc(condition, func(name string, _ jsonobj.Value) bool { return crdschema.Member(item, name) == nil })
	conditions, _ := jsonobj.Get(content.Object, "status", "conditions").(jsonobj.List)
	content.Object = jsonobj.With(content.Object, append(conditions, condition), "status", "conditions")
}

// addItems adds to the lists and maps that controllers share on real clusters. An injector adds a sidecar, a variable
// and a volume to a Pod template. A registry's controller adds pull secrets to a ServiceAccount, and a tenant's
// adds subjects to a binding. A custom resource gets an item in its first list with keys.
func addItems(content *unstructured.Unstructured, schema *crdschema.Schema, mark string) {
	add := func(to jsonobj.Object, list string, item jsonobj.Object) {
		items, _ := to[list].(jsonobj.List)
		item["name"] = mark
		to[list] = append(items, item)
	}
	pod, _ := jsonobj.Get(content.Object, "spec", "template", "spec").(jsonobj.Object)
	containers, _ := pod["containers"].(jsonobj.List)
	switch kind := content.GetKind(); {
	case schema != nil:
		addKeyedItem(content, schema, mark)
	case len(containers) > 0:
		add(containers[0].(jsonobj.Object), "env", jsonobj.Object{"value": "true"})
		add(pod, "containers", jsonobj.Object{"image": "sidecar.invalid/sidecar:1"})
		add(pod, "volumes", jsonobj.Object{"emptyDir": jsonobj.Object{}})
	case kind == "ServiceAccount":
		add(content.Object, "secrets", jsonobj.Object{})
		add(content.Object, "imagePullSecrets", jsonobj.Object{})
	case kind == "RoleBinding" || kind == "ClusterRoleBinding":
		add(content.Object, "subjects", jsonobj.Object{"kind": "Group"})
	case kind == "ConfigMap" || kind == "Secret":
		value := base64.StdEncoding.EncodeToString([]byte(world.AddedSecret))
		content.Object = jsonobj.With(content.Object, value, "data", mark)
	}
}

func addKeyedItem(content *unstructured.Unstructured, schema *crdschema.Schema, mark string) {
	var additions []operation
	vary.WalkFields(content.Object, schema, func(f vary.Field) bool {
		list, _ := f.Value.(jsonobj.List)
		if len(list) == 0 || len(f.Schema.XListMapKeys) == 0 || len(additions) > 0 {
			return len(additions) == 0
		}
		first, _ := list[0].(jsonobj.Object)
		if key := f.Schema.XListMapKeys[0]; key == f.ListKey {
			if _, isText := first[key].(string); isText {
				additions = append(additions, operation{"add", f.Pointer() + "/-", jsonobj.With(first, mark, key)})
			}
		}
		return false
	})
	content.Object = patched(content.Object, additions...)
}
