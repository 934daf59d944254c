package checks

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name: "deletion",
		Actions: []Action{
			{In: []Script{Edits}, Phase: deleting, Play: deleteInBackground},
			{In: []Script{Edits}, Phase: deleting, Play: deleteEarly},
			{In: []Script{Creations, Others, Changed}, Phase: deleting, Play: deleteInForeground},
			{In: []Script{Creations}, Phase: deletingVariation, Play: deletePlainly},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankDeletion, "deletion-incomplete",
				"A finalizer or a child stays, a deleted object is brought back, "+
					"or one is collected that used to stay."),
			Exceptions: []judge.Exception{{Severity: report.Off, Holds: func(c judge.Comparison) bool {
				return c.How == judge.Adds && c.Path == "" && mustGo(c.New, c.Object)
			}}},
			NeedsCollector: true,
			Outcomes:       deletionFaults,
			NothingToTest:  "the server refuses to delete it",
			Passed: func(judge.Tested) string {
				return "in the foreground and in the background, no finalizer stays and nothing is brought back"
			},
		},
	})
}

// deleteInBackground deletes the samples while the manager's cache lags, which is when an apply brings an object back.
func deleteInBackground(ctx context.Context, s *Scene) error {
	step := s.Begin("delete in the background")
	// Whatever else a stale cache leads to may differ between the builds, and be right under both.
	step.SkipsComparison = true
	if err := s.Manager.FreezeCache(ctx); err != nil {
		return err
	}
	for _, sample := range s.Samples() { // not with WriteEach, which would let the cache catch up
		const when = "after the sample is deleted, while the cache lags"
		if err := s.User().Delete(ctx, sample, metav1.DeletePropagationBackground, when); err != nil {
			return err
		}
	}
	err := s.Kubernetes.Without(func() error { return s.Manager.SettleFromStaleCache(ctx) })
	if err == nil {
		err = collectGarbage(ctx, s, step)
	}
	if err == nil {
		err = s.Manager.Settle(ctx)
	}
	if err != nil {
		return err
	}
	noteRecreated(step, 0, s.Run.IsSample)
	return s.End(ctx)
}

// deletePlainly is the quickest deletion, for each variation.
func deletePlainly(ctx context.Context, s *Scene) error {
	if len(s.Samples()) == 0 {
		return nil
	}
	step := s.Begin("delete")
	if err := deleteAndSettle(ctx, s); err != nil {
		return err
	}
	noteRecreated(step, 0, func(id run.ID) bool {
		return step.Descriptions[s.Run.SampleOf[id]].When != "" && s.Run.IsSample(id)
	})
	return s.End(ctx)
}

func deleteAndSettle(ctx context.Context, s *Scene) error {
	for _, sample := range s.Samples() {
		const when = "after the sample is deleted"
		if err := s.User().Delete(ctx, sample, metav1.DeletePropagationBackground, when); err != nil {
			return err
		}
	}
	return s.Manager.Settle(ctx)
}

// deleteInForeground has the children go first, while the manager can still see their owner. On a cluster, the manager
// and the garbage collector race each other. So in one script the manager is quicker, and in another the collector.
func deleteInForeground(ctx context.Context, s *Scene) error {
	if !s.Kubernetes.Exists() { // the deletion would never end
		return deletePlainly(ctx, s)
	}
	step := s.Begin("delete in the foreground")
	defer func() { s.Kubernetes.Spared = nil }()
	for _, sample := range s.Samples() {
		s.Kubernetes.Spared = append(s.Kubernetes.Spared, string(sample.Object.Last.GetUID()))
	}
	err := world.WriteEach(ctx, s.World, s.Samples(), func(_ int, sample *world.Sample) error {
		const when = "after the sample is deleted in the foreground"
		return s.User().Delete(ctx, sample, metav1.DeletePropagationForeground, when)
	})
	if err == nil && s.Script != Others {
		err = s.Kubernetes.Without(func() error { return s.Manager.Settle(ctx) })
	}
	if err == nil {
		err = collectGarbage(ctx, s, step)
	}
	if s.Kubernetes.Spared = nil; err == nil {
		err = s.Manager.Settle(ctx)
	}
	if err != nil {
		return err
	}
	noteRecreated(step, 0, s.Run.IsSample)
	return s.End(ctx)
}

// collectGarbage has the children deleted, and then gives the manager one chance to create them again.
func collectGarbage(ctx context.Context, s *Scene, step *run.Step) error {
	if _, err := s.Kubernetes.TakeTurn(ctx); err != nil {
		return err
	}
	// A goroutine of the manager's own may create one before the first reconcile of the resync.
	first := len(step.Requests)
	if err := s.Kubernetes.Without(func() error { return s.Manager.Resync(ctx) }); err != nil {
		return err
	}
	noteRecreated(step, first, step.HasCollected)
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
		object, sample := step.After[id], step.Run.SampleOf[id]
		switch {
		case object.GetDeletionTimestamp() != nil && slices.ContainsFunc(object.GetFinalizers(), isOperators):
			add(keepsFinalizer, id, run.Finalizers)
		case mustGo(step, id) && !slices.Contains(step.Recreated, id):
			at := run.Location{Object: id}
			outcomes = append(outcomes, judge.Outcome{
				Question: outlives, Grade: judge.Wrong, Sample: sample, Location: at,
			})
		}
	}
	return outcomes
}

// isOperators is false for the finalizer with which an owner waits for a dependent, which is then the one at fault.
func isOperators(finalizer string) bool { return finalizer != metav1.FinalizerDeleteDependents }

// mustGo reports whether an object is a child of a sample that a step has deleted. Without a garbage collector, one
// with an owner stays.
func mustGo(step judge.Step, id run.ID) bool {
	_, isDescribed := step.Descriptions[step.Run.SampleOf[id]]
	object := step.After[id]
	return isDescribed && object != nil && !step.Run.Inputs[id] && !object.IsDependent() &&
		object.GetDeletionTimestamp() == nil && (!step.Run.LacksKubernetes || len(object.GetOwnerReferences()) == 0)
}

var outlives = &judge.Question{Name: "outlives", Describe: func(c judge.Answer) judge.Problem {
	p := judge.Problem{Message: fmt.Sprintf("%s is left behind %s", c.Shown().Object, c.When())}
	p.IsUsual = true // many operators keep a volume or a Secret on purpose
	p.Fix = "give it an owner reference; or, if it is in another namespace or in none, delete it in a finalizer"
	p.Field = run.OwnerReferences
	if len(c.Step.After[c.Object].GetOwnerReferences()) == 0 {
		p.Cause = "it has no owner reference"
	}
	if c.Object.IsSecret() || c.Object.Kind == "PersistentVolumeClaim" {
		p.IfMeant = report.Warning
	}
	return p
}}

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
	_, finalizers := c.Redact.Values(nil, c.Step.After, c.Location)
	at := c.Shown()
	p := judge.Problem{Message: fmt.Sprintf("%s keeps %s %s %s", at.Object, at.Path, finalizers, c.When())}
	p.Explanation = c.ExplainDifference(c.Step, c.Sample, judge.Difference{Location: c.Location, How: judge.Adds})
	if _, isRefused := c.Step.LastRefusal(c.Sample); !isRefused {
		p.Fix = "remove the finalizer from an object that is being deleted, " +
			"also if only an earlier release has added it"
	}
	p.ExplainsStep = c.Step.Run.IsSample(c.Object)
	return p
}}
