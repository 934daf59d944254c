package checks

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var needsNewCRDs = report.Define(report.Rule{
	Name:     "needs-new-crds",
	Topic:    report.Rehearsal,
	Severity: report.Warning,
	Rank:     judge.RankOldCRDs,
	Summary:  "The new build does not work on the old CRDs, which `helm upgrade` leaves in place.",
})

func init() {
	register(Check{
		Name: "old-crds",
		Actions: []Action{
			{In: []Script{OldCRDs}, Phase: upgrading, Play: upgradeButCRDs},
		},
		Criteria: judge.Criteria{
			Rule:          needsNewCRDs,
			NeedsOldBuild: true,
			Findings:      findWhatNeedsNewCRDs,
			NothingToTest: "the CRDs have not changed",
			Passed: func(judge.Tested) string {
				return "the new build settles on the old CRDs, and none of its fields is dropped"
			},
		},
	})
}

func upgradeButCRDs(ctx context.Context, s *Scene) error {
	err := s.RemoveLaterCRDs(ctx)
	if err == nil {
		err = s.BeginTakeOver(ctx, "upgrade on the old CRDs", world.UpgradeButCRDs)
	}
	if err == nil {
		err = s.Manager.ResyncUntilSteady(ctx)
	}
	if err == nil {
		err = s.End(ctx)
	}
	if err != nil {
		return err
	}
	// What goes wrong in the same way on the new CRDs is not their fault.
	if err := s.BeginTakeOver(ctx, stepCRDsFollow, world.Upgrade); err != nil {
		return err
	}
	s.Run.LastStep().IsTrial = true
	if err := s.Manager.ResyncUntilSteady(ctx); err != nil {
		return err
	}
	return s.End(ctx)
}

const stepCRDsFollow = "apply the new CRDs"

// findWhatNeedsNewCRDs compares a step on the old CRDs with the next, in which the new ones have been applied.
func findWhatNeedsNewCRDs(j *judge.Judgement, step judge.Step) []judge.Finding {
	if step.Name == stepCRDsFollow {
		return nil
	}
	var findings []judge.Finding
	add := func(sample run.Subject, at run.Location, what string) {
		why := judge.Explanation{
			Key: "the old CRDs",
			Fix: "tell users to apply the new CRDs before they upgrade, with kubectl apply --server-side; " +
				"helm upgrade does not",
		}
		f := j.NewFinding(step, sample, needsNewCRDs, at, "on the old CRDs, "+what, why)
		f.Observed.Old, f.Observed.New = "", ""
		findings = append(findings, f)
	}
	next := step.Run.LastStep()
	for _, i := range step.Incidents {
		isSame := func(other run.Incident) bool { return other.Kind == i.Kind && other.Sample == i.Sample }
		switch {
		case i.Kind == run.IsRefused || i.Kind == run.LeavesWebhook:
		case next != step.Step && slices.ContainsFunc(next.Incidents, isSame):
		case i.Kind == run.Errs:
			add(i.Sample, i.Location, "each reconcile fails: "+j.Redact.Message(i.Detail, 300))
		case i.Detail != "":
			add(i.Sample, i.Location, j.Redact.Message(i.Detail, 300))
		default:
			add(i.Sample, i.Location, fmt.Sprintf("the manager %s, at %s", i.Kind, j.Redact.ID(i.Object)))
		}
	}
	for _, id := range next.After.IDs() {
		for _, path := range run.Changed(step.After[id], next.After[id]) {
			if id.IsCustom() && step.After[id] != nil && !step.After[id].Has(path) &&
				len(next.After[id].Owners(path)) > 0 {
				at := run.Location{Object: id, Path: step.After[id].TopmostMissing(path)}
				shown := j.Redact.Location(at)
				add(step.Run.SampleOf[id], at, fmt.Sprintf("%s does not get %s", shown.Object, shown.Path))
			}
		}
	}
	return findings
}
