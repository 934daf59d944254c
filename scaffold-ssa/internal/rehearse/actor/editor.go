package actor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Editor is a person who changes the operator's objects behind its back, with kubectl edit and kubectl delete.
type Editor struct {
	*world.World
	// name replaces kubectl's as the field manager.
	name string
}

func (e Editor) fieldManager() string { return cmp.Or(e.name, "kubectl-edit") }

// Edit is one leaf that the editor has changed.
type Edit struct {
	run.Action
	object   *world.Object
	do, undo operation
}

// Edit gives other values to the target's leaves in each object, and returns the edits that the server has stored.
func (e Editor) Edit(ctx context.Context, objects []*world.Object, target Target) ([]Edit, error) {
	stored := make([][]Edit, len(objects))
	err := world.WriteEach(ctx, e.World, objects, func(i int, o *world.Object) (err error) {
		stored[i], err = e.send(ctx, o, target.editsOf(o, e.fieldManager()))
		return err
	})
	return slices.Concat(stored...), err
}

// send tries all edits in one patch. If the server refuses that, it tries each by itself.
func (e Editor) send(ctx context.Context, o *world.Object, edits []Edit) ([]Edit, error) {
	var operations []operation
	for _, edit := range edits {
		operations = append(operations, edit.do)
	}
	isAccepted, err := e.patch(ctx, o, operations...)
	if isAccepted || err != nil || len(edits) == 1 {
		// A webhook may have put the old value back.
		return slices.DeleteFunc(edits, func(edit Edit) bool { return o.Last.Leaf(edit.Path) != edit.Value }), err
	}
	var stored []Edit
	for _, edit := range edits {
		one, err := e.send(ctx, o, []Edit{edit})
		if err != nil {
			return nil, err
		}
		stored = append(stored, one...)
	}
	return stored, nil
}

func (e Editor) Undo(ctx context.Context, edits []Edit) error {
	for _, edit := range edits {
		if _, err := e.patch(ctx, edit.object, edit.undo); err != nil {
			return err
		}
	}
	return nil
}

// patch takes operations that are all in the status, or all outside it.
func (e Editor) patch(ctx context.Context, o *world.Object, operations ...operation) (isAccepted bool, err error) {
	if len(operations) == 0 {
		return false, nil
	}
	var subresources []string
	if strings.HasPrefix(operations[0].Path, "/status/") {
		_, subresources = e.Cluster.Schema(o)
	}
	return e.Cluster.JSONPatch(ctx, e.fieldManager(), o, jsonobj.Encode(operations), subresources...)
}

// Delete deletes objects, and returns the deletions that the server has accepted.
func (e Editor) Delete(ctx context.Context, objects []*world.Object) ([]run.Action, error) {
	var actions []run.Action
	for _, o := range objects {
		action := run.Action{Actor: e.fieldManager(), Sample: o.Sample, Value: o.Last.Leaf(run.UID)}
		action.Object = o.ID
		switch err := e.Cluster.Delete(ctx, o, metav1.DeletePropagationBackground); {
		case err == nil:
			actions = append(actions, action)
		case !world.IsRefusal(err):
			return nil, err
		}
	}
	return actions, nil
}
