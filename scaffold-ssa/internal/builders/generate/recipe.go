// Package generate plans and runs the generator that writes a project's builders (apply configurations).
// It chooses the generator and its flags, writes the Make rules, and knows which Go types a generator
// gets wrong. It must not edit the project's own source, or know how builders are proven.
//
// A [Recipe] runs the generator in one of two ways:
//   - Through the program in the folder target, which each project gets (flags.go, bundle.go). The
//     program gives applyconfiguration-gen a copy of the types, in shapes that it handles correctly.
//   - "Bare", directly on the project's source (bare.go). The study does that, and so do Make
//     targets of the first format, which check must still accept.
package generate

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Settings are the inputs of [Plan], besides the project.
type Settings struct {
	Tool Tool
	// Options are recorded in the Make rules.
	Options config.Options
	// Bare runs the generator directly on the source, without the program.
	Bare bool
	// LeaveForeignTypes gives the types of other packages no builders, as a generator without
	// flags does. Only the study sets it.
	LeaveForeignTypes bool
}

// Recipe is the plan for generating a project's builders. [Recipe.MakeRules] and [Recipe.Run] run the same program
// with the same flags, so make and scaffold-ssa write the same files. A Recipe does not change once it is planned.
type Recipe struct {
	Settings
	// Builders says where the output goes. A run deletes the generated files there that it no longer writes.
	Builders project.Builders
	// NoExtract has the Kinds that get no Extract functions despite --extract, with the reason.
	NoExtract map[*project.Kind]string
	// Schemas are the OpenAPI files for a bare generator, by path. Only scaffold-ssa can write them; make cannot.
	Schemas map[string][]byte
	// Moved maps the old import paths of builders to their new ones, under --complete-builders.
	Moved map[string]string
	// Findings are the notes that planning has produced.
	Findings []report.Finding

	project *project.Project
	// packages are the API packages for which the recipe makes builders.
	packages []*project.Package
	// outputs describe what a bare generator would write. The program needs them too: they tell which
	// builders exist already, which fields must be kept after a bare generator, and why a builder is limited.
	outputs []*output
	// A bare recipe has steps. Any other has the program's flags, and what is kept of older builders.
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
	if recipe.copiesTypes() && !recipe.Empty() {
		if err := recipe.planKept(ctx, ws); err != nil {
			return nil, err
		}
		recipe.placeBuilders()
	}
	if recipe.Bare {
		recipe.addBareSteps()
	} else if !recipe.Empty() {
		recipe.flags = recipe.flagsWith(recipe.kept)
	}
	if err := recipe.refuseUnsafeWords(); err != nil {
		return nil, err
	}
	return recipe, nil
}

// Empty reports whether there is nothing to generate.
func (recipe *Recipe) Empty() bool { return len(recipe.outputs) == 0 }

// copiesTypes reports whether the generator reads a copy of the types, and not the project's source.
func (recipe *Recipe) copiesTypes() bool { return !recipe.Bare && !recipe.Tool.isControllerGen() }
