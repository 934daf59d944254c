package scenario

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// editor is the field manager of someone who meddles.
const editor = "kubectl-edit"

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
			if err := r.editEach(ctx, r.childrenOf(kind), kind, e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) editStatuses(ctx context.Context) error {
	samples := r.objects.sorted(func(o *object) bool { return o.isSample && o.last != nil })
	return r.editEach(ctx, samples, "sample", statusEdit)
}

// editEach takes the name of what the objects are.
func (r *run) editEach(ctx context.Context, objects []*object, kind string, e edit) error {
	taken := make([][]meddling, len(objects))
	err := writeEach(ctx, r, objects, func(i int, o *object) (err error) {
		taken[i], err = r.meddle(ctx, o, meddlingsOf(o, e))
		return err
	})
	all := slices.Concat(taken...)
	if err != nil || len(all) == 0 {
		return err
	}
	r.begin("edit the "+e.name+" of each "+kind, recording.Drift)
	left, err := r.awaitRepairs(ctx, all, "after someone has edited the "+kind)
	if err != nil {
		return err
	}
	// What the operator leaves might keep it from the next repair.
	for _, m := range left {
		if _, err := r.patch(ctx, m.of, m.undo); err != nil {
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

// meddle makes the edits of one object, and returns those that the server has taken.
func (r *run) meddle(ctx context.Context, o *object, all []meddling) ([]meddling, error) {
	var operations []operation
	for _, m := range all {
		operations = append(operations, m.do)
	}
	isTaken, err := r.patch(ctx, o, operations...)
	if isTaken || err != nil || len(all) == 1 {
		return slices.DeleteFunc(all, func(m meddling) bool { return o.last.Leaf(m.path) != m.spoilt }), err
	}
	var taken []meddling
	for _, m := range all {
		one, err := r.meddle(ctx, o, []meddling{m})
		if err != nil {
			return nil, err
		}
		taken = append(taken, one...)
	}
	return taken, nil
}

// patch takes operations that are all in the status, or all outside it.
func (r *run) patch(ctx context.Context, o *object, operations ...operation) (isTaken bool, err error) {
	if len(operations) == 0 {
		return false, nil
	}
	var subresources []string
	if _, status := r.server.schemaAt(o.ref); status != "" && strings.HasPrefix(operations[0].Path, "/status/") {
		subresources = append(subresources, status)
	}
	text := jsonobj.Encode(operations)
	options := metav1.PatchOptions{FieldManager: editor}
	revision, err := r.server.at(o.ref).Patch(ctx, o.ref.Name, types.JSONPatchType, text, options, subresources...)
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
			m := meddling{of: child, spoilt: child.last.Leaf(state.UID)}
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

// awaitRepairs ends the step, and returns what is not repaired even after a reconcile for another reason.
func (r *run) awaitRepairs(ctx context.Context, all []meddling, when string) (left []meddling, err error) {
	for _, m := range all {
		r.step.Did[m.of.owner] = recording.Deed{When: when}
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
		trial := recording.Trial{Question: recording.Repairs, Sample: m.of.owner, Unowned: m.isUnowned}
		trial.Spot = state.Spot{Object: m.of.id, Path: m.path}
		switch {
		case !m.isRepairedIn(r.step.After):
			trial.Grade = recording.Wrong
			left = append(left, m)
		case !m.isRepairedIn(byWatch) && !m.of.isSample: // many rightly do not watch their own status
			trial.Grade = recording.Partly
		}
		r.step.Trials = append(r.step.Trials, trial)
	}
	return left, nil
}
