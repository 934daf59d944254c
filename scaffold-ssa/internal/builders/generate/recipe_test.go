package generate

import (
	"maps"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func TestBareRecipe(t *testing.T) {
	c := fixture.Load[struct {
		fixture.Want
		Options                   config.Options
		Rules, Schemas, NoExtract []string
	}](t, "testdata/recipe.txtar")
	dir := fixture.New(t, c.Files)
	p := snapshottest.Model(t, dir)
	tool, err := ToolFor(&p.Tree, "")
	fixture.Must(t, err)
	plan := func(settings Settings) (*Recipe, error) {
		return Plan(t.Context(), workspace.InPlace(dir), p, settings)
	}
	recipe, err := plan(Settings{Tool: tool, Options: c.Header.Options, Bare: true})
	fixture.Must(t, err)

	if rules := recipe.MakeRules(); !fixture.HasAll(rules, c.Header.Rules...) {
		t.Errorf("the rules lack one of %q:\n%s", c.Header.Rules, rules)
	}
	schemas := slices.Sorted(maps.Keys(recipe.Schemas))
	var noExtract []string
	for k := range recipe.NoExtract {
		noExtract = append(noExtract, k.Name)
	}
	if !slices.Equal(schemas, c.Header.Schemas) || !slices.Equal(noExtract, c.Header.NoExtract) {
		t.Errorf("the schemas are %q, and %q have none", schemas, noExtract)
	}
	c.Header.Assert(t, report.Part{Findings: recipe.Blame(nil)})

	t.Run("only a known limit explains a fault", func(t *testing.T) {
		for field, want := range map[string]bool{"parts": true, "ports": false} {
			at := crdschema.Path{"spec", field, crdschema.Each, "name"}
			if limit, explained := recipe.Explain(p.Kinds[0], FaultSendsUnset, at); explained != want {
				t.Errorf("%s: got %+v", at, limit)
			}
		}
	})
	t.Run("from a copy of the types, none does", func(t *testing.T) {
		recipe, err := plan(Settings{Tool: tool})
		fixture.Must(t, err)
		at := crdschema.Path{"spec", "parts", crdschema.Each, "name"}
		if limit, explained := recipe.Explain(p.Kinds[0], FaultSendsUnset, at); explained {
			t.Errorf("got %+v", limit)
		}
	})
	t.Run("output folders that are refused", func(t *testing.T) {
		for outputDir, want := range map[string]string{
			"../elsewhere": "is not in the module",
			"my-builders":  "cannot be a Go package",
			".gen/ac":      "builds find",
			"vendor/ac":    "builds find",
			"internal/_x":  "cannot be a Go package",
		} {
			fixture.Want{Error: []string{outputDir, want}}.AssertRefusal(t, dir, func() error {
				_, err := plan(Settings{Tool: tool, Options: config.Options{OutputDir: outputDir}})
				return err
			})
		}
	})
}
