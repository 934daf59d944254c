package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// RehearseOptions are those of [Rehearse], which ignores Backend and always uses envtest.
type RehearseOptions struct {
	CheckOptions
	// Manifests stand in for those of the config.
	Manifests []string
}

// Rehearse runs the manager of the work tree, and that of a ref, on a real API server.
func Rehearse(ctx context.Context, options RehearseOptions) (*Outcome, error) {
	in, err := stageWith(ctx, workspace.Open, options.Options, func(in *staged) (err error) {
		in.tree, err = project.ScanSource(in.stage.Workspace)
		return err
	})
	if err != nil {
		return nil, err
	}
	defer in.close()
	var (
		stage, tree = in.stage, in.tree
		hasRef      = options.Against != ""

		today, old *rehearse.Operator
		objects    *rehearse.Objects
		unread     []report.Finding
		binaries   string
		server     *world.Server
		source     *reach.Source
		rehearsal  *rehearse.Rehearsal
		judgement  *judge.Judgement
	)
	defer func() {
		if server != nil {
			server.Stop()
		}
	}()
	err = runSteps(ctx, options.Progress,
		then("read the manifests", func(ctx context.Context) (err error) {
			today, old, err = readOperators(ctx, stage, tree, options)
			return err
		}),
		then("", func(context.Context) (err error) {
			first := cmp.Or(old, today)
			objects, unread, err = readObjects(stage.Original(), tree.Config, options.Samples, today, first)
			return err
		}),
		then("find etcd and kube-apiserver", func(ctx context.Context) (err error) {
			binaries, err = world.FindAssets(ctx, options.Dir)
			return err
		}),
		then("start the API server", func(ctx context.Context) (err error) {
			server, err = world.Start(ctx, binaries)
			if err != nil {
				return err
			}
			return server.Prepare(ctx, cmp.Or(old, today).Build, today.Build)
		}),
		meanwhile("", func(ctx context.Context) error { return searchSamples(ctx, options.Options, objects) }),
		meanwhile("build the manager", func(ctx context.Context) error { return today.Compile(ctx) }),
		// Not at the same time, or both builds would compile the libraries that they share.
		then("build the manager at "+options.Against, func(ctx context.Context) error {
			return old.Compile(ctx)
		}).onlyIf(hasRef),
		then("list its writes", func(ctx context.Context) (err error) {
			source, err = today.Source(ctx, nil)
			return err
		}),
		then("", func(ctx context.Context) (err error) {
			rehearsal = rehearse.New(server, today, old, objects, tree.Config.Rehearse)
			rehearsal.Progress = options.Progress
			judgement, err = rehearsal.Run(ctx)
			return err
		}),
	)
	if err != nil {
		return nil, err
	}

	ran, err := today.Ran()
	if err != nil {
		return nil, err
	}
	seen := reach.Compare(nil, source, reach.Manifests{}).Result(reach.Ran{}, ran, reach.Inputs{})
	found := report.Join(judgement.Results(tree.Config), report.PartOf(objects.Skipped...))
	found.Findings = tree.Config.Apply(slices.Concat(found.Findings, unread, today.Install.Findings, seen.Findings))
	wasTried := func(rule report.Rule) bool { return rule.Topic == report.Rehearsal && hasRef }
	found.Findings = append(found.Findings, tree.Config.ReviewAccepts(found.Findings, wasTried)...)
	result := newReport(ctx, in, options.Options, report.CommandRehearse)
	result.Against = options.Against
	result.Server = &report.Server{Backend: string(apiserver.Envtest), Version: server.Version}
	result.Rehearsed = rehearsal.Describe(judgement, seen.Writes, seen.WritesRan)
	result.Finish(found)
	return &Outcome{Report: result}, nil
}
