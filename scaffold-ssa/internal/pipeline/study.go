package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/migrate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// StudyOptions say which generators to try. Empty versions follow the project.
type StudyOptions struct {
	Options
	CodeGenerator string
	// ControllerGen may hold several. The newest gets every trial, and the
	// others those that show whether they need doc.go.
	ControllerGen []string
	// NextSteps also runs the Kubebuilder CLI and the project's Makefile, in the stage.
	NextSteps bool
}

// study is a run that migrates its one stage many times over.
type study struct {
	*run
	result report.Study
	// migration is the change with every edit, under the first generator.
	migration []change.File
	// proofs holds the proof of each set of builders, by their content.
	proofs map[string]builderResult
}

// RunStudy migrates a project with each edit left out in turn.
func RunStudy(ctx context.Context, options StudyOptions) (*report.Report, error) {
	options.Command = Study
	ctx, r := newRun(ctx, options.Options)
	s := &study{run: r, proofs: map[string]builderResult{}}
	defer s.close()
	if err := s.steps(ctx, step{"stage the project", s.open}, step{"load the API packages", s.load}, step{"", s.writeImporter}); err != nil {
		return nil, err
	}
	tools, err := s.generators(options)
	if err != nil {
		return nil, err
	}
	for i, tool := range tools {
		leftOut := slices.Concat([]string{report.Nothing}, report.Edits, []string{report.Everything})
		if i > 1 {
			leftOut = []string{report.Nothing, report.EditDocGo}
		}
		if err := s.trials(ctx, tool, leftOut); err != nil {
			return nil, err
		}
	}
	nextSteps := report.Check{ID: "next-steps", Subject: s.project.Name(), Status: report.Skipped, Reason: "pass --next-steps to run the Kubebuilder CLI and the project's Makefile on a copy"}
	if options.NextSteps {
		if nextSteps, err = s.nextSteps(ctx); err != nil {
			return nil, err
		}
	}
	s.report.checked(nextSteps)
	if s.result.GroupNameUses, err = generate.GroupNameUses(ctx); err != nil {
		s.report.checked(report.Check{ID: "source", Subject: "controller-tools", Status: report.Skipped, Reason: err.Error()})
	}
	return s.finishStudy(tools, options.NextSteps), cmp.Or(ctx.Err(), s.server.stop())
}

func (s *study) generators(options StudyOptions) ([]generate.Tool, error) {
	p := s.project
	if i := slices.IndexFunc(p.Packages, func(pkg *project.Package) bool { return pkg.Adopted }); i >= 0 {
		return nil, report.Position{File: p.Packages[i].Dir}.Errorf("study a commit from before that, or leave it out with --skip-package", "the project generates this package's builders itself, so no edit can be left out")
	}
	for _, version := range append([]string{cmp.Or(options.CodeGenerator, "v0")}, options.ControllerGen...) {
		if !semver.IsValid(version) {
			return nil, fmt.Errorf("%q is no version\n  write one like v0.21.0", version)
		}
	}
	p.Options.Generator, p.Options.OutputDir, p.Options.Extract = "", "", false
	first, err := generate.ToolFor(p)
	if err != nil {
		return nil, err
	}
	first.Version = cmp.Or(options.CodeGenerator, first.Version)
	versions := slices.Clone(options.ControllerGen)
	if p.Options.Generator = project.ControllerGen; len(versions) == 0 {
		if tool, err := generate.ToolFor(p); err == nil {
			versions = []string{tool.Version}
		} else {
			s.report.checked(report.Check{ID: "study", Subject: project.ControllerGen, Status: report.Skipped, Reason: err.Error()})
		}
	}
	semver.Sort(versions)
	tools := []generate.Tool{first}
	for _, version := range slices.Backward(slices.Compact(versions)) {
		tools = append(tools, generate.Tool{Name: project.ControllerGen, Version: version})
	}
	return tools, nil
}

// trials runs those of one generator. The first leaves out nothing.
func (s *study) trials(ctx context.Context, tool generate.Tool, leftOut []string) error {
	s.project.Options.Generator = ""
	if tool.Name == project.ControllerGen {
		s.project.Options.Generator = tool.Name
	}
	var whole []change.Edit
	var wholeRules string
	for _, edit := range leftOut {
		with := func(name string) bool { return edit != name && edit != report.Everything }
		choice := migrate.Choice{
			DocGo: with(report.EditDocGo), Rename: with(report.EditRename), Alias: with(report.EditAlias),
			Genclient: with(report.EditGenclient), Scope: with(report.EditScope), ACMarkers: tool.Name == project.ControllerGen,
		}
		canMap := tool.Name == project.CodeGenerator || semver.Compare(tool.Version, generate.ControllerGen36) >= 0
		if err := s.planEdits(ctx, tool, choice, canMap && with(report.EditMapping)); err != nil {
			return err
		}
		t := report.Trial{
			Generator: report.Tool(tool), LeftOut: edit, APIVersions: []string{}, Same: map[string]report.Answer{}, Problems: map[string]string{},
			Builders: report.Untried, Compiles: report.Untried, APIVersion: report.Untried, Scope: report.Untried,
			OnlySet: report.Untried, Accepted: report.Untried, Importer: report.Untried,
		}
		for _, name := range append([]string{"crd"}, generate.Outputs...) {
			t.Same[name] = report.Untried
		}
		rules := s.recipe.Rules(migrate.Target)
		if edit == report.Nothing {
			whole, wholeRules = s.plan.Edits, rules
		}
		if edit != report.Nothing && slices.Equal(s.plan.Edits, whole) && rules == wholeRules {
			t.Inapplicable = s.whyInapplicable(edit, canMap)
		} else if err := s.steps(ctx, step{fmt.Sprintf("%s %s, leaving out %s", tool.Name, tool.Version, edit), func(ctx context.Context) error { return s.try(ctx, &t) }}); err != nil {
			return err
		}
		s.result.Rows = append(s.result.Rows, t)
	}
	return nil
}

func (s *study) whyInapplicable(edit string, canMap bool) string {
	switch {
	case edit == report.EditScope && !slices.ContainsFunc(s.wanted(), func(k *project.Kind) bool { return !k.Namespaced() }):
		return "no Kind is cluster-scoped"
	case edit == report.EditMapping && !canMap:
		return "this generator has no such option"
	case edit == report.EditMapping:
		return "no field has a type from another package that could be mapped"
	case edit == report.EditAlias:
		return "the project has no GroupVersion to keep"
	}
	return "the project has made this edit already"
}

func (s *study) finishStudy(tools []generate.Tool, withCLI bool) *report.Report {
	s.result.Conclude()
	result, all := &s.report.Report, s.result.Rows[0]
	check := report.Check{ID: "study", Subject: tools[0].Name, Status: report.Failed, Reason: "with every edit, " + all.Detail()}
	switch {
	case all.Works() && all.Importer == report.Yes && all.Unchanged() == report.Yes:
		check.Status, check.Reason = report.Passed, "with every edit, the builders work and nothing breaks"
	case all.Detail() == "":
		check.Status, check.Reason = report.Skipped, "with every edit nothing went wrong, but not all could be tried"
	}
	s.report.checked(check)
	result.Command, result.Project, result.Server, result.Study = Study, s.project.Name(), s.server.describe(), &s.result
	result.Tools = []report.Tool{generate.ControllerTools()}
	for _, tool := range tools {
		result.Tools = append(result.Tools, report.Tool(tool))
	}
	if withCLI {
		result.Tools = append(result.Tools, Kubebuilder)
	}
	result.Finish()
	return result
}
