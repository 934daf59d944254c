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

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// setup is one server with the sample's two managers, the converted one with every seed in it.
type setup struct {
	server          *world.Server
	classic, seeded *Operator
	samples         []run.Sample
	// ofClassic has the runs of the classic build alone, which serve for every seed.
	ofClassic []*run.Run
}

const controllerDir = "internal/controller/web"

func newSetup(t *testing.T) *setup {
	dir := fixture.Dir(t)
	fixture.CopySample(t, dir+"/classic")
	fixture.Must(t, os.CopyFS(dir+"/seeded", os.DirFS(fixture.Sample()+"-ssa")))
	archive, err := txtar.ParseFile("testdata/seeds.txtar")
	fixture.Must(t, err)
	for _, c := range checkCases(t) {
		for name, text := range c.Files {
			archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
		}
	}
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

	encodings := fixture.Read(t, "../kube/secret/secrettest", "encodings.go")
	fixture.Write(t, dir+"/seeded", fixture.Files{"secrettest/encodings.go": encodings})

	env := &setup{
		classic: operatorIn(t, workspace.InPlace(dir+"/classic"), config.Rehearse{}),
		seeded:  operatorIn(t, workspace.InPlace(dir+"/seeded"), config.Rehearse{}),
	}
	fixture.Must(t, env.classic.Compile(t.Context()))
	fixture.Must(t, env.seeded.Compile(t.Context()))
	env.server, err = world.Start(t.Context(), os.Getenv("KUBEBUILDER_ASSETS"))
	fixture.Must(t, err)
	t.Cleanup(env.server.Stop)
	fixture.Must(t, env.server.Prepare(t.Context(), env.classic.Build, env.seeded.Build))
	filed, _, err := specimen.ReadSampleFiles(env.seeded.ws, config.Config{}, nil)
	fixture.Must(t, err)
	env.samples = SortObjects(filed, env.seeded.Install.CRDs, env.classic.Install.CRDs).Samples
	return env
}

func operatorIn(t *testing.T, ws *workspace.Workspace, settings config.Rehearse) *Operator {
	tree, err := project.ScanSource(ws)
	fixture.Must(t, err)
	install, err := deploy.Read(t.Context(), deploy.AllIn(ws), settings)
	fixture.Must(t, err)
	operator, err := NewOperator("the seeded tree", install, ws, tree.Sources, settings)
	fixture.Must(t, err)
	return operator
}

// build is the seeded program with some of its seeds on. Without manifests, it has config/default.
func (env *setup) build(t *testing.T, seeds string, manifests ...string) *world.Build {
	settings := config.Rehearse{Env: map[string]string{"SEED": seeds}, Manifests: manifests}
	build := operatorIn(t, env.seeded.ws, settings).Build
	build.Program = env.seeded.Program
	return build
}

// rehearsal has one sample, by its name. old may be nil.
func (env *setup) rehearsal(old, current *world.Build, sample string) *Rehearsal {
	samples := slices.DeleteFunc(slices.Clone(env.samples), func(s run.Sample) bool {
		return s.Object.GetName() != sample
	})
	input := world.Input{Old: old, New: current, Samples: samples, Patience: time.Second, Deadline: 5 * time.Second}
	return &Rehearsal{Server: env.server, Input: input, Sources: env.seeded.sources()}
}

// play compares a build with the classic one in one series, without the repeats that confirm a failure.
func (env *setup) play(t *testing.T, current *world.Build, s checks.Series) report.Part {
	r := env.rehearsal(env.classic.Build, current, "site-sample-v1")
	r.Runs = slices.Clone(env.ofClassic)
	// A flood within one reconcile must end by its count, however slow the machine is.
	if current.Install.Container.Env["SEED"] == "floods-at-once" {
		r.Input.Deadline = 5 * time.Minute
	}
	fixture.Must(t, r.playFirst(t.Context(), s))
	env.ofClassic = ofOldAlone(r)
	return r.judge().Results(config.Config{})
}

func ofOldAlone(r *Rehearsal) []*run.Run {
	return slices.DeleteFunc(slices.Clone(r.Runs), func(played *run.Run) bool {
		return played.Builds != run.OldAlone
	})
}
