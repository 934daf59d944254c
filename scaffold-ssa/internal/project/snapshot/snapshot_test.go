package snapshot_test

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func TestRetake(t *testing.T) {
	const name = "api/v1/spec.go"
	dir := fixture.New(t)
	ws := workspace.InPlace(dir)
	whole := snapshot.Parts{Manifests: true, Code: true}
	before := snapshottest.Take(t, dir, whole)

	edited := fixture.Load[struct{}](t, "testdata/rewritten.txtar").Files[name]
	changes := change.Set{{Path: name, Old: []byte(fixture.Read(t, dir, name)), New: []byte(edited)}}
	fixture.Must(t, ws.Redo(changes))
	after, err := before.Retake(t.Context(), ws, snapshot.Rewritten{Changes: changes}, whole)
	fixture.Must(t, err)

	if after.Manifests.CRDError == nil || after.Manifests.CRDs != nil || !after.Compiles() {
		t.Errorf("want code that compiles, and controller-gen's failure recorded: %+v", after.Manifests)
	}
	if len(before.Manifests.CRDs) != 1 || before.Manifests.CRDError != nil {
		t.Errorf("the first snapshot has changed: %+v", before.Manifests)
	}
	pkg := after.Code.API[0]
	spec := pkg.Types.Scope().Lookup("WidgetSpec").Pos()
	inWorkspace, _ := pkg.Position(spec)
	forUser, _ := after.Position(pkg, spec)
	if inWorkspace.Line != 5 || forUser.Line != 3 {
		t.Errorf("the spec is at %s, which the user has at %s", inWorkspace, forUser)
	}

	failed := snapshot.Rewritten{Builders: project.Builders{Failed: true}}
	withoutBuilders, err := before.Retake(t.Context(), ws, failed, snapshot.Parts{Code: true})
	if err != nil || withoutBuilders.Compiles() {
		t.Errorf("after a generator has failed, nothing may count as compiled: %v", err)
	}
}
