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
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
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
	// ofClassic has rehearsals with only the runs of the classic build alone, which serve for every seed.
	// They are by the check that was asked for, since that decides the steps.
	ofClassic map[string]*Rehearsal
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
		ofClassic: map[string]*Rehearsal{},
		classic:   operatorIn(t, workspace.InPlace(dir+"/classic"), config.Rehearse{}),
		seeded:    operatorIn(t, workspace.InPlace(dir+"/seeded"), config.Rehearse{}),
	}
	fixture.Must(t, env.classic.Compile(t.Context()))
	fixture.Must(t, env.seeded.Compile(t.Context()))
	env.server, err = world.Start(t.Context(), os.Getenv("KUBEBUILDER_ASSETS"))
	fixture.Must(t, err)
	t.Cleanup(env.server.Stop)
	controllers, err := controlplane.Build(t.Context())
	fixture.Must(t, err)
	fixture.Must(t, env.server.StartControllers(t.Context(), controllers))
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
	input := world.Input{Old: old, New: current, Samples: samples, Patience: time.Second, Deadline: 3 * time.Second}
	plan := checks.Plan{Variations: checks.NewVariations(nil), HasOld: old != nil, CRDsDiffer: old != nil}
	return &Rehearsal{Server: env.server, Input: input, Plan: plan, Sources: env.seeded.sources()}
}

// againstClassic is a rehearsal of one check, which starts with the classic build's runs of earlier ones.
func (env *setup) againstClassic(current *world.Build, check string) *Rehearsal {
	r := env.rehearsal(env.classic.Build, current, "site-sample-v1")
	r.Plan.LeftOut = checks.LeftOut([]string{check})
	if earlier := env.ofClassic[check]; earlier != nil {
		r.Plan, r.Runs = earlier.Plan, ofOldAlone(earlier)
	}
	env.ofClassic[check] = r
	// A flood within one reconcile must end by its count, however slow the machine is.
	if current.Install.Container.Env["SEED"] == "floods-at-once" {
		r.Input.Deadline = 5 * time.Minute
	}
	return r
}

// playUntil plays a script as far as a step, or to its end, without the repeats that rule out chance.
func playUntil(t *testing.T, r *Rehearsal, script checks.Script, until string) report.Part {
	t.Helper()
	all := r.Plan.Series()
	i := slices.IndexFunc(all, func(s checks.Series) bool { return s.Script == script })
	if i < 0 {
		t.Fatalf("the plan has no script %q", script)
	}
	r.series = append(r.series, all[i])
	play := func(builds run.Builds) {
		fixture.Must(t, r.play(t.Context(), "", r.scriptOf(all[i].Name, until), builds))
	}
	// The old build goes first, so that no seed decides which variations there are.
	isPlayed := slices.ContainsFunc(ofOldAlone(r), func(old *run.Run) bool {
		return old.Script == all[i].Name && (until == "" && len(old.Steps) > 2 || old.LastStep().Name == until)
	})
	if r.Plan.HasOld && !isPlayed && !all[i].IsTrial {
		play(run.OldAlone)
	}
	play(all[i].Builds)
	return resultsOf(r.judge())
}

// resultsOf has each finding by itself, as the check that a test is about has worded it.
func resultsOf(j *judge.Judgement) report.Part {
	results := j.Results(config.Config{}, nil)
	return report.Part{Checks: results.Checks, Findings: results.Ungrouped}
}

// installs compares a build with the classic one on an empty cluster.
func (env *setup) installs(t *testing.T, current *world.Build) report.Part {
	return playUntil(t, env.againstClassic(current, "settles"), checks.Creations, run.StepInstall)
}

func ofOldAlone(r *Rehearsal) []*run.Run {
	return slices.DeleteFunc(slices.Clone(r.Runs), func(played *run.Run) bool {
		return played.Builds != run.OldAlone
	})
}
