package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// runFunc runs a command on the project that the options currently name.
type runFunc = func(context.Context) (*pipeline.Outcome, error)

// bind makes a runFunc from a pipeline function. It takes a pointer, so each call sees the Dir that [runEach] has set.
func bind[O any](options *O, run func(context.Context, O) (*pipeline.Outcome, error)) runFunc {
	return func(ctx context.Context) (*pipeline.Outcome, error) { return run(ctx, *options) }
}

// setRun makes cmd call run on each DIR argument and print the reports. It adds the flags that say how to print them,
// and returns their values.
func setRun(cmd *cobra.Command, options *pipeline.Options, run runFunc) *output {
	out := addOutputFlags(cmd)
	cmd.ValidArgsFunction = completeFolders
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		// An unset variable in a CI script must not turn the comparison off.
		if against := cmd.Flag("against"); against != nil && against.Changed && against.Value.String() == "" {
			const next = "name a git ref, or leave the flag out"
			return errors.New("--against is empty, so nothing would be compared\n  " + next)
		}
		return runEach(cmd.Context(), dirs, options, out, run)
	}
	return out
}

// runEach sets options.Dir to each of dirs in turn, calls run, and then prints all the reports. An error in one project
// does not stop the others.
func runEach(ctx context.Context, dirs []string, options *pipeline.Options, out *output, run runFunc) error {
	var reports []*report.Report
	var errs []error
	ctx = out.showProgress(ctx, options)
	for _, dir := range orCurrentDir(dirs) {
		options.Dir = dir
		outcome, err := run(ctx)
		switch {
		case err == nil:
			reports = append(reports, outcome.Report)
		case len(dirs) < 2 || ctx.Err() != nil:
			return err
		default:
			errs = append(errs, fmt.Errorf("in %s: %w", dir, err))
		}
	}
	if len(reports) > 0 {
		errs = append(errs, out.print(reports...))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if slices.ContainsFunc(reports, func(r *report.Report) bool { return !r.OK(options.Strict) }) {
		return errFailed
	}
	return nil
}

// printDiff runs migrate --dry-run.
func printDiff(ctx context.Context, dir string, options pipeline.MigrateOptions, out *output) error {
	options.Dir = dir
	ctx = out.showProgress(ctx, &options.Options)
	outcome, err := pipeline.DryRun(ctx, options)
	if err != nil {
		return err
	}
	// migrate would write nothing, so print no diff that a pipe could apply.
	if !outcome.Report.OK(options.Strict) {
		return errors.Join(printToStderr(out.format, outcome.Report), errFailed)
	}
	return out.write([]byte(outcome.Changes.Diff()))
}
