// Package pipeline owns the commands: each is one list of steps. It decides their
// order and what runs side by side, and passes what one step has made to the next.
// It must not know flags or formats. To follow a run, start in migrate.go.
package pipeline

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/progress"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// NoBackend leaves out the checks that need a server.
const NoBackend apiserver.Backend = "none"

// Options are those that every command has.
type Options struct {
	Dir     string
	Backend apiserver.Backend
	// Strict counts a warning or an incomplete verdict as a failure.
	Strict bool
	// Samples are files and folders with valid objects.
	Samples  []string
	Override config.Override
	Progress progress.Reporter
	// Notify gets the lines of progress that belong to no step. It may be nil.
	Notify func(line string)
}

// Outcome is what a command has found, and the change that goes with it. An error
// in its place means that the job could not be done; what is wrong with the
// project is in the report.
type Outcome struct {
	Report  *report.Report
	Changes change.Set

	// allBuilt says of a migration that every package could be loaded and vetted.
	allBuilt bool
}

// step is one entry of a command's list. It calls one function with what earlier
// steps have made, and keeps the result in a variable that nothing else sets.
type step struct {
	// title is its line of progress, if it has one.
	title string
	do    func(context.Context) error
}

// runSteps stops at the first error.
func runSteps(ctx context.Context, reporter progress.Reporter, steps []step) error {
	for _, s := range steps {
		if err := reporter.Track(ctx, s.title, s.do); err != nil {
			return err
		}
	}
	return nil
}

// sideBySide is the step that runs others at the same time. The first error ends the rest.
func sideBySide(reporter progress.Reporter, steps []step) step {
	return step{do: func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		for _, s := range steps {
			group.Go(func() error { return reporter.Track(ctx, s.title, s.do) })
		}
		return group.Wait()
	}}
}

// inOrder is the step that runs others one after another.
func inOrder(reporter progress.Reporter, steps []step) step {
	return step{do: func(ctx context.Context) error { return runSteps(ctx, reporter, steps) }}
}

// onlyIf is a step that an option asks for.
func onlyIf(wanted bool, s step) step {
	if wanted {
		return s
	}
	return step{do: func(context.Context) error { return nil }}
}
