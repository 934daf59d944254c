package project_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func assertRefused(t *testing.T, files fixture.Files, want fixture.Want) {
	t.Helper()
	dir := fixture.New(t, files)
	want.AssertRefusal(t, dir, func() error {
		_, err := snapshottest.Try(t.Context(), dir, nil, snapshot.Parts{})
		return err
	})
}

func TestRefused(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.LoadAll[fixture.Want](t, "testdata/refused") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			assertRefused(t, c.Files, c.Header)
		})
	}
}

// nested returns a spec in which type T0 has the given number of fields of type T1, and so on down to depth.
func nested(depth, fields int) fixture.Files {
	var text strings.Builder
	text.WriteString("package v1\ntype WidgetSpec = T0\n")
	for level := range depth {
		fmt.Fprintf(&text, "type T%d struct {\n", level)
		for i := range fields {
			fmt.Fprintf(&text, "F%d *T%d `json:\"f%d\"`\n", i, level+1, i)
		}
		text.WriteString("}\n")
	}
	fmt.Fprintf(&text, "type T%d string\n", depth)
	return fixture.Files{"api/v1/spec.go": text.String()}
}

func manyKinds(count int) fixture.Files {
	var text strings.Builder
	text.WriteString("package v1\n")
	for i := range count {
		fmt.Fprintf(&text, "type K%d struct{ TypeMeta; ObjectMeta }\n", i)
	}
	return fixture.Files{"api/v1/widget.go": text.String()}
}

// These inputs are generated, because they are too long for a txtar file.
func TestLimits(t *testing.T) {
	t.Parallel()
	pastLimit := fixture.Want{Error: []string{"Widget is past the limit"}}
	t.Run("too deep", func(t *testing.T) { assertRefused(t, nested(60, 1), pastLimit) })
	t.Run("too many fields", func(t *testing.T) { assertRefused(t, nested(30, 2), pastLimit) })
	t.Run("too many Kinds", func(t *testing.T) {
		assertRefused(t, manyKinds(2001), fixture.Want{Error: []string{"2001 Kind versions", "limit"}})
	})
}

func TestScanSortsPackages(t *testing.T) {
	c := fixture.Load[struct {
		API       []string
		LeftAlone map[string]string
	}](t, "testdata/layout.txtar")
	tree, err := project.Scan(workspace.InPlace(fixture.New(t, c.Files)), nil)
	fixture.Must(t, err)
	var api []string
	for _, pkg := range tree.API {
		api = append(api, pkg.Dir)
	}
	leftAlone := map[string]string{}
	for _, pkg := range tree.LeftAlone {
		leftAlone[pkg.Dir] = pkg.Why.String()
	}
	if !slices.Equal(api, c.Header.API) || !maps.Equal(leftAlone, c.Header.LeftAlone) {
		t.Errorf("got %q, and left alone %q", api, leftAlone)
	}
}

func TestRecordedSkipOfAFolderThatIsGone(t *testing.T) {
	const options = `{"skipPackages":["api/gone","./api/other/"]}`
	const block = "# BEGIN scaffold-ssa\n# Options: " + options + "\n# END scaffold-ssa\n"
	dir := fixture.New(t, fixture.ShopNamed("other"), fixture.Files{"Makefile": block})
	tree, err := project.Scan(workspace.InPlace(dir), nil)
	fixture.Must(t, err)
	findings, err := tree.UnusedSkips()
	if err != nil || len(findings) != 1 || findings[0].Field != "api/gone" {
		t.Errorf("got %v%s", err, fixture.Describe(findings))
	}
}
