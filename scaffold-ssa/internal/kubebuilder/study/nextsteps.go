package study

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Kubebuilder is the release of the CLI that a study runs.
var Kubebuilder = report.Tool{Name: "kubebuilder", Version: "v4.16.0"}

const KubebuilderModule = "sigs.k8s.io/kubebuilder/v4"

// InstallKubebuilder builds the CLI, unless an earlier run has, and returns its path.
func InstallKubebuilder(ctx context.Context) (string, error) {
	return gotool.Install(ctx, KubebuilderModule, Kubebuilder.Name, Kubebuilder.Version)
}

// NextSteps is the outcome of the Kubebuilder commands that users may run after a migration.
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

// NextStepsUntried returns the outcome for a study without --next-steps.
func NextStepsUntried(tree *project.Tree) NextSteps {
	return skippedNextSteps(tree, "pass --next-steps to run the Kubebuilder CLI and the project's Makefile on a copy")
}

// TryNextSteps runs each Kubebuilder command twice: on the unchanged project, and on the migrated one.
func TryNextSteps(
	ctx context.Context, stage *workspace.Stage, p *project.Project, migration change.Set, progress report.Progress,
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
		err := progress.Track(ctx, string(t.name)+", before and after", func(ctx context.Context) (err error) {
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
	return NextSteps{Steps: steps, Result: nextStepsResult(nextStepsClaim(&p.Tree), steps)}, nil
}

// nextStepsResult fails the claim if the migration breaks a command that worked before.
func nextStepsResult(claim report.Claim, steps []report.NextStep) report.Result {
	broken := (&report.Study{NextSteps: steps}).Regressions()
	switch {
	case len(broken) > 0:
		return claim.Failed("works before the migration and fails after it: " + strings.Join(broken, ", "))
	case !slices.ContainsFunc(steps, func(step report.NextStep) bool { return step.Before.Works }):
		return claim.Skipped("no command works before the migration either")
	}
	return claim.Passed("every command that works before the migration works after it")
}

// task is a next step to try, with the arguments for the CLI.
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

// groupOf returns a Kind's group without the project's domain, as --group takes it.
func (file projectFile) groupOf(k *project.Kind) string {
	return strings.TrimSuffix(strings.TrimSuffix(k.Package.Group, file.Domain), ".")
}

// withoutDefaulter picks a Kind that has no defaulting webhook, if there is one. The CLI refuses to add a second.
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
	// Prefer a Kind with several versions: its storage version is marked already, so another can be added.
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

// attempt applies the changes in state, runs a CLI command, the generators and a build, and restores the stage.
func attempt(ctx context.Context, stage *workspace.Stage, state change.Set, command []string) (report.Attempt, error) {
	if err := stage.Redo(state); err != nil {
		return report.Attempt{}, err
	}
	result, err := runAll(ctx, stage.Workspace, command, []string{"make", "generate", "manifests"},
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

// runAll runs commands in order, up to the first that fails.
func runAll(ctx context.Context, ws *workspace.Workspace, commands ...[]string) (report.Attempt, error) {
	// If make started this program, its flags and variables must not reach the project's Makefile.
	runner := ws.Runner().With("MAKEFLAGS=", "MAKELEVEL=", "NO_COLOR=1")
	for _, command := range commands {
		out, err := runner.Run(ctx, command[0], command[1:]...)
		if failure := gotool.AsFailure(err); failure != nil {
			output := ws.Relative(failure.Stderr + "\n" + string(out))
			why := cmp.Or(errorLine.FindString(output), firstLine(output))
			detail := failure.Program + ": " + report.Clip(why, 2000)
			return report.Attempt{Detail: detail}, nil //nolint:nilerr // the failure is the result
		}
		if err != nil {
			return report.Attempt{}, err
		}
	}
	return report.Attempt{Works: true}, nil
}
