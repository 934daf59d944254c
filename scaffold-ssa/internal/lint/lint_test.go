package lint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// header is the YAML at the top of a case. In the case's files, a line that ends in "// want rule…" must get those
// findings, and every other line must get none, from any rule.
type header struct {
	fixture.Want
	// Builders is the import path of every Kind's builders, if they have any.
	Builders string
	// NoBuild skips type checking, for a go.mod that names releases which are not in the module cache.
	NoBuild bool
	// Helpers adds the package that migrate --helpers writes.
	Helpers bool
}

var wantComment = regexp.MustCompile(`(?://|#) want (.*)`)

func TestRules(t *testing.T) {
	for _, c := range fixture.LoadAll[header](t, "testdata") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := snapshotOf(t, c)
			got, err := Rules(calls.Of(t.Context(), s), Options{})(t.Context(), nil, s)
			fixture.Must(t, err)
			c.Header.Assert(t, got)

			wanted := wantedIn(c.Files)
			for _, f := range got.Findings {
				key := f.Position.String() + " " + f.Rule
				if !wanted[key] || f.Fix == "" {
					t.Errorf("unwanted, or without a fix: %s: %s", key, f.Message)
				}
				delete(wanted, key)
			}
			for key := range wanted {
				t.Errorf("missing: %s", key)
			}
		})
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	for _, r := range rules {
		c := fixture.Load[header](t, "testdata/"+r.Name+".txtar")
		keys := slices.Collect(maps.Keys(wantedIn(c.Files)))
		if !slices.ContainsFunc(keys, func(key string) bool { return strings.HasSuffix(key, " "+r.Name) }) {
			t.Errorf("the case of %s does not want it", r.Name)
		}
	}
}

func snapshotOf(t *testing.T, c fixture.Case[header]) *snapshot.Snapshot {
	t.Helper()
	dir := fixture.New(t, c.Files)
	hasCode := len(c.Files.Under("controller")) > 0
	if hasCode {
		fixture.Write(t, dir, fixture.Objects(), c.Files.WithImports())
	}
	if c.Header.Helpers {
		tree, err := project.ScanSource(workspace.InPlace(dir))
		fixture.Must(t, err)
		edits, _, err := helpers.Plan(tree.Modules, tree.Sources, "")
		fixture.Must(t, err)
		fixture.Must(t, workspace.InPlace(dir).Apply(edits))
	}
	ws := workspace.InPlace(dir)
	if c.Header.NoBuild {
		tree, err := project.Scan(ws, nil)
		fixture.Must(t, err)
		return &snapshot.Snapshot{Project: &project.Project{Tree: *tree}}
	}
	s := snapshottest.Take(t, dir, snapshot.Parts{})
	builders := project.Builders{Generated: map[*project.Kind]string{}}
	for _, k := range s.Project.Kinds {
		builders.Generated[k] = c.Header.Builders
	}
	wanted := snapshot.Parts{Code: hasCode}
	s, err := s.Retake(t.Context(), ws, snapshot.Rewritten{Builders: builders}, wanted)
	fixture.Must(t, err)
	return s
}

// wantedIn returns each "file:line rule" that the comments ask for.
func wantedIn(files fixture.Files) map[string]bool {
	wanted := map[string]bool{}
	for name, text := range files {
		for i, line := range strings.Split(text, "\n") {
			match := wantComment.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			for rule := range strings.FieldsSeq(match[1]) {
				wanted[fmt.Sprintf("%s:%d %s", name, i+1, rule)] = true
			}
		}
	}
	return wanted
}
