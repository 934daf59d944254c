package scenario

import (
	"context"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// delete reports whether the server has taken the request.
func (r *run) delete(ctx context.Context, o *object, policy metav1.DeletionPropagation) (isTaken bool, err error) {
	options := metav1.DeleteOptions{PropagationPolicy: &policy, GracePeriodSeconds: new(int64(0))}
	err = r.server.at(o.ref).Delete(ctx, o.ref.Name, options)
	if err == nil {
		o.forget()
	}
	if isAnswer(err) {
		return false, nil
	}
	return err == nil, err
}

func (r *run) deleteSamples(ctx context.Context, policy metav1.DeletionPropagation, when string) error {
	return sideBySide(r.samples, func(_ int, s *sample) error {
		isTaken, err := r.delete(ctx, s.object, policy)
		if isTaken {
			r.did(s.subject, recording.Deed{When: when})
		}
		return err
	})
}

// deleteInBackground deletes while the manager's cache lags, which is when an apply brings an object back.
func (r *run) deleteInBackground(ctx context.Context) error {
	r.begin("delete in the background", recording.Deletion)
	r.step.TrialsOnly = true // what else a stale cache leads to may differ, and be right either way
	if _, err := r.ask(ctx, wire.Command{Action: wire.HoldFirmly}); err != nil {
		return err
	}
	err := r.deleteSamples(ctx, metav1.DeletePropagationBackground, "after the sample is deleted, while the cache lags")
	if err != nil {
		return err
	}
	r.queue.noteAnyChange()
	if _, err := r.settleAt(ctx, pace{first: r.queue.known(), alsoStale: true}); err != nil {
		return err
	}
	r.findReturns(r.step.Requests, r.result.IsSample)
	if err := r.collectGarbage(ctx); err != nil {
		return err
	}
	return r.endDeletion(ctx)
}

// deleteInForeground has the children go first, while the manager can still see their owner.
func (r *run) deleteInForeground(ctx context.Context) error {
	r.begin("delete in the foreground", recording.Deletion)
	err := r.deleteSamples(ctx, metav1.DeletePropagationForeground, "after the sample is deleted in the foreground")
	if err == nil {
		err = r.settle(ctx)
	}
	if err == nil {
		err = r.collectGarbage(ctx)
	}
	if err == nil {
		_, err = r.objects.snapshot(ctx)
	}
	if err != nil {
		return err
	}
	for _, s := range r.samples {
		err := r.update(ctx, s.object, "kube-controller-manager", "", func(content *unstructured.Unstructured) {
			content.SetFinalizers(slices.DeleteFunc(content.GetFinalizers(), func(name string) bool {
				return name == metav1.FinalizerDeleteDependents
			}))
		})
		if err != nil {
			return err
		}
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	r.findReturns(r.step.Requests, r.result.IsSample)
	return r.endDeletion(ctx)
}

// collectGarbage deletes, once, what a cluster's garbage collector would, and looks for what the manager makes again.
func (r *run) collectGarbage(ctx context.Context) error {
	collected := map[state.ID]bool{}
	for found := true; found; {
		found = false
		now, err := r.objects.snapshot(ctx)
		if err != nil {
			return err
		}
		for _, o := range r.objects.sorted(func(o *object) bool { return !collected[o.id] && r.isGarbage(o, now) }) {
			collected[o.id] = true
			found = true
			if _, err := r.delete(ctx, o, metav1.DeletePropagationBackground); err != nil {
				return err
			}
		}
	}
	start := len(r.step.Requests)
	if _, err := r.force(ctx); err != nil {
		return err
	}
	r.findReturns(r.step.Requests[start:], func(id state.ID) bool { return collected[id] })
	return nil
}

func (r *run) isGarbage(o *object, now state.State) bool {
	if o.last == nil || len(o.last.GetOwnerReferences()) == 0 {
		return false
	}
	return !slices.ContainsFunc(o.last.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		id, isOfRun := r.result.UIDs[string(reference.UID)]
		owner := now[id]
		stays := owner != nil && owner.GetUID() == reference.UID &&
			!slices.Contains(owner.GetFinalizers(), metav1.FinalizerDeleteDependents)
		return stays || !isOfRun
	})
}

// findReturns records the deleted objects that one of the requests has made.
func (r *run) findReturns(requests []recording.Request, wasDeleted func(state.ID) bool) {
	for _, request := range requests {
		if request.Code == http.StatusCreated && request.Subresource == "" && wasDeleted(request.Object) {
			r.step.Trials = append(r.step.Trials, recording.Trial{
				Question: recording.BringsBack,
				Sample:   r.result.Owners[request.Object],
				Spot:     state.Spot{Object: request.Object, Path: state.UID},
				Grade:    recording.Wrong,
			})
		}
	}
}

func (r *run) endDeletion(ctx context.Context) error {
	if err := r.end(ctx); err != nil {
		return err
	}
	for _, id := range r.step.After.IDs() {
		object := r.step.After[id]
		if object.GetDeletionTimestamp() == nil || len(object.GetFinalizers()) == 0 {
			continue
		}
		r.step.Trials = append(r.step.Trials, recording.Trial{
			Question: recording.KeepsFinalizer,
			Sample:   r.result.Owners[id],
			Spot:     state.Spot{Object: id, Path: state.PathOf("metadata", "finalizers")},
			Grade:    recording.Wrong,
		})
	}
	return nil
}

// cleanUp removes all that the run has made. It starts while the manager still serves its webhooks.
func (r *run) cleanUp(ctx context.Context) error {
	r.step = &recording.Step{} // what follows is no part of the recording
	if err := r.removeAll(ctx); err != nil {
		return err
	}
	if r.process != nil {
		r.process.Stop()
	}
	if err := r.removeAll(ctx); err != nil {
		return err
	}
	return r.server.log.Empty()
}

func (r *run) removeAll(ctx context.Context) error {
	if err := r.readLog(); err != nil {
		return err
	}
	for _, o := range r.objects.sorted(func(o *object) bool { return o.last != nil || o.isStale }) {
		err := r.remove(ctx, o)
		if isAnswer(err) {
			// A webhook protects it, or cannot be called.
			err = r.server.uninstall(ctx, isAdmission)
			if err == nil {
				err = retry(ctx, func() error { return r.remove(ctx, o) })
			}
		}
		if err != nil {
			return err
		}
		o.last = nil
		o.isStale = false
	}
	return nil
}

// remove deletes an object whatever holds it.
func (r *run) remove(ctx context.Context, o *object) error {
	at := r.server.at(o.ref)
	options := metav1.DeleteOptions{
		PropagationPolicy:  new(metav1.DeletePropagationBackground),
		GracePeriodSeconds: new(int64(0)),
	}
	err := at.Delete(ctx, o.ref.Name, options)
	if err == nil && (o.last == nil || len(o.last.GetFinalizers()) > 0) {
		noFinalizers := []byte(`{"metadata":{"finalizers":null}}`)
		_, err = at.Patch(ctx, o.ref.Name, types.MergePatchType, noFinalizers, metav1.PatchOptions{})
	}
	if err == nil && o.ref.Resource == namespaces {
		delete(r.server.namespaces, o.ref.Name)
		_, err = at.Update(ctx, named("Namespace", o.ref.Name), metav1.UpdateOptions{}, "finalize")
	}
	if apierrors.IsMethodNotSupported(err) {
		return nil // the server has never stored it
	}
	return client.IgnoreNotFound(err)
}
