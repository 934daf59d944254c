package checks

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Script names what is done in one run, to all samples at once.
//
// Whatever makes the new build write a field also makes it that field's owner, which would hide a missing
// hand-over from then on. That is why there are several scripts, each of which starts from the old build's objects.
type Script string

const (
	// Edits is what a user does to a sample.
	Edits Script = "edits"
	// Others is what others do to a sample and its children.
	Others Script = "others"
	// Restart is the start of Edits. With the new build first, it shows that build's own result, and the rollback.
	Restart Script = "restart"
)

// Phase orders the actions of a script. Those of one phase are played in the order of their checks' names.
type Phase int

const (
	// installing starts the first build, and creates the samples.
	installing Phase = iota
	// upgrading ends with the second build running. It is also the place for what must be done before the upgrade.
	upgrading
	// editing is for most checks. Later actions find what one leaves behind, so it takes back what could mask a fault.
	editing
	// deleting ends with the samples gone.
	deleting
)

// ForWorld puts a script together from the checks' actions, and marks each step with the check that played it.
func (s Script) ForWorld() world.Script {
	return world.Script{Name: string(s), Play: func(ctx context.Context, w *world.World) error {
		for _, action := range s.actions() {
			first := len(w.Run.Steps)
			err := action.Play(ctx, w)
			for _, step := range w.Run.Steps[first:] {
				step.Check = action.check
			}
			if err != nil {
				return err
			}
		}
		return nil
	}}
}

func (s Script) actions() []Action {
	var actions []Action
	for _, name := range Names() {
		for _, action := range all[name].Actions {
			if slices.Contains(action.In, s) {
				action.check = name
				actions = append(actions, action)
			}
		}
	}
	slices.SortStableFunc(actions, func(a, b Action) int { return cmp.Compare(a.Phase, b.Phase) })
	return actions
}

// Series is a script with the builds that play it. It is played once, and again if it fails.
type Series struct {
	// Title is its line of progress.
	Title  string
	Script Script
	Builds run.Builds
	// Baseline is the script in which the old build alone plays the same steps, if the series is compared with it.
	Baseline Script
}

// Plan lists the series of a rehearsal. The new build comes first, so that one which does not start is found at once.
func Plan(hasOld bool) []Series {
	plan := []Series{
		{"edit the samples", Edits, run.NewAlone, ""},
		{"add neighbours, and edit the children", Others, run.NewAlone, ""},
	}
	if hasOld {
		plan = []Series{
			{"install and roll back", Restart, run.NewThenOld, Edits},
			{"upgrade, and edit the samples", Edits, run.OldThenNew, Edits},
			{"upgrade among neighbours, and edit the children", Others, run.OldThenNew, Others},
		}
	}
	for _, name := range Names() {
		for _, series := range all[name].Series {
			if hasOld || series.Builds == run.NewAlone {
				plan = append(plan, series)
			}
		}
	}
	return plan
}
