package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// RehearseOptions are those of [Rehearse], which ignores Backend and always uses envtest.
type RehearseOptions struct {
	CheckOptions
	// Manifests stand in for those of the config.
	Manifests []string
	// ExpectsChanges says that the builds are meant to differ.
	ExpectsChanges bool
	// AllCrashes has the check crash try every write.
	AllCrashes bool
	// Only and OnlySample narrow the rehearsal, unless they are empty.
	Only       []string
	OnlySample string
	// Keep is the folder in which to save the runs, or empty.
	Keep string
}

// RehearsalChecks lists what [RehearseOptions.Only] may name.
func RehearsalChecks() []string { return checks.Names() }

func (o RehearseOptions) validate() error {
	for _, name := range o.Only {
		if !slices.Contains(checks.Names(), name) {
			return fmt.Errorf("--only: no check is named %q\n  use one of %s", name, strings.Join(checks.Names(), ", "))
		}
	}
	switch {
	case o.ExpectsChanges && o.Against == "":
		return errors.New("--expect-changes needs two builds\n  name the old one with --against")
	case o.Keep != "":
		return rehearse.CheckKeep(o.Keep)
	}
	return nil
}

// commandFor returns the command line that plays some checks, for one sample unless that is empty.
func (o RehearseOptions) commandFor(only []string, sample string) string {
	words := []string{"scaffold-ssa", "rehearse"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag+"="+value)
			}
		}
	}
	add("--against", o.Against)
	if o.ExpectsChanges {
		words = append(words, "--expect-changes")
	}
	if o.AllCrashes && slices.Contains(only, "crash") {
		words = append(words, "--all-crashes")
	}
	add("--manifests", o.Manifests...)
	add("--sample", o.Samples...)
	add("--only", strings.Join(only, ","))
	add("--only-sample", sample)
	if dir := filepath.Clean(o.Dir); dir != "." {
		words = append(words, "--", dir)
	}
	return shellescape.QuoteCommand(words)
}

// Rehearse runs the manager of the work tree, and that of a ref, on a real API server.
func Rehearse(ctx context.Context, options RehearseOptions) (*Outcome, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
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

		today, old    *rehearse.Operator
		objects       *rehearse.Objects
		unread        []report.Finding
		binaries      string
		controllers   string
		noControllers error
		server        *world.Server
		change        *reach.Change
		rehearsal     *rehearse.Rehearsal
		judgement     *judge.Judgement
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
		meanwhile("", func(ctx context.Context) error {
			return runSteps(ctx, options.Progress,
				then("build the manager", today.Compile),
				// Not at the same time, or both builds would compile the libraries that they share.
				then("build the manager at "+options.Against, old.Compile).onlyIf(hasRef),
				then("build Kubernetes' own controllers", func(ctx context.Context) (err error) {
					controllers, err = controlplane.Build(ctx)
					if err != nil && ctx.Err() == nil && !errors.Is(err, gotool.ErrMachine) {
						noControllers, err = err, nil
					}
					return err
				}),
				then("list its writes", func(ctx context.Context) (err error) {
					change, err = rehearse.Compare(ctx, today, old)
					return err
				}),
			)
		}),
		then("", func(ctx context.Context) (err error) {
			if noControllers == nil {
				err = server.StartControllers(ctx, controllers)
			}
			return err
		}),
		then("", func(ctx context.Context) (err error) {
			rehearsal = rehearse.New(server, today, old, change, objects, tree.Config.Rehearse)
			rehearsal.Progress, rehearsal.ExpectsChanges = options.Progress, options.ExpectsChanges
			rehearsal.NoControllers, rehearsal.Crashes.TriesAll = noControllers, options.AllCrashes
			rehearsal.Input.KeepsLogs = options.Keep != ""
			if err := rehearsal.Choose(options.Only, options.OnlySample); err != nil {
				return err
			}
			judgement, err = rehearsal.Run(ctx)
			return err
		}),
		then("save the runs", func(context.Context) error {
			return rehearsal.Keep(options.Keep, judgement)
		}).onlyIf(options.Keep != ""),
	)
	if err != nil {
		return nil, err
	}

	results := judgement.Results(tree.Config, func(step judge.Step, sample run.Subject, needsVariations bool) string {
		return options.commandFor(checks.ToSee(step, needsVariations), rehearsal.NameOf(sample))
	})
	rehearsed, notRun, err := rehearsal.Describe(judgement, results)
	if err != nil {
		return nil, err
	}
	others := tree.Config.Apply(slices.Concat(unread, today.Install.Findings, notRun))
	found := report.Join(results.Part, report.Part{Checks: objects.Skipped, Findings: others})
	isWhole := hasRef && len(options.Only) == 0 && options.OnlySample == ""
	wasTried := func(rule report.Rule) bool { return rule.Topic == report.Rehearsal && isWhole }
	found.Findings = append(found.Findings,
		tree.Config.ReviewAccepts(append(results.Ungrouped, others...), wasTried)...)
	result := newReport(ctx, in, options.Options, report.CommandRehearse)
	result.Against = options.Against
	result.Server = &report.Server{Backend: string(apiserver.Envtest), Version: server.Version}
	result.Rehearsed = rehearsed
	result.Finish(found)
	return &Outcome{Report: result}, nil
}
