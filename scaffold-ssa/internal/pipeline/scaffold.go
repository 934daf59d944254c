package pipeline

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Scaffold plans the edits for a project in the middle of kubebuilder create
// api, which has yet to run go mod tidy and make generate. It leaves the builders
// to that make generate, and proves nothing.
func Scaffold(ctx context.Context, options MigrateOptions) (change.Set, error) {
	changes, err := scaffold(ctx, options)
	if errors.Is(err, project.ErrNoAPI) {
		return nil, nil // a controller without a resource
	}
	return changes, err
}

func scaffold(ctx context.Context, options MigrateOptions) (change.Set, error) {
	in, err := stageProject(ctx, workspace.Open, options.Options)
	if err != nil {
		return nil, err
	}
	defer in.close()
	var (
		ws = in.stage.Workspace

		completed *project.Tree
		model     *snapshot.Snapshot
		plan      *rewrite.Rewrite
		changes   change.Set
	)
	err = runSteps(ctx, options.Progress,
		then("complete a copy of the scaffold", func(ctx context.Context) error {
			return completeScaffold(ctx, ws, in.tree)
		}),
		then("", func(context.Context) (err error) {
			completed, err = project.Scan(ws, options.Override)
			return err
		}),
		then("load the API packages", func(ctx context.Context) (err error) {
			model, err = snapshot.Take(ctx, ws, completed, snapshot.Parts{})
			return err
		}),
		then("edit the source", func(ctx context.Context) (err error) {
			plan, err = editSource(ctx, ws, model.Project, options.choices)
			return err
		}),
		then("", func(context.Context) (err error) {
			changes, err = in.stage.Changes()
			return err
		}),
	)
	if err != nil {
		return nil, err
	}
	// The changes of completeScaffold are left out, since Kubebuilder is about to make them itself.
	return changes.Without(func(f change.File) bool { return !plan.EditsFile(f.Path) }), nil
}

// completeScaffold does in the stage what Kubebuilder will do afterwards, so that
// the new API compiles: it adds missing modules, and writes the deepcopy code.
func completeScaffold(ctx context.Context, ws *workspace.Workspace, tree *project.Tree) error {
	for _, m := range tree.APIModules() {
		args := append([]string{"list", "-e", "-mod=mod", "-deps"}, tree.APIIn(m)...)
		if _, err := ws.In(m).Go(ctx, args...); err != nil {
			return err
		}
	}
	generator, err := manifests.Load(ctx, ws, tree, nil, manifests.Parsed{})
	if err != nil {
		return err
	}
	for name, text := range generator.Others()[report.OutputDeepCopy].Content {
		importPath, file := path.Dir(name), path.Base(name)
		i := slices.IndexFunc(tree.API, func(pkg *project.PackageSource) bool { return pkg.ImportPath == importPath })
		if i < 0 {
			continue
		}
		if err := ws.WriteFile(path.Join(tree.API[i].Dir, file), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}
