package scenario

import (
	"context"
	"encoding/base64"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// editor is the field manager of someone who meddles.
const editor = "kubectl-edit"

// meddling is one edit of a child, or its deletion.
type meddling struct {
	child *object
	// path is empty for a deletion.
	path     state.Path
	do, undo operation
	// spoilt is the leaf that shows that it has not been repaired.
	spoilt    string
	isUnowned bool
}

// edit is a thing that people do to children.
type edit struct {
	name string
	// matches has the leaves to edit, of which the first so many are.
	matches func(kind string, at state.Place) bool
	most    int
}

var edits = []edit{
	{"content", isContent, 8},
	{"replicas", func(_ string, at state.Place) bool { return at.Path == state.PathOf("spec", "replicas") }, 1},
	{"label", func(_ string, at state.Place) bool { return at.Path.Parent() == state.PathOf("metadata", "labels") }, 1},
}

// isContent holds for what an operator surely means to decide. Of the Kinds that it does not know, any text will do.
func isContent(kind string, at state.Place) bool {
	_, isText := at.Value.(string)
	switch kind {
	case "ConfigMap", "Secret":
		return at.Steps[0] == "data"
	case "Deployment", "StatefulSet", "DaemonSet", "CronJob", "Pod":
		return at.Path.Last() == "image" || at.Path.Last() == "value"
	case "Service":
		return at.Path.Parent() == state.PathOf("spec", "selector")
	}
	return isText && !at.IsKey && !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, at.Steps[0])
}

// childKinds lists those of the children. Each has steps of its own: with all at once, the watch of one
// would cover for the others, and an operator that gives up at one would never get to them.
func (r *run) childKinds() []string {
	var kinds []string
	for _, child := range r.objects.children() {
		kinds = append(kinds, child.id.Kind)
	}
	return slices.Compact(kinds)
}

func (r *run) childrenOf(kind string) []*object {
	return slices.DeleteFunc(r.objects.children(), func(child *object) bool { return child.id.Kind != kind })
}

func (r *run) editChildren(ctx context.Context) error {
	for _, e := range edits {
		for _, kind := range r.childKinds() {
			if err := r.editEach(ctx, kind, e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) editEach(ctx context.Context, kind string, e edit) error {
	var all []meddling
	for _, child := range r.childrenOf(kind) {
		done, err := r.meddle(ctx, child, meddlingsOf(child, e))
		if err != nil {
			return err
		}
		all = append(all, done...)
	}
	if len(all) == 0 {
		return nil
	}
	r.begin("edit the "+e.name+" of each "+kind, recording.Drift)
	left, err := r.awaitRepairs(ctx, all, "after someone has edited the "+kind)
	if err != nil {
		return err
	}
	// What the operator leaves might keep it from the next repair.
	for _, m := range left {
		if _, err := r.patch(ctx, m.child, m.undo); err != nil {
			return err
		}
	}
	if len(left) == 0 {
		return nil
	}
	r.begin("take back the "+e.name+" of each "+kind, recording.Drift)
	r.step.TrialsOnly = true // only a build that has left something gets here
	if err := r.settle(ctx); err != nil {
		return err
	}
	return r.end(ctx)
}

func meddlingsOf(child *object, e edit) []meddling {
	var all []meddling
	state.Walk(child.last.Object, func(at state.Place) bool {
		if !at.IsLeaf() || !e.matches(child.id.Kind, at) || len(all) == e.most {
			return at.Path != state.ManagedFields
		}
		other := another(at.Value, crdschema.Anything())
		if child.id.IsSecret() && at.Steps[0] == "data" {
			other = base64.StdEncoding.EncodeToString([]byte("edited in a rehearsal"))
		}
		if other != nil && !recording.NeighbourMark.MatchString(at.Path.String()) {
			all = append(all, meddling{
				child:     child,
				path:      at.Path,
				do:        replace(at, other),
				undo:      replace(at, at.Value),
				spoilt:    string(jsonobj.Encode(other)),
				isUnowned: len(child.last.Holders(at.Path)) == 0,
			})
		}
		return true
	})
	return all
}

// meddle makes the edits of one child, and returns those that the server has taken.
func (r *run) meddle(ctx context.Context, child *object, all []meddling) ([]meddling, error) {
	var operations []operation
	for _, m := range all {
		operations = append(operations, m.do)
	}
	isTaken, err := r.patch(ctx, child, operations...)
	if isTaken || err != nil || len(all) == 1 {
		return slices.DeleteFunc(all, func(m meddling) bool { return child.last.Leaf(m.path) != m.spoilt }), err
	}
	var taken []meddling
	for _, m := range all {
		one, err := r.meddle(ctx, child, []meddling{m})
		if err != nil {
			return nil, err
		}
		taken = append(taken, one...)
	}
	return taken, nil
}

func (r *run) patch(ctx context.Context, o *object, operations ...operation) (isTaken bool, err error) {
	if len(operations) == 0 {
		return false, nil
	}
	options := metav1.PatchOptions{FieldManager: editor}
	revision, err := r.server.at(o.ref).Patch(ctx, o.ref.Name, types.JSONPatchType, jsonobj.Encode(operations), options)
	switch {
	case isAnswer(err):
		return false, nil
	case err != nil:
		return false, err
	}
	r.objects.saw(o, revision)
	return true, nil
}

func (r *run) deleteChildren(ctx context.Context) error {
	for _, kind := range r.childKinds() {
		r.begin("delete each "+kind, recording.Drift)
		var all []meddling
		for _, child := range r.childrenOf(kind) {
			m := meddling{child: child, spoilt: child.last.Leaf(state.UID)}
			isTaken, err := r.delete(ctx, child, metav1.DeletePropagationBackground)
			if err != nil {
				return err
			}
			if isTaken {
				all = append(all, m)
			}
		}
		if _, err := r.awaitRepairs(ctx, all, "after someone has deleted the "+kind); err != nil {
			return err
		}
	}
	return nil
}

func (m meddling) isRepairedIn(objects state.State) bool {
	now := objects[m.child.id]
	if m.path == "" {
		return now != nil && now.Leaf(state.UID) != m.spoilt
	}
	return now != nil && now.Leaf(m.path) != m.spoilt
}

// awaitRepairs ends the step, and returns what is not repaired even after a reconcile for another reason.
func (r *run) awaitRepairs(ctx context.Context, all []meddling, when string) (left []meddling, err error) {
	for _, m := range all {
		r.step.Did[m.child.owner] = recording.Deed{When: when}
	}
	err = r.settle(ctx)
	var byWatch state.State
	if err == nil {
		byWatch, err = r.objects.snapshot(ctx)
	}
	if err == nil && slices.ContainsFunc(all, func(m meddling) bool { return !m.isRepairedIn(byWatch) }) {
		_, err = r.force(ctx)
	}
	if err == nil {
		err = r.end(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, m := range all {
		trial := recording.Trial{Question: recording.Repairs, Sample: m.child.owner, Unowned: m.isUnowned}
		trial.Spot = state.Spot{Object: m.child.id, Path: m.path}
		switch {
		case !m.isRepairedIn(r.step.After):
			trial.Grade = recording.Wrong
			left = append(left, m)
		case !m.isRepairedIn(byWatch):
			trial.Grade = recording.Partly
		}
		r.step.Trials = append(r.step.Trials, trial)
	}
	return left, nil
}
