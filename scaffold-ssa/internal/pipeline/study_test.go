package pipeline

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestStudy(t *testing.T) {
	t.Parallel()
	// The conclusions are by generator, in the order of report.Edits.
	c := fixture.Load[struct{ Conclusions map[string][]report.Necessity }](t, "testdata/study.txtar")
	dir := fixture.New(t, c.Files)
	before := fixture.Tree(t, dir)
	outcome, err := Study(t.Context(), StudyOptions{Options: embedded(dir)})
	fixture.Must(t, err)
	got := outcome.Report
	fixture.AssertFitsSchema(t, got)
	fixture.AssertTree(t, dir, before)
	fixture.WantCheck{ID: "study", Subject: config.CodeGenerator, Status: report.Passed}.Assert(t, got.Checks)
	fixture.WantCheck{ID: "next-steps", Status: report.Skipped}.Assert(t, got.Checks)

	conclusions := map[string][]report.Necessity{}
	for _, conclusion := range got.Study.Conclusions {
		name := conclusion.Generator.Name
		conclusions[name] = append(conclusions[name], conclusion.Result)
	}
	if !reflect.DeepEqual(conclusions, c.Header.Conclusions) {
		t.Errorf("got %q, want %q", conclusions, c.Header.Conclusions)
	}

	// Without doc.go there is no error, the code compiles, and the apiVersion is wrong.
	row := got.Study.Rows[1]
	silent := row.LeftOut == report.EditDocGo && row.Exit == 0 && row.Compiles == report.Yes
	if !silent || row.APIVersions[0] != "api/v1" || row.Accepted != report.Untried {
		t.Errorf("without doc.go: %+v", row)
	}
	for _, row := range got.Study.Rows {
		isWrong := slices.Contains([]report.Answer{row.Compiles, row.APIVersion, row.Scope, row.OnlySet}, report.No)
		if isWrong && row.Accepted != report.Untried {
			t.Errorf("the server is asked about builders that are known to be wrong: %+v", row)
		}
	}
	if diff := got.Study.Diff; strings.Contains(diff, "DO NOT EDIT") || !strings.Contains(diff, "+++ b/api/v1/doc.go") {
		t.Errorf("want the diff that a reviewer reads:\n%s", diff)
	}
	if len(got.Study.GroupNameUses) < 3 {
		t.Errorf("uses of +groupName are missing: %+v", got.Study.GroupNameUses)
	}
}
