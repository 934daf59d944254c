package rewrite

import (
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func TestEditsRefused(t *testing.T) {
	for _, c := range fixture.LoadAll[fixture.Want](t, "testdata/edit/refused") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			dir := fixture.New(t, c.Files)
			p := snapshottest.Model(t, dir)
			c.Header.AssertRefusal(t, dir, func() error {
				choice := defaultEdits(config.CodeGenerator)
				choice.SchemeBuilder = true
				choice.ReadsCopy = false
				plan := &Rewrite{project: p}
				return plan.editSources(choice, nil)
			})
		})
	}
}

func TestEdits(t *testing.T) {
	type header struct {
		fixture.Want
		Choice EditChoices
		Breaks []string
	}
	for _, c := range fixture.LoadAll[header](t, "testdata/edit/plan") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			dir := fixture.New(t, c.Files)
			plan := &Rewrite{project: snapshottest.Model(t, dir)}
			fixture.Must(t, plan.editSources(c.Header.Choice, nil))
			fixture.Must(t, workspace.InPlace(dir).Apply(plan.Edits))
			c.Header.Assert(t, report.Part{Findings: plan.Findings})
			c.Header.AssertFiles(t, dir)
			if !slices.Equal(plan.Breaks, c.Header.Breaks) {
				t.Errorf("the breaks are %q", plan.Breaks)
			}
			fixture.Run(t, dir, "go", "vet", "./...")
		})
	}
}

func TestFindUses(t *testing.T) {
	api := []*project.PackageSource{{Dir: "api/v1", ImportPath: "example.com/op/api/v1", Name: "v1"}}
	module := &gomod.Module{Dir: ".", Path: "example.com/op"}
	for name, marked := range fixture.Load[struct{}](t, "testdata/edit/uses.txtar").Files {
		f := &gosource.File{Path: name, Data: []byte(strings.ReplaceAll(marked, "§", "")), Module: module}
		var edits []change.Edit
		for _, offset := range findUses(f, api) {
			edits = append(edits, change.Edit{Start: offset, End: offset, Text: "§"})
		}
		if got, _ := change.Splice(f.Data, edits); string(got) != marked {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}
