package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/service"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// This file reads what a rehearsal is given: the two revisions of the operator, and the objects.

// readOperators reads the work tree and the ref, both with the work tree's config. Without a ref, old is nil.
func readOperators(
	ctx context.Context, stage *workspace.Stage, tree *project.Tree, options RehearseOptions,
) (today, old *rehearse.Operator, err error) {
	services, err := service.New(stage.Original(), stage.Workspace, tree.Sources, tree.Config.Rehearse.Services)
	if err != nil {
		return nil, nil, err
	}
	settings := services.WithPorts(tree.Config.Rehearse)
	if len(options.Manifests) > 0 {
		settings.Manifests = nil
	}
	for _, name := range options.Manifests {
		settings.Manifests = append(settings.Manifests, stage.RelativeToProject(name))
	}
	// The manifests are read where they are, so that no Secret is copied, and none is missed.
	folders := deploy.Folders{Own: stage.Original(), Today: stage.Original(), Stage: stage.Workspace}
	install, err := deploy.Read(ctx, folders, settings)
	if err == nil {
		today, err = rehearse.NewOperator("the work tree", install, stage.Workspace, tree.Sources, settings)
	}
	if err == nil {
		today.Services = services
		err = today.AddOtherCRDs(ctx, settings, nil)
	}
	if err != nil || options.Against == "" {
		return today, nil, err
	}
	checkout, err := stage.Checkout(ctx, options.Against)
	if err != nil {
		return nil, nil, err
	}
	old, err = readOldOperator(ctx, options.Against, checkout, stage.Original(), settings)
	if err == nil {
		old.Install, err = old.Install.WithRandomValuesOf(today.Install)
	}
	if err == nil {
		err = old.AddOtherCRDs(ctx, settings, today)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("at %s: %w", options.Against, err)
	}
	return today, old, nil
}

func readOldOperator(
	ctx context.Context, ref string, checkout, today *workspace.Workspace, settings config.Rehearse,
) (*rehearse.Operator, error) {
	for _, name := range config.Files {
		_ = checkout.Remove(name) // it is optional
	}
	tree, err := project.ScanSource(checkout)
	if err != nil {
		return nil, err
	}
	install, err := deploy.Read(ctx, deploy.Folders{Own: checkout, Today: today, Stage: checkout}, settings)
	if err != nil {
		return nil, err
	}
	if !checkout.Has(settings.Main) {
		settings.Main = "" // it has moved since
	}
	return rehearse.NewOperator(ref, install, checkout, tree.Sources, settings)
}

func readObjects(
	ws *workspace.Workspace, settings config.Config, named []string, today, first *rehearse.Operator,
) (*rehearse.Objects, []report.Finding, error) {
	filed, unread, err := specimen.ReadSampleFiles(ws, settings, named)
	if err != nil {
		return nil, nil, err
	}
	objects := rehearse.SortObjects(filed, today.Install.CRDs, first.Install.CRDs)
	objects.AddGenerated(ws, filed)
	if err := objects.FindExamples(today, first.Install); err != nil {
		return nil, nil, err
	}
	objects.Needed, err = deploy.ReadNamed(ws, settings.Rehearse.Objects)
	return objects, append(unread, objects.Findings...), err
}

// searchSamples generates samples for the Kinds that have no valid one. Its own server has no webhooks.
func searchSamples(ctx context.Context, options Options, objects *rehearse.Objects) error {
	options.Backend = apiserver.Embedded
	ctx, embedded := startServer(ctx, options)
	defer embedded.close()
	c, err := embedded.await()
	if err != nil {
		return err
	}
	err = options.Progress.Track(ctx, "find valid objects", func(ctx context.Context) error {
		return objects.Search(ctx, c.cluster)
	})
	return errors.Join(err, embedded.stop())
}
