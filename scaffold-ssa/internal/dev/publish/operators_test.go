package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestACheckoutIsPinnedByItsCommit(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, fixture.Files{"go.mod": "module example.com/op\n"})
	fixture.Commit(t, dir)
	fixture.Run(t, dir, "git", "remote", "add", "origin", "git@example.com:shop/widget-operator.git")
	head := strings.TrimSpace(fixture.Run(t, dir, "git", "rev-parse", "HEAD"))

	repository, commit, err := repositoryAndCommit(t.Context(), folderAt(dir))
	if err != nil || repository != "shop/widget-operator" || commit != head {
		t.Errorf("got %s at %s, %v", repository, commit, err)
	}
	fixture.Write(t, dir, fixture.Files{"main.go": "package main\n"})
	_, _, err = repositoryAndCommit(t.Context(), folderAt(dir))
	if err == nil || !strings.Contains(err.Error(), "commit or stash") {
		t.Errorf("with a file that no commit has: %v", err)
	}
	_, err = operatorsIn(t.Context(), t.TempDir())
	if err == nil || !strings.Contains(err.Error(), "no git checkout") {
		t.Errorf("in an empty folder: %v", err)
	}
}

func TestKindsThatAreProvenInPartAreCountedApart(t *testing.T) {
	kinds := []report.Kind{{Kind: "Full", Proven: true}, {Kind: "Part", Proven: true}, {Kind: "Not"}, {Unserved: true}}
	assessed := &report.Report{Kinds: kinds, Checks: []report.Result{
		report.Claim{ID: "go-api"}.Passed(""),
		report.Claim{ID: "same-crd"}.Passed(""),
		report.Claim{ID: "remove", Subject: kinds[0].Subject()}.Passed(""),
		report.Claim{ID: "only-set", Subject: kinds[1].Subject()}.Limited(""),
		report.Claim{ID: "create", Subject: kinds[2].Subject()}.Skipped(""),
	}}
	want := operator{
		Kinds: 3, Proven: 2, InPart: 1, Gaps: []string{"only-set"},
		SameCRDs: true, BreakingWith: report.No, BreakingWithout: report.Untried,
	}
	if got := operatorOf("", "", assessed, nil); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
