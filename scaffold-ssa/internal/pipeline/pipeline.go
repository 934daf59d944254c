// Package pipeline has the commands. Each is one list of steps, which passes what a step has made on to
// the later ones. The package must not know flags or output formats. To follow a run, start in migrate.go.
package pipeline

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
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
	Progress report.Progress
	// Notify gets the lines of progress that belong to no step. It may be nil.
	Notify func(line string)
}

// Outcome is what a command has found, and the change that goes with it. What is wrong with the project
// is in the report. A command returns an error only if it could not do its job.
type Outcome struct {
	Report  *report.Report
	Changes change.Set

	// allBuilt says that every package could be loaded and vetted.
	allBuilt bool
}

// step is one entry of a command's list. It calls one function with what earlier
// steps have made, and keeps the result in a variable that nothing else sets.
type step struct {
	// title is its line of progress, if it has one.
	title string
	do    func(context.Context) error
	// withPrevious starts it together with the step above it.
	withPrevious bool
}

// then is a step that starts when all the steps above it have ended.
func then(title string, do func(context.Context) error) step { return step{title: title, do: do} }

// meanwhile is a step that runs at the same time as the one above it.
func meanwhile(title string, do func(context.Context) error) step {
	return step{title: title, do: do, withPrevious: true}
}

// onlyIf makes a step do nothing unless an option asks for it.
func (s step) onlyIf(wanted bool) step {
	if !wanted {
		s.title, s.do = "", func(context.Context) error { return nil }
	}
	return s
}

// runSteps stops at the first error, which also cancels the steps that run at the same time.
func runSteps(ctx context.Context, progress report.Progress, steps ...step) error {
	for len(steps) > 0 {
		n := 1
		for n < len(steps) && steps[n].withPrevious {
			n++
		}
		if err := runTogether(ctx, progress, steps[:n]); err != nil {
			return err
		}
		steps = steps[n:]
	}
	return nil
}

func runTogether(ctx context.Context, progress report.Progress, steps []step) error {
	// A step by itself gets the run's own context, so that a process which it starts can serve later steps.
	if len(steps) == 1 {
		return progress.Track(ctx, steps[0].title, steps[0].do)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range steps {
		group.Go(func() error { return progress.Track(ctx, s.title, s.do) })
	}
	return group.Wait()
}
