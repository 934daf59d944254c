package manifests

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func load(t *testing.T, dir string, earlier Parsed) *Generator {
	t.Helper()
	ws := workspace.InPlace(dir)
	tree, err := project.Scan(ws, nil)
	fixture.Must(t, err)
	generator, err := Load(t.Context(), ws, tree, nil, earlier)
	fixture.Must(t, err)
	return generator
}

func TestControllerToolsIsTheLinkedOne(t *testing.T) {
	want := "sigs.k8s.io/controller-tools " + ControllerTools.Version + "\n"
	if !strings.Contains(fixture.Read(t, fixture.Repository(), "go.mod"), want) {
		t.Errorf("go.mod does not require %s", want)
	}
}

func TestOutputsStayInMemory(t *testing.T) {
	dir := fixture.New(t, fixture.Load[struct{}](t, "testdata/outputs.txtar").Files)
	before := fixture.Tree(t, dir)
	generator := load(t, dir, Parsed{})
	crds, err := generator.CRDs()
	fixture.Must(t, err)
	data, _ := json.Marshal(crds)
	if !fixture.HasAll(string(data), "widgets.shop.example.com", `"size"`) || bytes.Contains(data, []byte("Size has")) {
		t.Errorf("want the CRD without descriptions: %s", data)
	}
	others := generator.Others()
	for output, want := range map[report.Output]string{
		report.OutputDeepCopy: "func (in *WidgetSpec) DeepCopy()",
		report.OutputRBAC:     "- patch",
		report.OutputWebhook:  "a.example.com",
	} {
		text := strings.Join(slices.Collect(maps.Values(others[output].Content)), "")
		if !strings.Contains(text, want) || others[output].Problem != "" {
			t.Errorf("%s: got %+v", output, others[output])
		}
	}
	fixture.AssertTree(t, dir, before)
}

func TestALaterGeneratorParsesOnlyWhatCanHaveChanged(t *testing.T) {
	dir := fixture.New(t, fixture.Load[struct{}](t, "testdata/edited.txtar").Files)
	first := load(t, dir, Parsed{})
	_, err := first.CRDs()
	fixture.Must(t, err)

	fixture.Replace(t, dir, "api/v1/spec.go", "ownBefore", "ownAfter")
	fixture.Replace(t, dir, "beside/beside.go", "besideBefore", "besideAfter")
	later := load(t, dir, first.Parsed())
	if meta := later.modules[0].runtime.Roots[0].Imports()[gotypes.MetaV1]; meta.Syntax == nil {
		t.Errorf("%s would be parsed again", meta.PkgPath)
	}
	crds, err := later.CRDs()
	fixture.Must(t, err)
	if data, _ := json.Marshal(crds); !fixture.HasAll(string(data), "ownAfter", "besideAfter") {
		t.Errorf("an edit is missing from %s", data)
	}
}

func TestBadMarker(t *testing.T) {
	c := fixture.Load[fixture.Want](t, "testdata/bad-marker.txtar")
	dir := fixture.New(t, c.Files)
	c.Header.AssertRefusal(t, dir, func() error {
		_, err := load(t, dir, Parsed{}).CRDs()
		return err
	})
}
