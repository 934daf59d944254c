package study

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func TestTrialsFollowTheProject(t *testing.T) {
	c := fixture.Load[struct {
		Conclusions map[report.Edit]report.Necessity
	}](t, "testdata/renamed.txtar")
	stage, err := workspace.Open(t.Context(), fixture.New(t, c.Files))
	fixture.Must(t, err)
	defer stage.Close()
	before := snapshottest.Take(t, stage.Dir(), snapshot.Parts{Manifests: true})
	specimens, err := specimen.Collect(t.Context(), clustertest.Start(t), nil, before.Project.Kinds)
	fixture.Must(t, err)

	schedule, err := Plan(before.Project, Versions{ControllerGen: []string{"v0.19.0", "v0.23.0", "v0.19.0"}})
	fixture.Must(t, err)
	var planned []string
	for _, series := range schedule.Series[1:] {
		planned = append(planned, fmt.Sprintf("%s: %d trials", series.Tool.Version, len(series.LeftOut)))
	}
	if !slices.Equal(planned, []string{"v0.23.0: 8 trials", "v0.19.0: 2 trials"}) {
		t.Errorf("for controller-gen it plans %q", planned)
	}

	lab := Lab{Stage: stage, Before: before, Specimens: func() (*specimen.Collection, error) { return specimens, nil }}
	series := Series{Tool: schedule.Series[0].Tool, LeftOut: append([]report.Edit{report.Nothing}, report.Edits...)}
	results, err := lab.Run(t.Context(), []Series{series})
	fixture.Must(t, err)
	got := map[report.Edit]report.Necessity{}
	for _, conclusion := range results.Study.Conclusions {
		got[conclusion.Edit] = conclusion.Result
	}
	overall := Result(results.Study)
	if !maps.Equal(got, c.Header.Conclusions) || overall.Status != report.Passed {
		t.Errorf("got %v and %+v from %+v", got, overall, results.Study.Rows)
	}
	if left, err := stage.Changes(); err != nil || len(left) > 0 {
		t.Errorf("the trials have left %d files changed: %v", len(left), err)
	}
}

func TestATrialInWhichNoBuilderIsWrittenHasARow(t *testing.T) {
	files := fixture.Load[struct{}](t, "testdata/internal_type.txtar").Files
	stage, err := workspace.Open(t.Context(), fixture.New(t, files))
	fixture.Must(t, err)
	defer stage.Close()
	before := snapshottest.Take(t, stage.Dir(), snapshot.Parts{Manifests: true})
	schedule, err := Plan(before.Project, Versions{})
	fixture.Must(t, err)

	series := Series{Tool: schedule.Series[0].Tool, LeftOut: []report.Edit{report.EditGenclient}}
	results, err := Lab{Stage: stage, Before: before}.Run(t.Context(), []Series{series})
	fixture.Must(t, err)
	if row := results.Study.Rows[0]; row.Exit != 0 || row.Builders != report.No {
		t.Errorf("want an exit with 0 and no builders, got %+v", row)
	}
}
