package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

func init() {
	register(Check{
		Name: "collisions",
		Actions: []Action{
			{In: []Script{Creations}, Phase: editing, Play: addTwins},
			{In: []Script{Creations}, Phase: editing, Play: occupyNames},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankCollision, "collision-harms",
				"An object that has a child's name, or a child that two resources want, is taken over or damaged."),
			NeedsCollector: true,
			Outcomes:       func(step judge.Step) []judge.Outcome { return append(sparings(step), sharings(step)...) },
			NothingToTest:  "it has no children, or a sample with children of the same shape was tried in its place",
			Passed: func(t judge.Tested) string {
				return "with twins of the sample, and with foreign objects under its children's names, " +
					t.NothingWrong()
			},
		},
	})
}

func withChildren(s *Scene) []*world.Sample {
	return slices.DeleteFunc(s.Samples(), func(sample *world.Sample) bool {
		return !s.Plan.Variations.isFirstOfGroup(sample) || len(s.User().LeftOf([]*world.Sample{sample})) < 2
	})
}

const stepTwinsCome, stepTwinsLeave = "twins come", "twins leave"

func addTwins(ctx context.Context, s *Scene) error {
	samples := withChildren(s)
	if len(samples) == 0 {
		return nil
	}
	before := s.Begin(stepTwinsCome).Before
	var twins []*world.Object
	for _, sample := range samples {
		own, err := s.User().CreateTwins(ctx, sample)
		if err != nil {
			return err
		}
		twins = append(twins, own...)
		s.Describe(sample.Object.Sample, run.Description{When: "after a second resource is created with the same spec"})
	}
	if err := s.SettleAndEnd(ctx); err != nil {
		return err
	}

	s.Begin(stepTwinsLeave)
	for _, twin := range twins {
		if err := s.Cluster.Delete(ctx, twin, metav1.DeletePropagationBackground); err != nil && !world.IsRefusal(err) {
			return err
		}
		s.Describe(twin.Sample, run.Description{When: "after a second resource with the same spec is deleted"})
	}
	if err := s.SettleAndEnd(ctx); err != nil {
		return err
	}
	isNew := func(o *world.Object) bool { return before[cmp.Or(o.Workload, o).ID] == nil && o.Sample != "" }
	return removeAll(ctx, s, "clear the twins away", append(s.Cluster.Objects(isNew), s.Cluster.Dependents(isNew)...))
}

func removeAll(ctx context.Context, s *Scene, name string, objects []*world.Object) error {
	s.Begin(name).SkipsComparison = true
	err := s.Cluster.Remove(ctx, objects)
	if err == nil {
		err = s.Manager.Settle(ctx)
	}
	if err != nil {
		return err
	}
	return s.End(ctx)
}

// sharings has an outcome for each child of a sample that its twins have changed or deleted. To add to it is no harm.
func sharings(step judge.Step) []judge.Outcome {
	if (step.Name != stepTwinsCome && step.Name != stepTwinsLeave) || step.After == nil {
		return nil
	}
	first := slices.IndexFunc(step.Run.Steps, func(s *run.Step) bool { return s.Name == stepTwinsCome })
	alone := step.Run.Steps[first].Before
	var outcomes []judge.Outcome
	for _, id := range alone.IDs() {
		sample := step.Run.SampleOf[id]
		if _, hasTwins := step.Descriptions[sample]; !hasTwins || step.Run.IsSample(id) || alone[id].IsDependent() {
			continue
		}
		if path, isHarmed := firstLoss(step, id, alone); isHarmed {
			o := judge.Outcome{Question: shares, Grade: judge.Wrong, Sample: sample, Location: run.Location{Object: id}}
			o.Fields = []run.Path{path}
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

// firstLoss finds a leaf that an object had, and that has another value or none after a step.
func firstLoss(step judge.Step, id run.ID, before run.State) (run.Path, bool) {
	if step.After[id].Leaf(run.UID) != before[id].Leaf(run.UID) {
		return "", true
	}
	for _, path := range run.Changed(before[id], step.After[id]) {
		at := run.Location{Object: id, Path: path}
		if before.Leaf(at) != "" && !path.IsOrder() && !path.Within(run.Status) && !step.IsTime(before, at) {
			return path, true
		}
	}
	return "", false
}

var shares = &judge.Question{Name: "shares", Describe: func(c judge.Answer) judge.Problem {
	at := run.Location{Object: c.Object, Path: c.Fields[0]}
	shown := c.Redact.Location(at)
	p := judge.Problem{Message: fmt.Sprintf("%s: %s is lost or changed %s", shown.Object, shown.Path, c.When())}
	if at.Path == "" {
		p.Message = fmt.Sprintf("%s is deleted %s", shown.Object, c.When())
	}
	p.Fix = "put the owner's name and namespace into the child's name; or keep the entries of its other owners, " +
		"and refuse a child that another controls"
	p.Requests, p.Key = c.Step.Culprits(at), "twins"
	return p
}}
