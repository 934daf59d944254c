package actor

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Editor is a person who changes the operator's objects behind its back, with kubectl edit and kubectl delete.
type Editor struct{ *world.World }

const editorName = "kubectl-edit"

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
		stored[i], err = e.send(ctx, o, target.editsOf(o))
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
	return e.Cluster.JSONPatch(ctx, editorName, o, jsonobj.Encode(operations), subresources...)
}

// Delete deletes objects, and returns the deletions that the server has accepted.
func (e Editor) Delete(ctx context.Context, objects []*world.Object) ([]run.Action, error) {
	var actions []run.Action
	for _, o := range objects {
		action := run.Action{Actor: editorName, Sample: o.Sample, Value: o.Last.Leaf(run.UID)}
		action.Object = o.ID
		isAccepted, err := e.Cluster.Delete(ctx, o, metav1.DeletePropagationBackground)
		if err != nil {
			return nil, err
		}
		if isAccepted {
			actions = append(actions, action)
		}
	}
	return actions, nil
}

// Target is a part of an object that people edit.
type Target struct {
	Name    string
	matches func(kind string, at run.Node) bool
	// limit is how many of the matching leaves are edited, since a large object has hundreds.
	limit int
}

var (
	// Content is what an operator surely means to decide, such as a ConfigMap's data or a container's image.
	Content  = Target{"content", isContent, 8}
	Replicas = Target{"replicas", isReplicas, 1}
	Label    = Target{"label", isLabel, 1}
	// Status is what a restore from a backup, or a person, may change in a sample.
	Status = Target{"status", isComputedStatus, 3}
)

func isReplicas(_ string, at run.Node) bool { return at.Path == run.PathOf("spec", "replicas") }

func isLabel(_ string, at run.Node) bool { return at.Path.Parent() == run.PathOf("metadata", "labels") }

// isContent takes any text outside the metadata and the status, for a Kind that it does not know.
func isContent(kind string, at run.Node) bool {
	_, isText := at.Value.(string)
	switch kind {
	case "ConfigMap", "Secret":
		return at.Tokens[0] == "data"
	case "Deployment", "StatefulSet", "DaemonSet", "CronJob", "Pod":
		return at.Path.Last() == "image" || at.Path.Last() == "value"
	case "Service":
		return at.Path.Parent() == run.PathOf("spec", "selector")
	}
	return isText && !at.IsListKey && !jsonobj.IsEnvelope(at.Tokens[0]) && at.Tokens[0] != "status"
}

// isComputedStatus leaves out what an operator reads back and does not compute anew: times, and the fields
// whose change gives a new time, which are a condition's status and observedGeneration.
func isComputedStatus(_ string, at run.Node) bool {
	text, _ := at.Value.(string)
	_, err := time.Parse(time.RFC3339, text)
	isTime := err == nil
	setsTime := at.Path.Last() == "status" || at.Path.Last() == "observedGeneration"
	return at.Tokens[0] == "status" && !at.IsListKey && !isTime && !setsTime
}

// editsOf picks leaves by the order of their paths, so that it picks the same ones however a build orders its lists.
func (t Target) editsOf(o *world.Object) []Edit {
	var edits []Edit
	run.Walk(o.Last.Object, func(at run.Node) bool {
		if !at.IsLeaf() || !t.matches(o.ID.Kind, at) {
			return at.Path != run.ManagedFields
		}
		other := another(at.Value, crdschema.Anything())
		if o.ID.IsSecret() && at.Tokens[0] == "data" {
			other = base64.StdEncoding.EncodeToString([]byte(world.EditedSecret))
		}
		if other != nil && !run.NeighbourMark.MatchString(at.Path.String()) {
			action := run.Action{Actor: editorName, Sample: o.Sample, Value: string(jsonobj.Encode(other))}
			action.Location = run.Location{Object: o.ID, Path: at.Path}
			edits = append(edits, Edit{Action: action, object: o, do: replace(at, other), undo: replace(at, at.Value)})
		}
		return true
	})
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Path, b.Path) })
	edits = edits[:min(len(edits), t.limit)]
	for i := range edits {
		edits[i].WasDefault = len(o.Last.Owners(edits[i].Path)) == 0
	}
	return edits
}
