package pipeline

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
)

// The manual's code for empty values, as a controller would run it.
func TestAdviceOnEmptyValues(t *testing.T) {
	t.Parallel()
	c := fixture.Load[struct{ Stored string }](t, "testdata/empty-advice.txtar")
	dir := fixture.New(t, c.Files.Under("project"))
	p := snapshottest.Model(t, dir)
	plan, err := rewritetest.Plan(t.Context(), dir, p)
	fixture.Must(t, err)
	rewritetest.Apply(t, dir, plan)
	_, advice, _ := strings.Cut(fixture.Read(t, fixture.Repository(), "docs/builders.md"), "```go\n")
	advice, _, _ = strings.Cut(advice, "```")
	fixture.Write(t, dir, c.Files.Under("user").Replacing("ADVICE", advice))

	server, err := apiserver.Start(t.Context(), apiserver.Embedded)
	fixture.Must(t, err)
	defer func() { fixture.Must(t, server.Stop()) }()
	connected, err := cluster.Connect(server.Config)
	fixture.Must(t, err)
	defer connected.Close()
	fixture.Must(t, connected.Install(t.Context(), p.Kinds[0].CRD))
	access := server.Config
	fixture.Run(t, dir, "go", "run", ".", access.Host, access.BearerToken, string(access.CAData), cluster.Namespace)

	widgets, err := connected.Resource(p.Kinds[0].KindVersion)
	fixture.Must(t, err)
	stored, err := widgets.Get(t.Context(), "example")
	fixture.Must(t, err)
	if got := string(jsonobj.Encode(stored.Object["spec"])); got != c.Header.Stored {
		t.Errorf("the server has %s", got)
	}
}
