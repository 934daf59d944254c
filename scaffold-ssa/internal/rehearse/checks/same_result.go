package checks

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

func init() {
	register(Check{
		Name:    "same-result",
		Actions: []Action{{In: []Script{Edits, Others, Restart}, Phase: installing, Play: install}},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(5, "result-differs",
				"On an empty cluster, the builds leave different objects."),
			NeedsOnlyInstall: true,
			ComparesOrder:    true,
			Passed:           func(t judge.Tested) string { return "both builds leave the same " + t.Objects() },
		},
	})
}

// install gives the samples to the first build on an empty cluster.
func install(ctx context.Context, w *world.World) error {
	w.Begin(run.StepInstall)
	asGiven := func(s run.Sample) jsonobj.Object { return s.Object.Object }
	if err := (actor.User{World: w}).Install(ctx, asGiven); err != nil {
		return err
	}
	if err := w.Manager.ResyncUntilSteady(ctx); err != nil {
		return err
	}
	return w.End(ctx)
}
