package checks

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

func init() {
	register(Check{
		Name: "deletion",
		Actions: []Action{
			{In: []Script{Edits}, Phase: deleting, Play: deleteInBackground},
			{In: []Script{Others}, Phase: deleting, Play: deleteInForeground},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(9, "deletion-incomplete",
				"A finalizer stays, or a deleted object is brought back."),
			Outcomes:      deletionFaults,
			NothingToTest: "the server refuses to delete it",
			Passed: func(judge.Tested) string {
				return "in the foreground and in the background, no finalizer stays and nothing is brought back"
			},
		},
	})
}

// deleteInBackground deletes the samples while the manager's cache lags, which is when an apply brings an object back.
func deleteInBackground(ctx context.Context, w *world.World) error {
	step := w.Begin("delete in the background")
	// Whatever else a stale cache leads to may differ between the builds, and be right under both.
	step.SkipsComparison = true
	if err := w.Manager.FreezeCache(ctx); err != nil {
		return err
	}
	for _, s := range w.Cluster.Samples { // not with WriteEach, which would let the cache catch up
		const when = "after the sample is deleted, while the cache lags"
		if err := (actor.User{World: w}).Delete(ctx, s, metav1.DeletePropagationBackground, when); err != nil {
			return err
		}
	}
	if err := w.Manager.SettleFromStaleCache(ctx); err != nil {
		return err
	}
	noteRecreated(step, 0, w.Run.IsSample)
	if err := collectGarbage(ctx, w, step); err != nil {
		return err
	}
	return w.End(ctx)
}

// deleteInForeground has the children go first, while the manager can still see their owner.
func deleteInForeground(ctx context.Context, w *world.World) error {
	step := w.Begin("delete in the foreground")
	err := world.WriteEach(ctx, w, w.Cluster.Samples, func(_ int, s *world.Sample) error {
		const when = "after the sample is deleted in the foreground"
		return actor.User{World: w}.Delete(ctx, s, metav1.DeletePropagationForeground, when)
	})
	if err == nil {
		err = w.Manager.Settle(ctx)
	}
	if err == nil {
		err = collectGarbage(ctx, w, step)
	}
	if err == nil {
		err = actor.GarbageCollector{World: w}.FinishForegroundDeletion(ctx)
	}
	if err == nil {
		err = w.Manager.Settle(ctx)
	}
	if err != nil {
		return err
	}
	noteRecreated(step, 0, w.Run.IsSample)
	return w.End(ctx)
}

// collectGarbage deletes the children, and then gives the manager the chance to create them again.
func collectGarbage(ctx context.Context, w *world.World, step *run.Step) error {
	collected, err := actor.GarbageCollector{World: w}.Collect(ctx)
	if err != nil {
		return err
	}
	// A goroutine of the manager's own may create one before the first reconcile of the resync.
	first := len(step.Requests)
	if err := w.Manager.Resync(ctx); err != nil {
		return err
	}
	noteRecreated(step, first, collected.Has)
	return nil
}

// noteRecreated looks for the creation of a deleted object in a step's requests, from the index first on.
func noteRecreated(step *run.Step, first int, wasDeleted func(run.ID) bool) {
	for _, request := range step.Requests[first:] {
		if request.Creates() && wasDeleted(request.Object) {
			step.Recreated = append(step.Recreated, request.Object)
		}
	}
}

func deletionFaults(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	add := func(question *judge.Question, id run.ID, path run.Path) {
		outcomes = append(outcomes, judge.Outcome{
			Question: question,
			Grade:    judge.Wrong,
			Sample:   step.Run.SampleOf[id],
			Location: run.Location{Object: id, Path: path},
			Covers:   run.Location{Object: id},
		})
	}
	for _, id := range step.Recreated {
		add(broughtBack, id, run.UID)
	}
	for _, id := range step.After.IDs() {
		if object := step.After[id]; object.GetDeletionTimestamp() != nil && len(object.GetFinalizers()) > 0 {
			add(keepsFinalizer, id, run.Finalizers)
		}
	}
	return outcomes
}

var broughtBack = &judge.Question{Name: "brings back", Describe: func(c judge.Answer) judge.Problem {
	at := c.Shown()
	p := judge.Problem{Message: fmt.Sprintf("%s is brought back, with a new %s, %s", at.Object, at.Path, c.When())}
	p.Cause = "the reconcile goes on during a deletion, and its write makes what is missing"
	p.Fix = "stop when the owner is gone or has a deletionTimestamp; " +
		"in an apply to the owner itself, send its metadata.uid"
	p.Requests = c.Step.Culprits(c.Location)
	return p
}}

var keepsFinalizer = &judge.Question{Name: "keeps a finalizer", Describe: func(c judge.Answer) judge.Problem {
	at, finalizers := c.Shown(), c.Redact.Value(c.Step.After, c.Location)
	return judge.Problem{
		Message:     fmt.Sprintf("%s keeps %s %s %s", at.Object, at.Path, finalizers, c.When()),
		Explanation: c.ExplainDifference(c.Step, c.Sample, judge.Difference{Location: c.Location, How: judge.Adds}),
	}
}}
