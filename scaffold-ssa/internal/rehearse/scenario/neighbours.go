package scenario

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// stranger is a field manager that no build has.
const stranger = "neighbour"

// addition is what a neighbour has put into an object.
type addition struct {
	to      *object
	path    state.Path
	manager string
}

// hostNeighbours has them come both before the upgrade, where a hand-over finds them, and after it.
func (r *run) hostNeighbours(ctx context.Context) error {
	r.begin("neighbours come", recording.Neighbours)
	early, err := r.addAsNeighbours(ctx, 1)
	if err == nil {
		early, err = r.checkAdditions(ctx, early)
	}
	if err != nil {
		return err
	}

	if err := r.takeOver(ctx, "restart among neighbours", recording.Neighbours); err != nil {
		return err
	}
	r.step.TrialsOnly = true // the upgrade check has the rest
	early, err = r.checkAdditions(ctx, early)
	if err != nil {
		return err
	}

	r.begin("more neighbours come", recording.Neighbours)
	late, err := r.addAsNeighbours(ctx, 2)
	if err == nil {
		_, err = r.checkAdditions(ctx, append(early, late...))
	}
	if err != nil {
		return err
	}

	r.begin("neighbours leave", recording.Neighbours)
	r.didToAll("after others have taken their additions back")
	err = writeEach(ctx, r, r.objects.ofSamples(), func(_ int, o *object) error {
		return errors.Join(
			r.update(ctx, o, stranger, "", removeMarked),
			r.update(ctx, o, stranger, "status", removeMarked),
		)
	})
	if err != nil {
		return err
	}
	return r.settleAndEnd(ctx)
}

// addAsNeighbours takes the number of the visit, which goes into the marks.
func (r *run) addAsNeighbours(ctx context.Context, visit int) ([]addition, error) {
	r.didToAll("after others have added to it")
	namesake := r.oldManagerName()
	hosts := r.objects.ofSamples()
	additions := make([][]addition, len(hosts))
	err := writeEach(ctx, r, hosts, func(index int, o *object) error {
		// A child's mark is not its sample's, whose labels the operator may copy.
		managers := map[int]string{0: stranger, 1: namesake}
		if !o.isSample {
			managers = map[int]string{2: stranger}
		}
		for _, number := range slices.Sorted(maps.Keys(managers)) {
			manager := managers[number]
			mark := fmt.Sprintf("neighbour%d%d", visit, number)
			if err := r.addAs(ctx, manager, o, mark); err != nil {
				return err
			}
			for _, path := range markedPaths(o.last, mark) {
				additions[index] = append(additions[index], addition{to: o, path: path, manager: manager})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// The manager may not watch for what they have changed, and would then come across it later.
	_, err = r.force(ctx)
	return slices.Concat(additions...), err
}

// addAs sends a request for each, since the server may refuse one and take another.
func (r *run) addAs(ctx context.Context, manager string, o *object, mark string) error {
	schema, status := r.server.schemaAt(o.ref)
	return errors.Join(
		r.update(ctx, o, manager, "", func(u *unstructured.Unstructured) { addMetadata(u, mark) }),
		r.update(ctx, o, manager, "", func(u *unstructured.Unstructured) { addItem(u, schema, mark) }),
		r.update(ctx, o, manager, status, func(u *unstructured.Unstructured) { addCondition(u, schema, mark) }),
	)
}

// oldManagerName is the one under which the first build has written without applying.
func (r *run) oldManagerName() string {
	for _, request := range r.result.Steps[0].Requests {
		// The helpers make under this name the writes that no apply can.
		isOfHelpers := strings.HasSuffix(request.Manager, "/patch")
		if request.HasEffect && !request.IsApply && !request.IsHandOver && !isOfHelpers {
			return request.Manager
		}
	}
	return r.first.Install.Container.Binary.Name
}

// update is what another operator's Update does. What the server refuses stays undone.
func (r *run) update(
	ctx context.Context, o *object, manager, subresource string, edit func(*unstructured.Unstructured),
) error {
	if o.last == nil {
		return nil
	}
	content := o.last.DeepCopy()
	edit(content)
	isStatus := func(p state.Path) bool { return p.Within(state.PathOf("status")) }
	changed := state.Changed(o.last, state.NewObject(content.Object))
	if len(changed) == 0 || (subresource != "" && !slices.ContainsFunc(changed, isStatus)) {
		return nil
	}
	var subresources []string
	if subresource != "" {
		subresources = append(subresources, subresource)
	}
	options := metav1.UpdateOptions{FieldManager: manager}
	revision, err := r.server.at(o.ref).Update(ctx, content, options, subresources...)
	if err == nil {
		r.objects.saw(o, revision)
	}
	if isAnswer(err) {
		return nil
	}
	return err
}

// checkAdditions ends the step, and returns the additions that are still there.
func (r *run) checkAdditions(ctx context.Context, additions []addition) ([]addition, error) {
	if err := r.end(ctx); err != nil {
		return nil, err
	}
	var kept []addition
	for _, a := range additions {
		now := r.step.After[a.to.id]
		trial := recording.Trial{Question: recording.Spares, Sample: a.to.owner, Detail: a.manager}
		trial.Spot = state.Spot{Object: a.to.id, Path: a.path}
		trial.IsOfNamesake = a.manager != stranger
		isClaimed := slices.ContainsFunc(now.Holders(a.path), func(h state.Holder) bool {
			return h.Applies && h.Exactly
		})
		switch {
		case !now.Has(a.path):
			trial.Grade = recording.Wrong
		case isClaimed:
			trial.Grade = recording.Partly
		default:
			kept = append(kept, a)
		}
		r.step.Trials = append(r.step.Trials, trial)
	}
	return kept, nil
}

// markedPaths lists the entries and items that have a mark in their names.
func markedPaths(o *state.Object, mark string) []state.Path {
	var paths []state.Path
	state.Walk(o.Object, func(at state.Place) bool {
		isMarked := strings.Contains(at.Path.Last(), mark) || (at.Value == mark)
		if isMarked {
			paths = append(paths, at.Path)
		}
		return !isMarked && at.Path != state.ManagedFields
	})
	return paths
}

func removeMarked(content *unstructured.Unstructured) {
	var removals []operation
	state.Walk(content.Object, func(at state.Place) bool {
		item, _ := at.Value.(jsonobj.Object)
		isMarked := recording.NeighbourMark.MatchString(at.Path.Last())
		for _, value := range item {
			text, _ := value.(string)
			isMarked = isMarked || (text != "" && recording.NeighbourMark.FindString(text) == text)
		}
		if isMarked {
			removals = append(removals, operation{Op: "remove", Path: at.Pointer()})
		}
		return !isMarked && at.Path != state.ManagedFields
	})
	slices.Reverse(removals) // so that no index moves
	content.Object = patched(content.Object, removals...)
}

func addMetadata(content *unstructured.Unstructured, mark string) {
	name := "example.net/" + mark
	content.Object = jsonobj.With(content.Object, "true", "metadata", "labels", name)
	content.SetFinalizers(append(content.GetFinalizers(), name))
}

// addCondition gives it the fields that the Kind's conditions have.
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

// addItem adds to a list that managers can share: a custom resource's first with keys, or a Pod template's variables.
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
		if key := f.schema.XListMapKeys[0]; key == f.Key {
			if _, isText := first[key].(string); isText {
				additions = append(additions, operation{"add", f.Pointer() + "/-", jsonobj.With(first, mark, key)})
			}
		}
		return false
	})
	content.Object = patched(content.Object, additions...)
}
