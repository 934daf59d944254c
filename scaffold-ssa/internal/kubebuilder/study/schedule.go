package study

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Versions names the releases of the generators to try. An empty field means the release that suits the project.
type Versions struct {
	CodeGenerator string
	// The newest release in ControllerGen gets every trial. The others are only tried with and without doc.go.
	ControllerGen []string
}

// Series lists the trials of one generator. The first is the control, which leaves out nothing.
type Series struct {
	Tool    generate.Tool
	LeftOut []report.Edit
}

// Schedule lists all trials of a study.
type Schedule struct {
	Series []Series
	// Skipped holds a skipped check if the project cannot use controller-gen.
	Skipped report.Part
}

// Plan chooses the trials for a project.
func Plan(p *project.Project, versions Versions) (Schedule, error) {
	if err := validate(p, versions); err != nil {
		return Schedule{}, err
	}
	primary, err := generate.ToolFor(&p.Tree, config.CodeGenerator)
	if err != nil {
		return Schedule{}, err
	}
	primary.Version = cmp.Or(versions.CodeGenerator, primary.Version)
	all := slices.Concat([]report.Edit{report.Nothing}, report.Edits, []report.Edit{report.Everything})
	schedule := Schedule{Series: []Series{{Tool: primary, LeftOut: all}}}

	releases := slices.Clone(versions.ControllerGen)
	if len(releases) == 0 {
		tool, err := generate.ToolFor(&p.Tree, config.ControllerGen)
		if err != nil {
			claim := report.Claim{ID: "study", Subject: config.ControllerGen}
			schedule.Skipped = report.PartOf(claim.Skipped(err.Error()))
			return schedule, nil
		}
		releases = []string{tool.Version}
	}
	semver.Sort(releases)
	leftOut := all
	for _, release := range slices.Backward(slices.Compact(releases)) {
		tool := generate.Tool{Name: config.ControllerGen, Version: release}
		schedule.Series = append(schedule.Series, Series{Tool: tool, LeftOut: leftOut})
		leftOut = []report.Edit{report.Nothing, report.EditDocGo}
	}
	return schedule, nil
}

func validate(p *project.Project, versions Versions) error {
	for _, pkg := range p.Packages {
		if pkg.Adopted {
			return report.InFile(pkg.Dir).
				Problemf("the project generates this package's builders itself, so no edit can be left out").
				Next("study a commit from before that, or leave it out with --skip-package")
		}
	}
	named := versions.ControllerGen
	if versions.CodeGenerator != "" {
		named = append([]string{versions.CodeGenerator}, named...)
	}
	for _, version := range named {
		if !semver.IsValid(version) {
			return fmt.Errorf("%q is no version\n  write one like v0.21.0", version)
		}
	}
	return nil
}

// choicesWithout describes a migration with one edit left out. It ignores the project's options,
// except for the Kinds and packages to skip, so that all projects are studied alike.
func choicesWithout(leftOut report.Edit, tool generate.Tool, p *project.Project) rewrite.Choices {
	has := func(edit report.Edit) bool { return leftOut != edit && leftOut != report.Everything }
	options := config.Options{SkipKinds: p.Options.SkipKinds, SkipPackages: p.Options.SkipPackages}
	options.SetGenerator(tool.Name)
	return rewrite.Choices{
		Edits: rewrite.EditChoices{
			DocGo:     has(report.EditDocGo),
			Rename:    has(report.EditRename),
			Alias:     has(report.EditAlias),
			Genclient: has(report.EditGenclient),
			Scope:     has(report.EditScope),
			ACMarkers: tool.Name == config.ControllerGen,
		},
		Generator: generate.Settings{
			Tool:              tool,
			Options:           options,
			Bare:              true,
			LeaveForeignTypes: !has(report.EditMapping) || !tool.CanMapTypes(),
		},
	}
}

// whyInapplicable says why leaving out an edit changes nothing.
func whyInapplicable(leftOut report.Edit, tool generate.Tool, p *project.Project) string {
	isClusterScoped := func(k *project.Kind) bool { return !k.Namespaced() }
	switch {
	case leftOut == report.EditScope && !slices.ContainsFunc(project.Wanted(p.Kinds), isClusterScoped):
		return "no Kind is cluster-scoped"
	case leftOut == report.EditMapping && !tool.CanMapTypes():
		return "this generator has no such option"
	case leftOut == report.EditMapping:
		return "no field has a type from another package that could be mapped"
	case leftOut == report.EditAlias:
		return "the project has no GroupVersion to keep"
	}
	return "the project has made this edit already"
}
