//go:build e2e

package rehearse

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/scenario"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// theatre is one server with the sample's two managers, the converted one with every seed in it.
type theatre struct {
	server          *scenario.Server
	classic, seeded *Operator
	samples         []recording.Sample
	// ofClassic has the runs of the classic build alone, which serve for every seed.
	ofClassic []*recording.Recording
}

const controllerDir = "internal/controller/web"

func newTheatre(t *testing.T) *theatre {
	dir := fixture.Dir(t)
	fixture.CopySample(t, dir+"/classic")
	fixture.Must(t, os.CopyFS(dir+"/seeded", os.DirFS(fixture.Sample()+"-ssa")))
	archive, err := txtar.ParseFile("testdata/seeds.txtar")
	fixture.Must(t, err)
	for _, file := range archive.Files {
		name, text := "config/"+file.Name, string(file.Data)
		if edited, isEdit := strings.CutPrefix(path.Dir(file.Name), "edits/"); isEdit {
			old, replacement, _ := strings.Cut(strings.TrimSuffix(text, "\n"), "\n===\n")
			fixture.Replace(t, dir+"/seeded", path.Join(controllerDir, edited), old, replacement)
			continue
		}
		if path.Ext(name) == ".go" {
			name = path.Join(controllerDir, file.Name)
		}
		fixture.Write(t, dir+"/seeded", fixture.Files{name: text})
	}

	th := &theatre{
		classic: operatorIn(t, workspace.InPlace(dir+"/classic"), config.Rehearse{}),
		seeded:  operatorIn(t, workspace.InPlace(dir+"/seeded"), config.Rehearse{}),
	}
	fixture.Must(t, th.classic.Compile(t.Context()))
	fixture.Must(t, th.seeded.Compile(t.Context()))
	th.server, err = scenario.Start(t.Context(), os.Getenv("KUBEBUILDER_ASSETS"))
	fixture.Must(t, err)
	t.Cleanup(th.server.Stop)
	fixture.Must(t, th.server.Prepare(t.Context(), th.classic.Build, th.seeded.Build))
	filed, _, err := specimen.ReadFiled(th.seeded.ws, config.Config{}, nil)
	fixture.Must(t, err)
	th.samples = SortObjects(filed, th.seeded.Install.CRDs, th.classic.Install.CRDs).Samples
	return th
}

func operatorIn(t *testing.T, ws *workspace.Workspace, settings config.Rehearse) *Operator {
	tree, err := project.ScanSource(ws)
	fixture.Must(t, err)
	operator, err := ReadOperator("the seeded tree", ws, ws, tree.Sources, settings)
	fixture.Must(t, err)
	return operator
}

// build is the seeded program with some of its seeds on. Without manifests, it has config/default.
func (th *theatre) build(t *testing.T, seeds string, manifests ...string) *scenario.Build {
	settings := config.Rehearse{Env: map[string]string{"SEED": seeds}, Manifests: manifests}
	build := operatorIn(t, th.seeded.ws, settings).Build
	build.Program = th.seeded.Program
	return build
}

// rehearsal has one sample, by its name. old may be nil.
func (th *theatre) rehearsal(old, current *scenario.Build, sample string) *Rehearsal {
	samples := slices.DeleteFunc(slices.Clone(th.samples), func(s recording.Sample) bool {
		return s.Object.GetName() != sample
	})
	input := scenario.Input{Old: old, New: current, Samples: samples, Patience: time.Second, Deadline: 5 * time.Second}
	return &Rehearsal{Server: th.server, Input: input}
}

// play compares a build with the classic one in one series, without the repeats that confirm a failure.
func (th *theatre) play(t *testing.T, current *scenario.Build, s series) report.Part {
	r := th.rehearsal(th.classic.Build, current, "site-sample-v1")
	r.Recordings = slices.Clone(th.ofClassic)
	fixture.Must(t, r.playFirst(t.Context(), s))
	th.ofClassic = slices.DeleteFunc(slices.Clone(r.Recordings), func(run *recording.Recording) bool {
		return run.Cast != recording.Old
	})
	return r.judge().Results(config.Config{})
}
