package rehearse

import (
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
)

// seededBuild is one entry in the header of a check's case: a build of the sample with faults in it, which the
// check must fail. TestRealRehearsals plays it as --only would, against the classic build.
type seededBuild struct {
	// Seeds names the faults, from testdata/seeds.txtar or from the case's own files.
	Seeds        string
	Manifests    []string
	WithoutVerbs []jsonobj.Value
	// Old is played in the place of the classic build.
	Old *seededBuild
	// Script picks a series of the plan, and Until the step with which it may end. The check crash plans its own.
	Script checks.Script
	Until  string
	// Errors has, for each error that must be found, the texts that it must hold. Warnings is for a check that has
	// none.
	Errors, Warnings [][]string
	// Passes is for a sound twin. IsTouched has the change touch every write.
	Passes, IsTouched bool
}

func checkCases(t *testing.T) []fixture.Case[[]seededBuild] {
	return fixture.LoadAll[[]seededBuild](t, "testdata/checks")
}

func TestEveryCheckHasACase(t *testing.T) {
	var names []string
	for _, c := range checkCases(t) {
		if len(c.Header) > 0 && len(c.Header[0].Errors)+len(c.Header[0].Warnings) > 0 {
			names = append(names, c.Name)
		}
	}
	if slices.Sort(names); !slices.Equal(names, checks.Names()) {
		t.Errorf("the checks are %q, and those with a failing case %q", checks.Names(), names)
	}
}
