package checks

import (
	"context"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name: "drift",
		Actions: []Action{
			{In: []Script{Others}, Phase: editing, Play: editChildren},
			{In: []Script{Others}, Phase: editing, Play: editStatuses},
			{In: []Script{Others}, Phase: editing, Play: deleteChildren},
			{In: []Script{Creations}, Phase: onVariation, Play: editChildren},
			{In: []Script{Creations}, Phase: onVariation, Play: deleteChildren},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankDrift, "drift-stays",
				"An edited status, or an edited or deleted child, is not repaired, or a zero is forced over an edit."),
			Outcomes: repairs,
			// A status that stays as it was edited proves nothing, since many operators set a field only once.
			IsTested: func(t judge.Tested) bool {
				return slices.ContainsFunc(t.Outcomes, func(o judge.Outcome) bool {
					return o.Grade == judge.Right || !o.Path.Within(run.Status)
				})
			},
			NothingToTest: "it has no children, and no status that the manager puts right",
			Passed: func(t judge.Tested) string {
				changes := report.Count(t.Locations(), "change")
				return "after " + changes + " to its children or its status, " + t.NothingWrong()
			},
		},
	})
}

// eachGroup gives each group of children steps of its own. With all at once, the watch of one Kind would cover
// for the others, and an operator that gives up at one would never get to the rest.
func eachGroup(s *Scene, groupOf func(run.ID) string, play func(group string, children []*world.Object) error) error {
	groups := sets.New[string]()
	for _, child := range s.Children() {
		groups.Insert(groupOf(child.ID))
	}
	for _, group := range sets.List(groups) {
		children := slices.DeleteFunc(s.Children(), func(o *world.Object) bool { return groupOf(o.ID) != group })
		if len(children) == 0 {
			continue
		}
		if err := play(group, children); err != nil {
			return err
		}
	}
	return nil
}

func editChildren(ctx context.Context, s *Scene) error {
	kindOf := func(id run.ID) string { return id.Kind }
	for _, target := range []actor.Target{actor.Content, actor.Zeros, actor.Label} {
		err := eachGroup(s, kindOf, func(kind string, children []*world.Object) error {
			return editEach(ctx, s, children, kind, target)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// editStatuses shows a status apply that is not forced.
func editStatuses(ctx context.Context, s *Scene) error {
	samples := s.Objects(func(o *world.Object) bool { return o.IsSample })
	return editEach(ctx, s, samples, "sample", actor.Status)
}

// editEach plays no step if there is nothing to edit. kind says in messages what the objects are.
func editEach(ctx context.Context, s *Scene, objects []*world.Object, kind string, target actor.Target) error {
	editor := actor.Editor{World: s.World}
	edits, err := editor.Edit(ctx, objects, target)
	if err != nil || len(edits) == 0 {
		return err
	}
	var actions []run.Action
	for _, edit := range edits {
		actions = append(actions, edit.Action)
	}
	step := s.Begin("edit the " + target.Name + " of each " + kind)
	if err := awaitRepairs(ctx, s, actions, "after someone has edited the "+kind); err != nil {
		return err
	}

	// An edit that the operator leaves in place might keep it from the next repair.
	left := slices.DeleteFunc(edits, func(edit actor.Edit) bool { return isRepaired(edit.Action, step.After) })
	if err := editor.Undo(ctx, left); err != nil || len(left) == 0 {
		return err
	}
	step = s.Begin("take back the " + target.Name + " of each " + kind)
	step.SkipsComparison = true // the other build may not get here
	if err := s.Manager.Settle(ctx); err != nil {
		return err
	}
	return s.End(ctx)
}

var number = regexp.MustCompile(`\d+`)

// deleteChildren deletes one child of each sample at a time, while the rest stay. Of those that are numbered, such as
// the Pods of a cluster, it takes the last.
func deleteChildren(ctx context.Context, s *Scene) error {
	roleOf := func(id run.ID) string { return number.ReplaceAllString(s.Run.Role(id), "") }
	return eachGroup(s, roleOf, func(role string, children []*world.Object) error {
		last := map[run.Subject]*world.Object{}
		for _, child := range children {
			last[child.Sample] = child
		}
		children = slices.DeleteFunc(children, func(o *world.Object) bool { return last[o.Sample] != o })
		s.Begin("delete the " + role)
		deletions, err := actor.Editor{World: s.World}.Delete(ctx, children)
		if err != nil {
			return err
		}
		return awaitRepairs(ctx, s, deletions, "after someone has deleted a "+children[0].ID.Kind)
	})
}

// awaitRepairs ends a step. If the manager's own watches do not lead to every repair, it also forces a resync.
func awaitRepairs(ctx context.Context, s *Scene, actions []run.Action, when string) error {
	step := s.Run.LastStep()
	step.Actions = actions
	for _, action := range actions {
		s.Describe(action.Sample, run.Description{When: when})
	}
	if err := s.Manager.Settle(ctx); err != nil {
		return err
	}
	objects, err := s.Cluster.State(ctx)
	step.BeforeResync, step.Woken = objects, s.Manager.Reconciled()
	if err == nil && slices.ContainsFunc(actions, func(a run.Action) bool { return !isRepaired(a, objects) }) {
		err = s.Manager.Resync(ctx)
	}
	if err != nil {
		return err
	}
	return s.End(ctx)
}
