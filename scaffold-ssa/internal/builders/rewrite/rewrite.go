// Package rewrite owns a whole migration as data: the edits that package migrate
// plans, and the recipe that package generate does. It carries one out in a stage,
// and says what came of it. It must not know how the result is checked.
package rewrite

import (
	"context"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/migrate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Rewrite is all that migrating a project takes. It does not change once it is
// planned. A diff, a write and a plugin's answer are three uses of it.
type Rewrite struct {
	// Plan has the edits to the Go files and to the Makefile.
	migrate.Plan
	Recipe *generate.Recipe

	project *project.Project
	// hasOtherProgram says that the Make target keeps a program which is not this release's.
	hasOtherProgram bool
}

// Choices are what a rewrite depends on, besides the project.
type Choices struct {
	Edits     migrate.Choice
	Generator generate.Settings
	// KeepsOurCode leaves the Make target's program and the helpers as they are, whichever release wrote them.
	KeepsOurCode bool
}

// DefaultChoices are those that follow from the project's options.
func DefaultChoices(p *project.Project) (Choices, error) {
	tool, err := generate.ToolFor(&p.Tree, p.Options.Generator)
	if err != nil {
		return Choices{}, err
	}
	return Choices{
		Edits:     migrate.Default(tool.Name),
		Generator: generate.Settings{Tool: tool, Options: p.Options},
	}, nil
}

// ChoicesAsMigrated are those that the project's own Make target stands for. They are what check judges by.
func ChoicesAsMigrated(p *project.Project) (Choices, error) {
	choices, err := DefaultChoices(p)
	choices.KeepsOurCode = true
	switch {
	case p.Makefile.RunsBareGenerator():
		choices.Generator.Bare = true
		choices.Edits.ReadsCopy = false
	case p.Makefile.RunsProgram() && choices.Edits.ReadsCopy:
		// The program needs no edit to the source, so a Kind that Kubebuilder has added is as good as any.
		choices.Edits = migrate.Choice{ReadsCopy: true}
	}
	return choices, err
}

// Plan works out a rewrite. It changes nothing in the workspace.
func Plan(ctx context.Context, ws *workspace.Workspace, p *project.Project, choices Choices) (*Rewrite, error) {
	recipe, err := generate.Plan(ctx, ws, p, choices.Generator)
	if err != nil {
		return nil, err
	}
	choices.Edits.MovedImports = recipe.Moved
	plan, err := migrate.Sources(p, choices.Edits)
	if err != nil {
		return nil, err
	}
	plan.Findings = append(plan.Findings, recipe.Findings...)
	program, err := recipe.WriteProgram(ws, migrate.BoilerplateNotice(p.Boilerplate))
	if err != nil {
		return nil, err
	}
	hasOtherProgram := choices.KeepsOurCode && len(program) > 0 && generate.ProgramBuilds(ctx, ws)
	if !hasOtherProgram {
		plan.Edits = append(plan.Edits, program...)
	}
	hasHelpers := helpers.Dir(p.Sources) != ""
	switch {
	case hasHelpers && choices.KeepsOurCode && recipe.Options.Helpers:
		plan.Findings = append(plan.Findings, helpers.Review(p.Sources)...)
	case recipe.Options.Helpers:
		edits, findings, err := helpers.Plan(p.Modules, p.Sources, migrate.BoilerplateNotice(p.Boilerplate))
		if err != nil {
			return nil, err
		}
		plan.Edits = append(plan.Edits, edits...)
		plan.Findings = append(plan.Findings, findings...)
	default: // a version that the user keeps may be an unsafe one too
		plan.Findings = append(plan.Findings, helpers.Unsafe(p.Sources)...)
	}
	if err := refuseLinks(ws, recipe.Builders.Dirs); err != nil {
		return nil, err
	}
	// A project that generates all of its builders itself needs no block, unless that has a choice to record.
	if !recipe.Empty() || p.Makefile.HasBlock() || len(recipe.Options.SkipKinds) > 0 || recipe.Options.Helpers {
		edits, err := p.Makefile.SetBlock(recipe.MakeRules())
		if err != nil {
			return nil, err
		}
		plan.Edits = append(plan.Edits, edits...)
	}
	return &Rewrite{Plan: plan, Recipe: recipe, project: p, hasOtherProgram: hasOtherProgram}, nil
}

func refuseLinks(ws *workspace.Workspace, outputDirs []string) error {
	for _, dir := range outputDirs {
		resolved, err := ws.Resolve(dir)
		if err != nil {
			return err
		}
		if resolved != dir {
			return report.InFile(dir).Problemf("the output folder is a link, which the go command does not follow").
				Next("name a real folder with --output-dir")
		}
	}
	return nil
}

// SameAs reports whether two rewrites would do the same.
func (r *Rewrite) SameAs(other *Rewrite) bool {
	return slices.Equal(r.Edits, other.Edits) && r.Recipe.MakeRules() == other.Recipe.MakeRules()
}

// Corrects reports whether the rewrite replaces a target that may have left fields of other packages' types plain.
func (r *Rewrite) Corrects() bool {
	return r.project.Makefile.RunsBareGenerator() && !r.Recipe.Options.CompleteBuilders
}

// Plans reports whether the rewrite itself has the content of a file, which no generator need make.
func (r *Rewrite) Plans(name string) bool {
	return slices.ContainsFunc(r.Edits, func(e change.Edit) bool { return e.Path == name })
}

// IsGenerated tells the changed files that nobody needs to review.
func (r *Rewrite) IsGenerated(f change.File) bool {
	return r.Recipe.Wrote(f) || helpers.IsFile(f.New) || (IsDependency(f) && path.Base(f.Path) != "go.mod")
}

// IsDependency reports whether a file says or holds what a module depends on.
func IsDependency(f change.File) bool {
	name := path.Base(f.Path)
	return name == "go.mod" || name == "go.sum" || relpath.HasPart(f.Path, "vendor")
}
