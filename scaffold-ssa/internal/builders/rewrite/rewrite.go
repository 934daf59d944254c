// Package rewrite plans a whole migration as data, and runs its generator in a staged copy of the
// project. It joins the edits to the Go files (edit*.go), the recipe of package generate, the Make
// target and the helpers. It also tells whether a migrated project is out of date, and what to
// advise the user afterwards. It must not know how the result is checked.
package rewrite

import (
	"context"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Rewrite is the plan for migrating a project. It does not change once it is planned, and the
// same value serves for a diff, for writing the files, and for the answer to Kubebuilder.
type Rewrite struct {
	// Edits are to the Go files, the Makefile, the Make target's program and the helpers.
	Edits    []change.Edit
	Findings []report.Finding
	// Breaks lists the exported names, as "import/path.Name", that are removed or changed at the user's request.
	Breaks []string
	Recipe *generate.Recipe

	project *project.Project
	// hasOtherProgram says that the project keeps a program for its Make target that differs from this release's.
	hasOtherProgram bool
}

// Choices are the inputs of [Plan], besides the project.
type Choices struct {
	Edits     EditChoices
	Generator generate.Settings
	// keepInstalledCode leaves the Make target's program and the helpers as they are, whichever release wrote them.
	keepInstalledCode bool
}

// DefaultChoices returns the choices that follow from the project's options.
func DefaultChoices(p *project.Project) (Choices, error) {
	tool, err := generate.ToolFor(&p.Tree, p.Options.Generator)
	if err != nil {
		return Choices{}, err
	}
	return Choices{
		Edits:     defaultEdits(tool.Name),
		Generator: generate.Settings{Tool: tool, Options: p.Options},
	}, nil
}

// ChoicesAsMigrated returns the choices that match the project's existing Make target. check uses
// them, so that a project which an earlier release has migrated does not count as out of date.
func ChoicesAsMigrated(p *project.Project) (Choices, error) {
	choices, err := DefaultChoices(p)
	choices.keepInstalledCode = true
	switch {
	case p.Makefile.RunsBareGenerator():
		choices.Generator.Bare = true
		choices.Edits.ReadsCopy = false
	case p.Makefile.RunsProgram() && choices.Edits.ReadsCopy:
		// The program needs no edits to the source, so a Kind that Kubebuilder has added since needs none either.
		choices.Edits = EditChoices{ReadsCopy: true}
	}
	return choices, err
}

// Plan works out a rewrite. It changes nothing in the workspace.
func Plan(ctx context.Context, ws *workspace.Workspace, p *project.Project, choices Choices) (*Rewrite, error) {
	recipe, err := generate.Plan(ctx, ws, p, choices.Generator)
	if err != nil {
		return nil, err
	}
	plan := &Rewrite{Recipe: recipe, project: p}
	if err := plan.editSources(choices.Edits, recipe.Moved); err != nil {
		return nil, err
	}
	plan.Findings = append(plan.Findings, recipe.Findings...)
	program, err := recipe.WriteProgram(ws, boilerplateNotice(p.Boilerplate))
	if err != nil {
		return nil, err
	}
	plan.hasOtherProgram = choices.keepInstalledCode && len(program) > 0 && generate.ProgramBuilds(ctx, ws)
	if !plan.hasOtherProgram {
		plan.Edits = append(plan.Edits, program...)
	}
	hasHelpers := helpers.Dir(p.Sources) != ""
	switch {
	case hasHelpers && choices.keepInstalledCode && recipe.Options.Helpers:
		plan.Findings = append(plan.Findings, helpers.Review(p.Sources)...)
	case recipe.Options.Helpers:
		edits, findings, err := helpers.Plan(p.Modules, p.Sources, boilerplateNotice(p.Boilerplate))
		if err != nil {
			return nil, err
		}
		plan.Edits = append(plan.Edits, edits...)
		plan.Findings = append(plan.Findings, findings...)
	default: // helpers that were installed earlier may still be an unsafe version
		plan.Findings = append(plan.Findings, helpers.Unsafe(p.Sources)...)
	}
	if err := refuseLinks(ws, recipe.Builders.Dirs); err != nil {
		return nil, err
	}
	// A project that generates all of its builders itself needs no block in its Makefile, except to record an option.
	if !recipe.Empty() || p.Makefile.HasBlock() || len(recipe.Options.SkipKinds) > 0 || recipe.Options.Helpers {
		edits, err := p.Makefile.SetBlock(recipe.MakeRules())
		if err != nil {
			return nil, err
		}
		plan.Edits = append(plan.Edits, edits...)
	}
	return plan, nil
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

// SameAs reports whether two rewrites have the same edits and run the generator in the same way.
func (r *Rewrite) SameAs(other *Rewrite) bool {
	return slices.Equal(r.Edits, other.Edits) && r.Recipe.MakeRules() == other.Recipe.MakeRules()
}

// Corrects reports whether the rewrite replaces a bare generator's Make target while keeping the builders' Go
// API. That target may have missed the builders for fields of other packages' types, which then get them now.
func (r *Rewrite) Corrects() bool {
	return r.project.Makefile.RunsBareGenerator() && !r.Recipe.Options.CompleteBuilders
}

// EditsFile reports whether one of the rewrite's edits writes a file. It is false for the generator's output.
func (r *Rewrite) EditsFile(name string) bool {
	return slices.ContainsFunc(r.Edits, func(e change.Edit) bool { return e.Path == name })
}

// IsGenerated reports whether a changed file is generated or vendored, so that nobody needs to review it.
func (r *Rewrite) IsGenerated(f change.File) bool {
	return r.Recipe.Wrote(f) || helpers.IsFile(f.New) || (IsDependency(f) && path.Base(f.Path) != "go.mod")
}

// IsDependency reports whether a file is a go.mod, a go.sum or vendored.
func IsDependency(f change.File) bool {
	name := path.Base(f.Path)
	return name == "go.mod" || name == "go.sum" || relpath.HasElement(f.Path, "vendor")
}
