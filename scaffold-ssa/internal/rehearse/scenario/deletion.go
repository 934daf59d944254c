package scenario

import (
	"context"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// atOnce has no grace period, at whose end only a kubelet would remove a Pod.
func atOnce(policy metav1.DeletionPropagation) metav1.DeleteOptions {
	return metav1.DeleteOptions{PropagationPolicy: &policy, GracePeriodSeconds: new(int64(0))}
}

// delete reports whether the server has taken the request.
func (r *run) delete(ctx context.Context, o *object, policy metav1.DeletionPropagation) (isTaken bool, err error) {
	err = r.server.at(o.ref).Delete(ctx, o.ref.Name, atOnce(policy))
	if err == nil {
		o.forget()
	}
	if isAnswer(err) {
		return false, nil
	}
	return err == nil, err
}

func (r *run) deleteSample(ctx context.Context, s *sample, policy metav1.DeletionPropagation, when string) error {
	isTaken, err := r.delete(ctx, s.object, policy)
	if isTaken {
		r.did(s.subject, recording.Deed{When: when})
	}
	return err
}

// deleteInBackground deletes while the manager's cache lags, which is when an apply brings an object back.
func (r *run) deleteInBackground(ctx context.Context) error {
	r.begin("delete in the background", recording.Deletion)
	r.step.TrialsOnly = true // what else a stale cache leads to may differ, and be right either way
	if _, err := r.ask(ctx, wire.Command{Action: wire.HoldFirmly}); err != nil {
		return err
	}
	for _, s := range r.samples { // writeEach would let the cache catch up
		const when = "after the sample is deleted, while the cache lags"
		if err := r.deleteSample(ctx, s, metav1.DeletePropagationBackground, when); err != nil {
			return err
		}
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
	err := writeEach(ctx, r, r.samples, func(_ int, s *sample) error {
		const when = "after the sample is deleted in the foreground"
		return r.deleteSample(ctx, s, metav1.DeletePropagationForeground, when)
	})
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
