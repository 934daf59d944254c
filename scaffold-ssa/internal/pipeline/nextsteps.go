package pipeline

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Kubebuilder is the pinned CLI.
var Kubebuilder = report.Tool{Name: "kubebuilder", Version: "v4.16.0"}

// KubebuilderModule is the CLI's module.
const KubebuilderModule = "sigs.k8s.io/kubebuilder/v4"

// nextSteps tries what users do next, on the project as it was and as migrated.
func (s *study) nextSteps(ctx context.Context) (report.Check, error) {
	check := report.Check{ID: "next-steps", Subject: s.project.Name(), Status: report.Skipped}
	var file struct{ Domain string }
	if data, err := s.project.ReadFile("PROJECT"); err != nil || yaml.Unmarshal(data, &file) != nil {
		check.Reason = "the Kubebuilder CLI needs a PROJECT file that it can read"
		return check, nil //nolint:nilerr // the check says so
	}
	cli, err := gotool.Install(ctx, KubebuilderModule, Kubebuilder.Name, Kubebuilder.Version)
	if err != nil {
		return check, err
	}
	kinds := s.project.Kinds()
	k := kinds[max(0, slices.IndexFunc(kinds, func(k *project.Kind) bool { return len(k.CRD.Spec.Versions) > 1 && k.Version.Storage }))]
	group := strings.TrimSuffix(strings.TrimSuffix(k.Package.Group, file.Domain), ".")
	api := func(group, version, kind string, more ...string) []string {
		return append([]string{"create", "api", "--group=" + group, "--version=" + version, "--kind=" + kind, "--resource", "--controller=false"}, more...)
	}
	var broken []string
	for _, next := range []struct {
		name string
		args []string
	}{
		{"create api in a new group", api("studied", "v1", "Trial")},
		{"create api for a new version", api(group, "v9", k.Name)},
		{"create api for a second Kind", api(group, k.Package.Version, "Trial")},
		{"create webhook", []string{"create", "webhook", "--group=" + group, "--version=" + k.Package.Version, "--kind=" + k.Name, "--defaulting"}},
		{"create api --ssa", api(group, "v8", "Trial", "--ssa")},
	} {
		result := report.NextStep{Name: next.name, Command: "kubebuilder " + strings.Join(next.args, " ")}
		err := s.steps(ctx, step{next.name + ", before and after", func(ctx context.Context) (err error) {
			if result.Before, err = s.attempt(ctx, nil, cli, next.args); err == nil {
				result.After, err = s.attempt(ctx, s.migration, cli, next.args)
			}
			return err
		}})
		if err != nil {
			return check, err
		}
		if s.result.NextSteps = append(s.result.NextSteps, result); result.Regressed() {
			broken = append(broken, next.name)
		}
	}
	switch {
	case broken != nil:
		check.Status, check.Reason = report.Failed, "works before the migration and fails after it: "+strings.Join(broken, ", ")
	case !slices.ContainsFunc(s.result.NextSteps, func(n report.NextStep) bool { return n.Before.Works }):
		check.Reason = "no command works before the migration either"
	default:
		check.Status, check.Reason = report.Passed, "every command that works before the migration works after it"
	}
	return check, nil
}

var (
	importerAlias = regexp.MustCompile(`\bp\d+\.`)
	complaint     = regexp.MustCompile(`(?m)^\S+\.go:\d+:.*|(?i)\berror\b.*`)
)

// attempt runs a CLI command, the generators and a build on one state of the project, and takes it all back.
func (s *study) attempt(ctx context.Context, state []change.File, cli string, args []string) (attempt report.Attempt, err error) {
	if err := s.stage.Put(state); err != nil {
		return attempt, err
	}
	attempt.Works = true
	for _, command := range [][]string{slices.Concat([]string{cli}, args, []string{"--make=false"}), {"make", "generate", "manifests"}, {"go", "build", "./..."}} {
		// A make around this program must not pass its flags and variables on.
		out, err := s.stage.With("MAKEFLAGS=", "MAKELEVEL=", "NO_COLOR=1").Run(ctx, command[0], command[1:]...)
		if failure := gotool.AsFailure(err); failure != nil {
			said := s.project.Relative(failure.Stderr + "\n" + string(out))
			attempt.Works, attempt.Detail = false, failure.Program+": "+report.Clip(cmp.Or(complaint.FindString(said), firstLine(said)), 300)
			break
		} else if err != nil {
			return attempt, err
		}
	}
	changes, err := s.stage.Changes()
	if err != nil {
		return attempt, err
	}
	attempt.Builder = slices.ContainsFunc(changes, func(f change.File) bool {
		return f.Old == nil && (&project.Source{Data: f.New}).IsBuilder() && !slices.ContainsFunc(state, func(known change.File) bool { return known.Path == f.Path })
	})
	return attempt, s.stage.Revert(changes)
}
