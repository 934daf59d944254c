package actor

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Neighbour is other operators, which add a label, a finalizer, a list item and a condition to the samples and their
// children. Each addition has a mark in its name, which [run.NeighbourMark] matches.
//
// One of them is the [Stranger]. The other is a namesake: it has the same field manager as the first build,
// as do all operators whose binaries are called "manager". The namesake writes only to the samples.
type Neighbour struct{ *world.World }

// Stranger is a field manager that no build has.
const Stranger = "neighbour"

// Add returns the additions that the server has accepted. The number of the visit goes into their marks.
func (n Neighbour) Add(ctx context.Context, visit int) ([]run.Action, error) {
	namesake := n.namesake()
	objects := n.hosts()
	additions := make([][]run.Action, len(objects))
	err := world.WriteEach(ctx, n.World, objects, func(i int, o *world.Object) error {
		// A child gets another mark than its sample, whose labels the operator may copy to it.
		names := map[int]string{0: Stranger, 1: namesake}
		if !o.IsSample {
			names = map[int]string{2: Stranger}
		}
		for _, number := range slices.Sorted(maps.Keys(names)) {
			mark := fmt.Sprintf("neighbour%d%d", visit, number)
			if err := n.addAs(ctx, names[number], o, mark); err != nil {
				return err
			}
			for _, added := range markedPaths(o.Last, mark) {
				at := run.Location{Object: o.ID, Path: added}
				additions[i] = append(additions[i], run.Action{Actor: names[number], Sample: o.Sample, Location: at})
			}
		}
		return nil
	})
	return slices.Concat(additions...), err
}

// Leave takes back everything that has a mark.
func (n Neighbour) Leave(ctx context.Context) error {
	return world.WriteEach(ctx, n.World, n.hosts(), func(_ int, o *world.Object) error {
		return errors.Join(
			n.Cluster.Update(ctx, Stranger, o, removeMarked),
			n.Cluster.Update(ctx, Stranger, o, removeMarked, "status"),
		)
	})
}

// hosts lists the samples and their children.
func (n Neighbour) hosts() []*world.Object {
	return n.Cluster.Objects(func(o *world.Object) bool { return o.Sample != "" })
}

// namesake returns the field manager under which the first build has created or updated objects.
func (n Neighbour) namesake() string {
	for _, request := range n.Run.Steps[0].Requests {
		if request.HasEffect && !request.IsApply && !request.IsHandOver && !request.IsHelpersPatch {
			return request.Manager
		}
	}
	return n.First.Install.Container.Binary.Name
}

// addAs sends three requests, since the server may refuse one addition and accept another.
func (n Neighbour) addAs(ctx context.Context, name string, o *world.Object, mark string) error {
	schema, status := n.Cluster.Schema(o)
	return errors.Join(
		n.Cluster.Update(ctx, name, o, func(u *unstructured.Unstructured) { addMetadata(u, mark) }),
		n.Cluster.Update(ctx, name, o, func(u *unstructured.Unstructured) { addItem(u, schema, mark) }),
		n.Cluster.Update(ctx, name, o, func(u *unstructured.Unstructured) { addCondition(u, schema, mark) }, status...),
	)
}

// markedPaths lists the entries and items that have a mark in their names.
func markedPaths(o *run.Object, mark string) []run.Path {
	var paths []run.Path
	run.Walk(o.Object, func(at run.Node) bool {
		isMarked := strings.Contains(at.Path.Last(), mark) || (at.Value == mark)
		if isMarked {
			paths = append(paths, at.Path)
		}
		return !isMarked && at.Path != run.ManagedFields
	})
	return paths
}

func removeMarked(content *unstructured.Unstructured) {
	var removals []operation
	run.Walk(content.Object, func(at run.Node) bool {
		item, _ := at.Value.(jsonobj.Object)
		isMarked := run.NeighbourMark.MatchString(at.Path.Last())
		for _, value := range item {
			text, _ := value.(string)
			isMarked = isMarked || (text != "" && run.NeighbourMark.FindString(text) == text)
		}
		if isMarked {
			removals = append(removals, remove(at))
		}
		return !isMarked && at.Path != run.ManagedFields
	})
	slices.Reverse(removals) // so that no index moves
	content.Object = patched(content.Object, removals...)
}

func addMetadata(content *unstructured.Unstructured, mark string) {
	name := "example.net/" + mark
	content.Object = jsonobj.With(content.Object, "true", "metadata", "labels", name)
	content.SetFinalizers(append(content.GetFinalizers(), name))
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

// addItem adds to a list or map that field managers can share: a custom resource's first list with keys,
// the variables of a Pod template, or the data of a ConfigMap or Secret.
func addItem(content *unstructured.Unstructured, schema *crdschema.Schema, mark string) {
	containers, _ := jsonobj.Get(content.Object, "spec", "template", "spec", "containers").(jsonobj.List)
	switch {
	case schema != nil:
		addKeyedItem(content, schema, mark)
	case len(containers) > 0:
		container, _ := containers[0].(jsonobj.Object)
		env, _ := container["env"].(jsonobj.List)
		container["env"] = append(env, jsonobj.Object{"name": mark, "value": "true"})
	case content.GetKind() == "ConfigMap" || content.GetKind() == "Secret":
		value := base64.StdEncoding.EncodeToString([]byte("added in a rehearsal"))
		content.Object = jsonobj.With(content.Object, value, "data", mark)
	}
}

func addKeyedItem(content *unstructured.Unstructured, schema *crdschema.Schema, mark string) {
	var additions []operation
	walkFields(content.Object, schema, func(f field) bool {
		list, _ := f.Value.(jsonobj.List)
		if len(list) == 0 || len(f.schema.XListMapKeys) == 0 || len(additions) > 0 {
			return len(additions) == 0
		}
		first, _ := list[0].(jsonobj.Object)
		if key := f.schema.XListMapKeys[0]; key == f.ListKey {
			if _, isText := first[key].(string); isText {
				additions = append(additions, operation{"add", f.Pointer() + "/-", jsonobj.With(first, mark, key)})
			}
		}
		return false
	})
	content.Object = patched(content.Object, additions...)
}
