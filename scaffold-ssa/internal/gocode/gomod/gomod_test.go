package gomod

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func parse(t *testing.T, name, text string) *Module {
	t.Helper()
	m, err := Parse(name, []byte(text), "")
	fixture.Must(t, err)
	return m
}

func TestNestedModules(t *testing.T) {
	const requireAPI = "\nrequire example.com/op/api v1.0.0\n"
	top := parse(t, "go.mod", "module example.com/op"+requireAPI+"replace example.com/op/api => ./api")
	api := parse(t, "api/go.mod", "module example.com/op/api")
	published := parse(t, "tools/x/go.mod", "module example.com/tools"+requireAPI)
	docs := parse(t, "docs/go.mod", "this is no module")
	modules := OuterFirst([]*Module{published, api, docs, top})

	if modules[0] != top || modules.Holding("api/v1") != api || modules.Holding("apis") != top || docs.Path != "" {
		t.Errorf("got %+v", modules)
	}
	if m, dir := modules.Locate("example.com/op/api/v1"); m != api || dir != "api/v1" {
		t.Errorf("an API package is in %+v, %s", m, dir)
	}
	if m, _ := modules.Locate("example.com/operator"); m != nil {
		t.Errorf("a foreign package is in %+v", m)
	}
	if !top.DependsOn(api) || published.Sees(api) {
		t.Error("only a module with a replace line sees the project's own API")
	}
	if top.VisibleFrom("pkg/internal/a") != "pkg" || top.VisibleFrom("pkg/a") != "." {
		t.Error("a folder named internal hides what is below it, and no other does")
	}
}

func TestTopModuleMustParse(t *testing.T) {
	for text, want := range map[string]string{"go 1.26": "no module line", "this is no module": "mend it"} {
		if _, err := Parse("go.mod", []byte(text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
