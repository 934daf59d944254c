package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// small is a script of its own, which shows what a sample gets if it never had its optional fields.
const small Script = "small"

func init() {
	register(Check{
		Name: "removal",
		Actions: []Action{
			{In: []Script{Edits}, Phase: editing, Play: varySamples},
			{In: []Script{Edits}, Phase: editing, Play: dropOptionalFields},
			{In: []Script{small}, Phase: installing, Play: installSmall},
		},
		Series: []Series{{"install the samples without their optional fields", small, run.NewAlone, ""}},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(7, "edit-not-followed",
				"The children do not follow when a field is dropped or changed."),
			IsHarmless:    followsFurther,
			Findings:      findLeftOvers,
			NothingToTest: "it has no field that the server lets a user drop or change",
			Passed: func(t judge.Tested) string {
				return "after " + report.Count(len(t.Steps), "edit") + " of the sample, " + t.NothingWrong()
			},
		},
	})
}

const (
	stepDropAll      = "drop all"
	stepInstallSmall = "install small"
	// maxVariations bounds the time that a very large sample takes.
	maxVariations = 150
)

// varySamples applies one variation of each sample in each step. The next step also takes it back.
func varySamples(ctx context.Context, w *world.World) error {
	variations := make([][]func() actor.Variation, len(w.Cluster.Samples))
	steps := 0
	for i, s := range w.Cluster.Samples {
		variations[i] = actor.Variations(s.Given)
		steps = max(steps, len(variations[i]))
	}
	for n := range min(steps, maxVariations) {
		w.Begin(fmt.Sprint("variation ", n))
		err := world.WriteEach(ctx, w, w.Cluster.Samples, func(i int, s *world.Sample) error {
			count := len(variations[i])
			if n >= count {
				return nil
			}
			v := variations[i][n]()
			if left := count - maxVariations; left > 0 {
				v.Description.Untried = fmt.Sprintf("%d of its %d variations were left untried", left, count)
			}
			return actor.User{World: w}.Apply(ctx, s, v)
		})
		if err != nil {
			return err
		}
		if err := w.SettleAndEnd(ctx); err != nil {
			return err
		}
	}
	return nil
}

func dropOptionalFields(ctx context.Context, w *world.World) error {
	w.Begin(stepDropAll)
	err := world.WriteEach(ctx, w, w.Cluster.Samples, func(_ int, s *world.Sample) error {
		v := actor.Variation{Content: actor.WithoutOptional(s.Given)}
		v.Description.When = "after all optional fields are dropped"
		v.Description.Values = jsonobj.List{s.Given.Object.Object}
		return actor.User{World: w}.Apply(ctx, s, v)
	})
	if err != nil {
		return err
	}
	return w.SettleAndEnd(ctx)
}

func installSmall(ctx context.Context, w *world.World) error {
	step := w.Begin(stepInstallSmall)
	step.IsReference, step.SkipsComparison = true, true
	if err := (actor.User{World: w}).Install(ctx, actor.WithoutOptional); err != nil {
		return err
	}
	return w.End(ctx)
}

// followsFurther holds if the new build passes on an edit of which the old one took no notice. The sign of that is
// a leaf that the old build has left alone, and that holds the name or a value of the edited field.
func followsFurther(c judge.Comparison) bool {
	if c.Path == "" || c.Path == run.UID || c.Old.Before[c.Object].JSON(c.Path) != c.Old.After[c.Object].JSON(c.Path) {
		return false
	}
	texts := []string{c.Path.String(), c.New.Before[c.Object].JSON(c.Path), c.New.After[c.Object].JSON(c.Path)}
	follows := false
	run.Walk(jsonobj.Object{"": c.New.Descriptions[c.Sample].Values}, func(at run.Node) bool {
		values := jsonobj.List{at.Value}
		if list, isList := at.Value.(jsonobj.List); isList {
			values = list
		}
		for _, v := range values {
			word, _ := v.(string)
			follows = follows || slices.ContainsFunc(texts, func(text string) bool {
				return text == string(jsonobj.Encode(v)) || (len(word) > 2 && strings.Contains(text, word))
			})
		}
		return true
	})
	return follows
}

// findLeftOvers compares the samples that have lost their optional fields with those that never had them.
func findLeftOvers(j *judge.Judgement, step judge.Step) []judge.Finding {
	var reference *run.Step
	for _, r := range j.Runs {
		if r.Steps[0].Name == stepInstallSmall {
			reference = r.Steps[0]
		}
	}
	if step.Name != stepDropAll || reference == nil || reference.After == nil {
		return nil
	}
	find := func(dropped judge.Step) []judge.Difference { return leftOvers(dropped, reference) }
	return j.FlawsOfBothBuilds(step, find, "%s stays %s, though a sample that never had them gets none")
}

// leftOvers lists what the install of the full samples led to, is still there, and is not in the reference.
func leftOvers(dropped judge.Step, reference *run.Step) []judge.Difference {
	var found []judge.Difference
	add := func(at run.Location) {
		if d := (judge.Difference{Location: at, How: judge.Adds}); !slices.Contains(found, d) {
			found = append(found, d)
		}
	}
	incidents := slices.Concat(dropped.Incidents, reference.Incidents)
	full := dropped.Run.Steps[0].After
	for _, id := range full.IDs() {
		sample := dropped.Run.SampleOf[id]
		_, isDropped := dropped.Descriptions[sample]
		_, isInReference := reference.Descriptions[sample]
		hasIncident := slices.ContainsFunc(incidents, func(i run.Incident) bool { return i.Sample == sample })
		if !isDropped || !isInReference || dropped.After[id] == nil || hasIncident {
			continue
		}
		wanted := reference.After[id]
		if wanted == nil {
			add(run.Location{Object: id})
			continue
		}
		for _, path := range run.Paths(full[id]) {
			isThere := dropped.Comparable(dropped.After, run.Location{Object: id, Path: path}) != ""
			if isThere && !wanted.Has(path) && !path.IsOrder() {
				add(run.Location{Object: id, Path: wanted.TopmostMissing(path)})
			}
		}
	}
	return found
}
