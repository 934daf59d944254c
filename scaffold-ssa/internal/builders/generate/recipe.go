package generate

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Settings are what a recipe depends on, besides the project.
type Settings struct {
	Tool Tool
	// Options are recorded in the Make rules.
	Options config.Options
	// Bare runs the generator by itself, without the program around it. The study asks what
	// that does, and check judges by it a project whose block is of the first format.
	Bare bool
	// LeaveForeignTypes gives the types of other packages no builders, as a generator
	// does without flags. Only the study wants that.
	LeaveForeignTypes bool
}

// Recipe is all that generating a project's builders takes. The Make target and
// the tool run the same program with the same flags, so they cannot differ.
// It does not change once it is planned.
type Recipe struct {
	Settings
	// Builders says where the output goes. Its folders are cleared of the generator's files first.
	Builders project.Builders
	// NoExtract says why Extract functions that were asked for are missing.
	NoExtract map[*project.Kind]string
	// Schemas are the files that a bare generator reads and make cannot write, by path.
	Schemas map[string][]byte
	// Moved has the new import path of each package of builders that the user has asked to move.
	Moved map[string]string
	// Findings are about the recipe itself.
	Findings []report.Finding

	project *project.Project
	// outputs say what the generator does by itself.
	outputs []*output
	// A recipe has the steps of a bare generator, or else the flags of the program.
	steps []step
	flags []string
	kept  kept
}

// Plan works out the recipe. It changes nothing in the workspace.
func Plan(ctx context.Context, ws *workspace.Workspace, p *project.Project, settings Settings) (*Recipe, error) {
	recipe := &Recipe{
		Settings:  settings,
		Builders:  project.Builders{Generated: map[*project.Kind]string{}},
		NoExtract: map[*project.Kind]string{},
		Schemas:   map[string][]byte{},
		project:   p,
	}
	if err := recipe.assignOutputs(); err != nil {
		return nil, err
	}
	if err := recipe.mapTypes(ctx, ws); err != nil {
		return nil, err
	}
	var err error
	if recipe.Bare {
		err = recipe.addBareSteps()
	} else if !recipe.Empty() {
		err = recipe.addProgram(ctx, ws)
	}
	if err != nil {
		return nil, err
	}
	if err := recipe.refuseUnsafeWords(); err != nil {
		return nil, err
	}
	return recipe, nil
}

// Empty reports whether there is nothing to generate.
func (recipe *Recipe) Empty() bool { return len(recipe.outputs) == 0 }

// copiesTypes reports whether the generator reads a copy of the types, which it gets right.
func (recipe *Recipe) copiesTypes() bool { return !recipe.Bare && !recipe.Tool.isControllerGen() }
