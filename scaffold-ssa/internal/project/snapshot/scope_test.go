package snapshot

import (
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

func TestScope(t *testing.T) {
	c := fixture.Load[struct{ Writers, All, LeftOut []string }](t, "testdata/scope.txtar")
	m, err := gomod.Parse("go.mod", []byte("module op\nrequire k8s.io/client-go v0.35.0"), "")
	fixture.Must(t, err)
	s := &Snapshot{Project: &project.Project{}}
	for name, text := range c.Files {
		s.Project.Sources = append(s.Project.Sources, &gosource.File{Path: name, Data: []byte(text), Module: m})
	}
	got := scopeIn(s.Project.Sources, m)
	slices.Sort(got.all)
	if !slices.Equal(got.writers, c.Header.Writers) || !slices.Equal(got.all, c.Header.All) {
		t.Errorf("got %+v", got)
	}
	if leftOut := slices.Sorted(slices.Values(s.WritersLeftOut())); !slices.Equal(leftOut, c.Header.LeftOut) {
		t.Errorf("left out: %q", leftOut)
	}
}
