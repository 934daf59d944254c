package pipeline

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// Scaffold plans the edits for a project in the middle of kubebuilder create
// api, which has yet to run go mod tidy and make generate. It leaves the builders
// to that make generate, and proves nothing.
func Scaffold(ctx context.Context, options Options) (changes []change.File, err error) {
	options.Backend = NoBackend
	ctx, r := newRun(ctx, options)
	defer r.close()
	err = r.steps(ctx,
		step{"", r.open},
		step{"complete a copy of the scaffold", r.complete},
		step{"load the API packages", r.load},
		step{"edit the source", r.edit},
	)
	if errors.Is(err, project.ErrNoAPI) {
		return nil, nil // a controller without a resource
	} else if err != nil {
		return nil, err
	}
	schemas := r.recipe.Schemas()
	for name, schema := range schemas {
		if err := r.stage.Put([]change.File{{Path: name, New: schema}}); err != nil {
			return nil, err
		}
	}
	changes, err = r.stage.Changes()
	return slices.DeleteFunc(changes, func(f change.File) bool {
		return schemas[f.Path] == nil && !slices.ContainsFunc(r.plan.Edits, func(e change.Edit) bool { return e.Path == f.Path })
	}), err
}

// complete does in the stage what Kubebuilder will do afterwards, so that the new API compiles.
func (r *run) complete(ctx context.Context) error {
	for _, m := range r.project.APIModules() {
		if _, err := m.Go(ctx, append([]string{"list", "-e", "-mod=mod", "-deps"}, r.project.ImportPathsIn(m)...)...); err != nil {
			return err
		}
	}
	generator, err := generate.LoadControllerGen(ctx, r.project, false)
	if err != nil {
		return err
	}
	written := generator.Manifests(nil).Files["deepcopy"]
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if pkg := r.project.Package(path.Dir(name)); pkg != nil {
			if err := r.stage.Put([]change.File{{Path: path.Join(pkg.Dir, path.Base(name)), New: []byte(written[name])}}); err != nil {
				return err
			}
		}
	}
	r.project, err = project.Scan(r.stage.Runner, r.Override)
	return err
}
