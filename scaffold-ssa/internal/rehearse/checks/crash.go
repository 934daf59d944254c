package checks

import (
	"context"
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const crash = "crash"

// This check holds a build to itself: a run with crashes or conflicts must end as one that was left alone. This file
// has the scripts, crash_plan.go says which runs are played, and crash_compare.go and crash_findings.go judge them.
func init() {
	register(Check{
		Name: crash,
		// It takes its edits from theirs.
		BuildsOn: []string{"removal"},
		Actions: []Action{
			{In: []Script{Life}, Phase: installing, Play: liveThrough},
			{In: []Script{TakeOver}, Phase: installing, Play: upgradeAndEdit},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankRecovery, "crash-not-recovered",
				"After a crash between two writes, or a write that fails once, the manager comes to another end."),
			Findings:      findFaultsNotRecovered,
			IsTested:      func(t judge.Tested) bool { return len(injected(t.Runs, t.Sample)) > 0 },
			NothingToTest: "no write of its own was interrupted; of samples that are alike, the first is taken",
			Passed: func(t judge.Tested) string {
				crashes, conflicts := countKinds(injected(t.Runs, t.Sample))
				return fmt.Sprintf("it recovers from a crash after %s, and from a conflict at %s",
					report.Count(crashes, "write"), report.Count(conflicts, "write"))
			},
		},
	})
}

// story has, for each sample, the variations that a script takes it through.
type story struct {
	edits, creations map[run.Subject][]vary.Variation
}

// asTrial marks the steps of a run, whose faults the other checks and the old build's runs know nothing of.
func asTrial(s *Scene) {
	for _, step := range s.Run.Steps {
		step.IsTrial, step.SkipsComparison, step.MatchesCreation, step.IsUndisturbed = true, true, false, false
	}
}

// liveThrough creates the samples, edits them and takes that back, and deletes them. It then creates and deletes the
// variations that have writes of their own.
func liveThrough(ctx context.Context, s *Scene) error {
	defer asTrial(s)
	err := install(ctx, s)
	for n := 0; err == nil && hasNth(s.story.edits, n); n++ {
		err = editAndTakeBack(ctx, s, n)
	}
	if err == nil {
		err = deleteAll(ctx, s, "delete")
	}
	for n := 0; err == nil && hasNth(s.story.creations, n); n++ {
		err = createAndDelete(ctx, s, n)
	}
	return err
}

// upgradeAndEdit has the faults only in its upgrade. The edit shows a hand-over that was left half done.
func upgradeAndEdit(ctx context.Context, s *Scene) error {
	defer asTrial(s)
	err := install(ctx, s)
	if err == nil {
		err = s.BeginTakeOver(ctx, run.StepRestart, world.Upgrade)
	}
	if err == nil {
		err = s.End(ctx)
	}
	if err != nil {
		return err
	}
	return emptySamples("drop", "after the optional fields are dropped")(ctx, s)
}

func hasNth(variations map[run.Subject][]vary.Variation, n int) bool {
	for _, list := range variations {
		if n < len(list) {
			return true
		}
	}
	return false
}

// nth is zero if a sample has fewer.
func nth(variations map[run.Subject][]vary.Variation, sample *world.Sample, n int) vary.Variation {
	if list := variations[sample.Object.Sample]; n < len(list) {
		return list[n]
	}
	return vary.Variation{}
}

func editAndTakeBack(ctx context.Context, s *Scene, n int) error {
	name := fmt.Sprint("edit ", n+1)
	err := s.editEach(ctx, name, func(sample *world.Sample) (jsonobj.Object, string) {
		v := nth(s.story.edits, sample, n)
		return v.Content, v.When
	})
	if err != nil {
		return err
	}
	return s.editEach(ctx, name+" is taken back", func(sample *world.Sample) (jsonobj.Object, string) {
		return sample.Given.Object.Object, nth(s.story.edits, sample, n).Back
	})
}

func deleteAll(ctx context.Context, s *Scene, name string) error {
	s.Begin(name)
	if err := deleteAndSettle(ctx, s); err != nil {
		return err
	}
	return s.End(ctx)
}

// createAndDelete creates the other samples as the project has them, since a variation may refer to them.
func createAndDelete(ctx context.Context, s *Scene, n int) error {
	name := fmt.Sprint("variation ", n+1)
	if err := s.clearAway(ctx, "make room for "+name, s.Cluster.Samples); err != nil {
		return err
	}
	s.Begin("create " + name)
	err := s.createEach(ctx, s.Cluster.Samples, func(sample *world.Sample) vary.Variation {
		if v := nth(s.story.creations, sample, n); v.Content != nil {
			return v
		}
		return asGiven(sample)
	})
	if err == nil {
		err = s.End(ctx)
	}
	if err != nil {
		return err
	}
	return deleteAll(ctx, s, "delete "+name)
}
