package trial

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Kubebuilder is the pinned CLI.
var Kubebuilder = report.Tool{Name: "kubebuilder", Version: "v4.16.0"}

// KubebuilderModule is the CLI's module.
const KubebuilderModule = "sigs.k8s.io/kubebuilder/v4"

// InstallKubebuilder builds the CLI, unless an earlier run has, and returns its path.
func InstallKubebuilder(ctx context.Context) (string, error) {
	return gotool.Install(ctx, KubebuilderModule, Kubebuilder.Name, Kubebuilder.Version)
}

// NextSteps is how the things that users do next have fared.
type NextSteps struct {
	Steps  []report.NextStep
	Result report.Result
}

func nextStepsClaim(tree *project.Tree) report.Claim {
	return report.Claim{ID: "next-steps", Subject: tree.Name()}
}

func skippedNextSteps(tree *project.Tree, reason string) NextSteps {
	return NextSteps{Steps: []report.NextStep{}, Result: nextStepsClaim(tree).Skipped(reason)}
}

// NextStepsUntried is what a study says that was not asked to try them.
func NextStepsUntried(tree *project.Tree) NextSteps {
	return skippedNextSteps(tree, "pass --next-steps to run the Kubebuilder CLI and the project's Makefile on a copy")
}

// TryNextSteps runs each on the project as it is, and with a migration made.
func TryNextSteps(
	ctx context.Context, stage *workspace.Stage, p *project.Project, migration change.Set, reporter report.Progress,
) (NextSteps, error) {
	var file projectFile
	if p.ProjectFile == nil || yaml.Unmarshal(p.ProjectFile, &file) != nil {
		const reason = "the Kubebuilder CLI needs a PROJECT file that it can read"
		return skippedNextSteps(&p.Tree, reason), nil //nolint:nilerr // the result says so
	}
	cli, err := InstallKubebuilder(ctx)
	if err != nil {
		return NextSteps{}, err
	}

	var steps []report.NextStep
	for _, t := range tasksFor(p, file) {
		next := report.NextStep{Name: t.name, Command: "kubebuilder " + strings.Join(t.args, " ")}
		command := slices.Concat([]string{cli}, t.args, []string{"--make=false"})
		err := reporter.Track(ctx, string(t.name)+", before and after", func(ctx context.Context) (err error) {
			next.Before, err = attempt(ctx, stage, nil, command)
			if err != nil {
				return err
			}
			next.After, err = attempt(ctx, stage, migration, command)
			return err
		})
		if err != nil {
			return NextSteps{}, err
		}
		steps = append(steps, next)
	}
	return NextSteps{Steps: steps, Result: study.NextStepsResult(nextStepsClaim(&p.Tree), steps)}, nil
}

// task is a next step, as arguments of the CLI.
type task struct {
	name report.Task
	args []string
}

// projectFile is the part of PROJECT that the tasks depend on.
type projectFile struct {
	Domain    string
	Resources []struct {
		Group, Version, Kind string
		Webhooks             struct{ Defaulting bool }
	}
}

// groupOf is a Kind's group as the CLI takes it.
func (file projectFile) groupOf(k *project.Kind) string {
	return strings.TrimSuffix(strings.TrimSuffix(k.Package.Group, file.Domain), ".")
}

// withoutDefaulter prefers a Kind for which the CLI will scaffold a defaulting webhook: it refuses a second.
func (file projectFile) withoutDefaulter(kinds []*project.Kind) *project.Kind {
	for _, r := range file.Resources {
		i := slices.IndexFunc(kinds, func(k *project.Kind) bool {
			return file.groupOf(k) == r.Group && k.Package.Version == r.Version && k.Name == r.Kind
		})
		if i >= 0 && !r.Webhooks.Defaulting {
			return kinds[i]
		}
	}
	return kinds[0]
}

func tasksFor(p *project.Project, file projectFile) []task {
	// A Kind that has several versions has a storage version marked, so it can take another.
	k := p.Kinds[0]
	for _, candidate := range p.Kinds {
		if len(candidate.CRD.Spec.Versions) > 1 && candidate.Version.Storage {
			k = candidate
			break
		}
	}
	group := file.groupOf(k)
	hooked := file.withoutDefaulter(p.Kinds)
	hookedGroup := file.groupOf(hooked)
	create := func(what, group, version, kind string, flags ...string) []string {
		return append([]string{"create", what, "--group=" + group, "--version=" + version, "--kind=" + kind}, flags...)
	}
	createAPI := func(group, version, kind string) []string {
		return create("api", group, version, kind, "--resource", "--controller=false")
	}
	return []task{
		{report.AddGroup, createAPI("studied", "v1", "Trial")},
		{report.AddVersion, createAPI(group, "v9", k.Name)},
		{report.AddKind, createAPI(group, k.Package.Version, "Trial")},
		{report.AddWebhook, create("webhook", hookedGroup, hooked.Package.Version, hooked.Name, "--defaulting")},
		{report.AddSSAKind, append(createAPI(group, "v8", "Trial"), "--ssa")},
	}
}

// attempt runs a CLI command, the generators and a build on one state of the project, and takes it all back.
func attempt(ctx context.Context, stage *workspace.Stage, state change.Set, command []string) (report.Attempt, error) {
	if err := stage.Redo(state); err != nil {
		return report.Attempt{}, err
	}
	result, err := runInTurn(ctx, stage.Workspace, command, []string{"make", "generate", "manifests"},
		[]string{"go", "build", "./..."})
	if err != nil {
		return result, err
	}
	changes, err := stage.ChangesToUndo()
	if err != nil {
		return result, err
	}
	result.Builder = slices.ContainsFunc(changes, func(f change.File) bool {
		file := &gosource.File{Data: f.New}
		return f.Action() == change.Created && file.IsBuilder() && !state.Touches(f.Path)
	})
	return result, stage.Undo(changes)
}

// errorLine finds the line of a program's output that says what went wrong.
var errorLine = regexp.MustCompile(`(?m)^\S+\.go:\d+:.*|(?i)\berror\b.*`)

// runInTurn stops at the first command that fails.
func runInTurn(ctx context.Context, ws *workspace.Workspace, commands ...[]string) (report.Attempt, error) {
	// A make around this program must not pass its flags and variables on.
	runner := ws.Runner().With("MAKEFLAGS=", "MAKELEVEL=", "NO_COLOR=1")
	for _, command := range commands {
		out, err := runner.Run(ctx, command[0], command[1:]...)
		if failure := gotool.AsFailure(err); failure != nil {
			said := ws.Relative(failure.Stderr + "\n" + string(out))
			why := cmp.Or(errorLine.FindString(said), firstLine(said))
			detail := failure.Program + ": " + report.Clip(why, 2000)
			return report.Attempt{Detail: detail}, nil //nolint:nilerr // the failure is the result
		}
		if err != nil {
			return report.Attempt{}, err
		}
	}
	return report.Attempt{Works: true}, nil
}
