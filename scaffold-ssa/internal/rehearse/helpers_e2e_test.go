//go:build e2e

package rehearse

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// helperFault is one entry in the header of testdata/helper-faults.txtar.
type helperFault struct {
	Fault     string
	Manifests []string
	LeftOut   []string
	Says      []string
}

// Each fault that the released helpers had fails a whole rehearsal by itself, and today's helpers pass the same one.
func TestRealHelperFaults(t *testing.T) {
	c := fixture.Load[[]helperFault](t, "testdata/helper-faults.txtar")
	dir := fixture.NewModule(t, c.Files)
	release, err := txtar.ParseFile("../pipeline/testdata/released/9bd8b19.txtar")
	fixture.Must(t, err)
	for _, file := range release.Files {
		if path.Base(path.Dir(file.Name)) == "ssa" {
			fixture.Write(t, dir+"/released/ssa", fixture.Files{path.Base(file.Name): string(file.Data)})
		}
	}
	fixture.Must(t, os.CopyFS(dir+"/today/ssa", os.DirFS("../controllers/helpers/ssa")))
	fixture.Run(t, dir, filepath.Join(fixture.Repository(), "bin", "controller-gen"),
		"paths=./api/v1", "object", "crd", "output:crd:artifacts:config=config/crd/bases")

	env := &setup{seeded: operatorIn(t, workspace.InPlace(dir), config.Rehearse{})}
	fixture.Must(t, env.seeded.Compile(t.Context()))
	env.server, err = world.Start(t.Context(), os.Getenv("KUBEBUILDER_ASSETS"))
	fixture.Must(t, err)
	t.Cleanup(env.server.Stop)
	fixture.Must(t, env.server.Prepare(t.Context(), env.seeded.Build, env.seeded.Build))
	filed, _, err := specimen.ReadSampleFiles(env.seeded.ws, config.Config{}, nil)
	fixture.Must(t, err)
	env.samples = SortObjects(filed, env.seeded.Install.CRDs, env.seeded.Install.CRDs).Samples

	for _, fault := range c.Header {
		t.Run(fault.Fault, func(t *testing.T) {
			build := func(writer string) *world.Build {
				settings := config.Rehearse{Env: map[string]string{"FAULT": fault.Fault, "WRITER": writer}}
				settings.Manifests = fault.Manifests
				build := operatorIn(t, env.seeded.ws, settings).Build
				build.Program, build.HelpersDir = env.seeded.Program, writer+"/ssa"
				return build
			}
			r := env.rehearsal(build("classic"), build("today"), "east")
			r.Plan.CRDsDiffer, r.Plan.LeftOut = false, fault.LeftOut
			errorsOf := func() []report.Finding {
				judgement, err := r.Run(t.Context())
				fixture.Must(t, err)
				return slices.DeleteFunc(resultsOf(judgement).Findings, func(f report.Finding) bool {
					return f.Severity != report.Error
				})
			}
			if got := errorsOf(); len(got) > 0 {
				t.Errorf("today's helpers fail:%s", fixture.Describe(got))
			}
			r.Input.New, r.Runs = build("released"), ofOldAlone(r)
			got := errorsOf()
			if !slices.ContainsFunc(got, func(f report.Finding) bool {
				return fixture.HasAll(allOf(f), fault.Says...)
			}) {
				t.Errorf("want an error that says %q, got:%s", fault.Says, fixture.Describe(got))
			}
		})
	}
}
