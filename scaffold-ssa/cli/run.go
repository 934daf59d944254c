package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// command runs with the options that [runEach] has set.
type command = func(context.Context) (*pipeline.Outcome, error)

// with reads the options each time that the command runs.
func with[O any](options *O, run func(context.Context, O) (*pipeline.Outcome, error)) command {
	return func(ctx context.Context) (*pipeline.Outcome, error) { return run(ctx, *options) }
}

// runEach calls run for each project, with options set for that, and prints the
// reports. One that cannot be read does not keep the others from their turn.
func runEach(
	ctx context.Context, dirs []string, options *pipeline.Options, out *output, run command,
) error {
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

func newAssess() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "assess [DIR...]",
		Short: "Migrate a copy, run every check and print the report; write nothing",
		Example: `  scaffold-ssa assess
  scaffold-ssa assess --format markdown --output report.md
  scaffold-ssa assess ../operator-a ../operator-b`,
		ValidArgsFunction: completeFolders,
	}
	var options pipeline.MigrateOptions
	out := addOutputFlags(cmd)
	addMigrationFlags(cmd, &options)
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		return runEach(cmd.Context(), dirs, &options.Options, out, with(&options, pipeline.Assess))
	}
	return cmd
}

func newMigrate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate [DIR]",
		Short: "Migrate a project, and write the change if no check failed",
		Long: `Migrate a copy of the project, run every check, and write the change if none
failed: all of it or nothing. Run it again after adding a Kind or a package.

The Makefile records --generator, --output-dir, --extract, --complete-builders,
--helpers, --skip-kind and --skip-package, so they need giving only once.`,
		Example: `  scaffold-ssa migrate
  scaffold-ssa migrate --dry-run | git apply
  scaffold-ssa migrate --extract --skip-kind Legacy`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
	}
	var options pipeline.MigrateOptions
	out := addOutputFlags(cmd)
	addMigrationFlags(cmd, &options)
	cmd.Flags().BoolVar(&options.NoReuse, "no-reuse", false,
		"run the checks even if assess has just run them on the same inputs")
	dryRun := cmd.Flags().Bool("dry-run", false, "print only a diff that git apply takes")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if *dryRun {
			return printDiff(cmd.Context(), orCurrentDir(dirs)[0], options, out)
		}
		return runEach(cmd.Context(), dirs, &options.Options, out, with(&options, pipeline.Migrate))
	}
	return cmd
}

func printDiff(ctx context.Context, dir string, options pipeline.MigrateOptions, out *output) error {
	options.Dir = dir
	ctx = out.showProgress(ctx, &options.Options)
	outcome, err := pipeline.DryRun(ctx, options)
	if err != nil {
		return err
	}
	// migrate would write nothing, so there is no diff for a pipe to apply.
	if !outcome.Report.OK(options.Strict) {
		return errors.Join(printToStderr(out.format, outcome.Report), errFailed)
	}
	return out.write([]byte(outcome.Changes.Diff()))
}

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Check that a migrated project's builders are current and still prove out",
		Long: `Check that the builders and the Make target are current, and prove the builders
as they are in the work tree. With --against, also find what breaks since a git
ref. The work tree need not be clean, and nothing in it is touched.`,
		Example: `  scaffold-ssa check
  scaffold-ssa check --against origin/main --format sarif --output ssa.sarif`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
	}
	var options pipeline.CheckOptions
	out := addOutputFlags(cmd)
	addProofFlags(cmd, &options.Options)
	cmd.Flags().StringVar(&options.Against, "against", "", "also report breaking changes since this git `ref`")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if err := refuseEmptyRef(cmd, options.Against); err != nil {
			return err
		}
		return runEach(cmd.Context(), dirs, &options.Options, out, with(&options, pipeline.Check))
	}
	return cmd
}

// refuseEmptyRef keeps an unset variable in a CI script from turning the comparison off.
func refuseEmptyRef(cmd *cobra.Command, ref string) error {
	if cmd.Flags().Changed("against") && ref == "" {
		const next = "name a git ref, or leave the flag out"
		return errors.New("--against is empty, so nothing would be compared\n  " + next)
	}
	return nil
}

func newStudy() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study [DIR]",
		Short: "Leave out each edit in turn, and report which are necessary",
		Example: `  scaffold-ssa study
  scaffold-ssa study --controller-gen v0.18.0,v0.19.0,v0.23.0 --next-steps --format markdown`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
	}
	var options pipeline.StudyOptions
	out := addOutputFlags(cmd)
	addProofFlags(cmd, &options.Options)
	const byDefault = " (default: the one for the project's client-go)"
	flags := cmd.Flags()
	flags.StringVar(&options.Versions.CodeGenerator, config.CodeGenerator, "", "its `version`"+byDefault)
	flags.StringSliceVar(&options.Versions.ControllerGen, config.ControllerGen, nil,
		"its `versions`; all but the newest are tried only with and without doc.go"+byDefault)
	flags.BoolVar(&options.NextSteps, "next-steps", false,
		"also run the pinned Kubebuilder CLI and the project's Makefile on a copy, before and after")
	skipDirs := flags.StringSlice("skip-package", nil, skipPackageUsage)
	options.Override = func(recorded *config.Options) {
		recorded.SkipPackages = append(recorded.SkipPackages, *skipDirs...)
	}
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		return runEach(cmd.Context(), dirs, &options.Options, out, with(&options, pipeline.Study))
	}
	return cmd
}
