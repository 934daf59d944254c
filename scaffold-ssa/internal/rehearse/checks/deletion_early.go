package checks

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// This file has the part of the check deletion that finds a finalizer which is added too late.

// unguarded is a write that the sample's deletion has to undo, and that comes before the one of its finalizer.
type unguarded struct {
	sample           *world.Sample
	write, finalizer run.Request
}

// deleteEarly creates and deletes the samples. If that shows an unguarded write, it does so again, with the deletion
// and a crash right after that write. Both are one step, so that the builds are compared whichever has such a write.
func deleteEarly(ctx context.Context, s *Scene) error {
	if err := s.clearAway(ctx, "make room for an early deletion", s.Cluster.Samples); err != nil {
		return err
	}
	step := s.Begin("create and delete")
	step.Occasion = "after the samples are deleted"
	if err := s.createEach(ctx, s.Cluster.Samples, asGiven); err != nil {
		return err
	}
	created := len(step.Requests)
	if err := deleteAndSettle(ctx, s); err != nil {
		return err
	}
	if _, err := s.Cluster.State(ctx); err != nil {
		return err
	}
	open := map[run.Subject]unguarded{}
	for _, sample := range s.Cluster.Samples {
		u, isFound := findUnguarded(sample, step.Requests[:created], step.Requests[created:])
		if isFound && sample.Object.Last == nil {
			open[sample.Object.Sample] = u
		}
	}
	if len(open) > 0 {
		if err := deleteAfter(ctx, s, open); err != nil {
			return err
		}
	}
	return s.End(ctx)
}

func findUnguarded(sample *world.Sample, creation, deletion []run.Request) (unguarded, bool) {
	id, subject := sample.Object.ID, sample.Object.Sample
	finalizer := slices.IndexFunc(creation, func(r run.Request) bool {
		return r.Object == id &&
			slices.ContainsFunc(r.Changed, func(p run.Path) bool { return p.Within(run.Finalizers) })
	})
	for _, write := range creation[:max(0, finalizer)] {
		isUndone := slices.ContainsFunc(deletion, func(r run.Request) bool {
			return r.Object == write.Object && r.Point.Sample == subject
		})
		if write.Point.Sample == subject && write.Object != id && isUndone {
			return unguarded{sample, write, creation[finalizer]}, true
		}
	}
	return unguarded{}, false
}

// deleteAfter creates all samples, since one may need another.
func deleteAfter(ctx context.Context, s *Scene, open map[run.Subject]unguarded) error {
	interrupt := func(request run.Request) (crashes bool, err error) {
		subject := request.Point.Sample
		u, isOpen := open[subject]
		if !isOpen || request.Point.Call != u.write.Point.Call {
			return false, nil
		}
		delete(open, subject)
		const format = "after the sample is deleted and the manager crashes, between the write of a %s (%s) " +
			"and that of the finalizer (%s)"
		when := fmt.Sprintf(format, u.write.Object.Kind, u.write.Line(), u.finalizer.Line())
		s.Run.LastStep().Occasion = when
		return true, s.User().Delete(ctx, u.sample, metav1.DeletePropagationBackground, when)
	}
	err := s.Manager.Interrupting(interrupt, func() error { return s.createEach(ctx, s.Cluster.Samples, asGiven) })
	if err != nil {
		return err
	}
	return deleteAndSettle(ctx, s)
}
