package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file has the half of the check collisions in which a child's name is taken before the operator comes.

// occupyNames takes one Kind at a time, since an operator that gives up at one would never get to the rest.
func occupyNames(ctx context.Context, s *Scene) error {
	samples := withChildren(s)
	byKind := map[string][]*world.Object{}
	revisions := map[*world.Object]*run.Object{}
	for _, o := range s.User().LeftOf(samples) {
		if !o.IsSample && !strings.Contains(o.ID.Name, "*") { // nobody can have a generated name first
			byKind[o.ID.Kind], revisions[o] = append(byKind[o.ID.Kind], o), o.Last
		}
	}
	defer func() { s.Prefix = "" }()
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		for _, whose := range []string{ofNobody, ofAnother} {
			s.Prefix = fmt.Sprintf("a %s %s: ", kind, whose)
			if err := occupy(ctx, s, samples, byKind[kind], revisions, whose); err != nil {
				return err
			}
		}
	}
	s.Prefix = ""
	return s.recreate(ctx, "create without foreign objects", samples)
}

const ofNobody, ofAnother = "that has no owner", "that another controls"

// occupy creates foreign objects under the names of some children, then their samples, and then deletes the samples.
func occupy(
	ctx context.Context, s *Scene, samples []*world.Sample,
	children []*world.Object, revisions map[*world.Object]*run.Object, whose string,
) error {
	samples = slices.DeleteFunc(slices.Clone(samples), func(sample *world.Sample) bool {
		return !slices.ContainsFunc(children, func(o *world.Object) bool { return o.Sample == sample.Object.Sample })
	})
	if err := s.clearAway(ctx, "make room", samples); err != nil {
		return err
	}
	s.Begin("occupy").SkipsComparison = true
	var foreign []*world.Object
	var actions []run.Action
	for _, child := range children {
		o, err := actor.Neighbour{World: s.World}.Occupy(ctx, child, revisions[child], whose == ofAnother)
		if err != nil {
			return err
		}
		if o != nil {
			foreign = append(foreign, o)
			actions = append(actions, run.Action{
				Actor: actor.Stranger, Sample: o.Sample, Location: run.Location{Object: o.ID}, Value: whose,
			})
		}
	}
	if err := s.End(ctx); err != nil {
		return err
	}
	describe := func(what string) {
		for _, sample := range samples {
			s.Describe(sample.Object.Sample, run.Description{
				When: fmt.Sprintf("after a sample is %s whose child's name belongs to an object %s", what, whose),
			})
		}
	}

	s.Begin("create").Actions = actions
	if err := s.createEach(ctx, samples, asGiven); err != nil {
		return err
	}
	describe("created")
	if err := s.End(ctx); err != nil {
		return err
	}

	s.Begin("delete").Actions = actions
	for _, sample := range samples {
		if err := s.User().Delete(ctx, sample, metav1.DeletePropagationBackground, ""); err != nil {
			return err
		}
	}
	describe("deleted")
	if err := s.SettleAndEnd(ctx); err != nil {
		return err
	}
	return removeAll(ctx, s, "clear away", append(s.User().TracesOf(samples), foreign...))
}

// sparings is wrong for a foreign object that the manager has changed or deleted.
func sparings(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	for _, action := range step.Actions {
		if step.After == nil || step.Before[action.Object] == nil {
			continue
		}
		o := judge.Outcome{Question: spares, Sample: action.Sample, Location: action.Location, Action: action}
		changed := run.Changed(step.Before[action.Object], step.After[action.Object])
		if slices.ContainsFunc(changed, func(p run.Path) bool { return !p.Within(run.Status) }) {
			o.Grade = judge.Wrong
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

var spares = &judge.Question{
	Name: "spares", HasRightOutcomes: true, DecidesStep: true, Describe: describeTaking, Special: noLongerTakes,
}

func describeTaking(c judge.Answer) judge.Problem {
	fate := "is taken over"
	if c.Step.After[c.Object] == nil {
		fate = "is deleted"
	}
	p := judge.Problem{Message: fmt.Sprintf("%s, which is not the operator's, %s %s", c.Shown().Object, fate, c.When())}
	p.Fix = "before writing to an object that exists, see with metav1.IsControlledBy that it is the sample's"
	p.Requests = c.Step.Culprits(c.Location)
	p.Key = "takes what is foreign"
	p.IsUsual = c.Action.Value == ofNobody // to adopt an orphan is a convention
	return p
}

// noLongerTakes is for a foreign object that only the old build has written to.
func noLongerTakes(c judge.Answer) (judge.Finding, bool) {
	if c.Grade != judge.Right || !c.OldWasAlwaysWrong() {
		return judge.Finding{}, false
	}
	message := fmt.Sprintf("%s is left alone %s; the old build took it", c.Shown().Object, c.When())
	why := judge.Explanation{Fix: judge.TellUsers, Key: "spares what is foreign " + c.Action.Value}
	if c.Action.Value == ofAnother {
		return c.NewFinding(c.Step, c.Sample, judge.BehaviourChanges, c.Location, message, why), true
	}
	why.Fix = "adopt it as the old build did, or accept the difference if it is meant"
	f := c.NewFinding(c.Step, c.Sample, c.Checks[c.Step.Check].Rule, c.Location, message, why)
	f.IfMeant = report.Note
	return f, true
}
