// Package pipeline joins the steps into one run. It owns their order and what
// runs side by side, and knows nothing of flags or formats.
package pipeline

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/migrate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The commands that run the pipeline.
const (
	Assess  = "assess"
	Migrate = "migrate"
	Check   = "check"
	Study   = "study"
)

// NoBackend leaves out the checks that need a server.
const NoBackend apiserver.Backend = "none"

// Options say what to run on which project.
type Options struct {
	Command, Dir string
	Backend      apiserver.Backend
	// Write puts the change into the project, if the report is OK under Strict.
	Write, Strict                 bool
	NoAlias, ConvertSchemeBuilder bool
	// Against is the git ref that check compares with.
	Against string
	Samples []string
	// Override changes the options that the project has recorded.
	Override func(*project.Options)
	// Progress is told when a step starts, and returns what to call when it ends. It may be nil.
	Progress func(step string) (done func(error))
}

// Result is the one outcome of a run. A diff, a write and a plugin's answer are three uses of it.
type Result struct {
	Changes []change.File
	Report  *report.Report
}

// run is the state that the steps share.
type run struct {
	Options
	stage   *change.Stage
	project *project.Project
	server  *server
	report  *collector
	// abort lets a step in the background end the run.
	abort context.CancelCauseFunc

	// before is controller-gen's output for the project as it is, and old what the
	// result is compared with: the same, or a git ref.
	before *generate.Manifests
	old    *baseline

	plan    *migrate.Plan
	recipe  *generate.Recipe
	changes []change.File
	// generated and compiles say how far the builders got.
	generated, compiles bool
	// loaded are the API, builder and controller packages after the change.
	loaded []*packages.Package
	vet    *compile.Vet
}

func newRun(ctx context.Context, options Options) (context.Context, *run) {
	r := &run{Options: options, report: &collector{}}
	ctx, r.abort = context.WithCancelCause(ctx)
	return ctx, r
}

// Run migrates a staged copy of a project and checks the result. An error means
// that the job could not be done; what is wrong with the project is in the report.
func Run(ctx context.Context, options Options) (_ *Result, err error) {
	ctx, r := newRun(ctx, options)
	defer r.close()
	err = r.steps(ctx,
		step{"stage the project", r.open},
		step{"load the API packages", r.load},
		step{"", r.chooseBaseline},
		step{"edit the source", r.edit},
		step{"generate the builders", r.generate},
		step{"", r.verify},
		step{"", r.judgeVet},
		// Before the write, so that an error here leaves the project as it was.
		step{"", func(context.Context) error { return r.server.stop() }},
	)
	if err != nil {
		return nil, err
	}
	result := &Result{Changes: r.changes, Report: r.finish()}
	switch {
	case !result.Report.OK(r.Strict) || r.Command != Migrate || len(r.changes) == 0:
	case r.Write:
		if err = r.stage.Write(r.changes); err == nil {
			r.markWritten(result.Report)
		}
	default:
		err = r.stage.Verify(r.changes)
	}
	return result, err
}

// verify runs all that judges the staged result, side by side.
func (r *run) verify(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	crds := make(chan []*project.CRD, 1)
	group.Go(func() error {
		return r.steps(ctx, step{"compare controller-gen's output", func(ctx context.Context) error { return r.compareManifests(ctx, crds) }})
	})
	group.Go(func() error {
		// These would each compile the same packages, so one goes first.
		if err := r.steps(ctx, step{"compile the builders", r.compile}); err != nil {
			return err
		}
		if r.Command != Check && r.compiles {
			group.Go(func() error { return r.steps(ctx, step{"vet the project", r.startVet}) })
		}
		group.Go(func() error { return r.steps(ctx, step{"lint", r.lint}) })
		return r.steps(ctx, step{"prove the builders", func(ctx context.Context) error { return r.prove(ctx, crds) }})
	})
	return group.Wait()
}

// step is one line of progress. One without a name shows nothing of its own.
type step struct {
	name string
	do   func(context.Context) error
}

func (r *run) steps(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		done := func(error) {}
		if r.Progress != nil && s.name != "" {
			done = r.Progress(s.name)
		}
		err := s.do(ctx)
		if ctx.Err() != nil {
			err = context.Cause(ctx) // and not what the interruption did to the step
		}
		if done(err); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) close() {
	defer r.abort(nil)
	if r.server != nil {
		_ = r.server.stop() // the run has reported it, or has another error
	}
	if r.stage != nil {
		r.stage.Close()
	}
}

func (r *run) wanted() []*project.Kind {
	return slices.DeleteFunc(r.project.Kinds(), func(k *project.Kind) bool { return k.Skip != "" })
}
