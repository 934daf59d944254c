package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func folders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func orHere(dirs []string) []string {
	if len(dirs) == 0 {
		return []string{"."}
	}
	return dirs
}

// runAll reports on each project. One that cannot be read does not keep the others from their turn.
func runAll(cmd *cobra.Command, dirs []string, options pipeline.Options, out *output) error {
	var reports []*report.Report
	var errs []error
	ok := true
	for _, options.Dir = range orHere(dirs) {
		options.Progress = out.progress()
		result, err := pipeline.Run(cmd.Context(), options)
		switch {
		case err == nil:
			reports, ok = append(reports, result.Report), ok && result.Report.OK(options.Strict)
		case len(dirs) < 2 || cmd.Context().Err() != nil:
			return err
		default:
			errs = append(errs, fmt.Errorf("in %s: %w", options.Dir, err))
		}
	}
	if len(reports) > 0 {
		errs = append(errs, out.render(reports...))
	}
	if err := errors.Join(errs...); err != nil || ok {
		return err
	}
	return errFailed
}

func newAssess() *cobra.Command {
	options := pipeline.Options{Command: pipeline.Assess}
	cmd := &cobra.Command{
		Use:   "assess [DIR...]",
		Short: "Migrate a copy, run every check and print the report; write nothing",
		Example: `  scaffold-ssa assess
  scaffold-ssa assess --format markdown --output report.md
  scaffold-ssa assess ../operator-a ../operator-b`,
		ValidArgsFunction: folders,
	}
	out := outputFlags(cmd)
	proofFlags(cmd, &options)
	migrationFlags(cmd, &options)
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error { return runAll(cmd, dirs, options, out) }
	return cmd
}

func newMigrate() *cobra.Command {
	options := pipeline.Options{Command: pipeline.Migrate}
	cmd := &cobra.Command{
		Use:   "migrate [DIR]",
		Short: "Migrate a project, and write the change if no check failed",
		Long: `Migrate a copy of the project, run every check, and write the change if none
failed: all of it or nothing. Run it again after adding a Kind or a package.

The Makefile records --generator, --output-dir, --extract, --skip-kind and
--skip-package, so they need giving only once.`,
		Example: `  scaffold-ssa migrate
  scaffold-ssa migrate --dry-run | git apply
  scaffold-ssa migrate --extract --skip-kind Legacy`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: folders,
	}
	out := outputFlags(cmd)
	proofFlags(cmd, &options)
	migrationFlags(cmd, &options)
	dryRun := cmd.Flags().Bool("dry-run", false, "print only a diff that git apply takes")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if options.Write = !*dryRun; options.Write {
			return runAll(cmd, dirs, options, out)
		}
		options.Dir, options.Progress = orHere(dirs)[0], out.progress()
		result, err := pipeline.Run(cmd.Context(), options)
		if err != nil {
			return err
		}
		// migrate would write nothing, so there is no diff for a pipe to apply.
		if !result.Report.OK(options.Strict) {
			return errors.Join(report.Render(os.Stderr, out.format, hasColor(os.Stderr), result.Report), errFailed)
		}
		return out.write([]byte(change.Diff(result.Changes)))
	}
	return cmd
}

func newCheck() *cobra.Command {
	options := pipeline.Options{Command: pipeline.Check}
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Check that a migrated project's builders are current and still prove out",
		Long: `Check that the builders and the Make target are current, and prove the builders
as they are in the work tree. With --against, also find what breaks since a git
ref. The work tree need not be clean, and nothing in it is touched.`,
		Example: `  scaffold-ssa check
  scaffold-ssa check --against origin/main --format sarif --output ssa.sarif`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: folders,
	}
	out := outputFlags(cmd)
	proofFlags(cmd, &options)
	cmd.Flags().StringVar(&options.Against, "against", "", "also report breaking changes since this git `ref`")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if cmd.Flags().Changed("against") && options.Against == "" {
			return errors.New("--against is empty, so nothing would be compared\n  name a git ref, or leave the flag out")
		}
		return runAll(cmd, dirs, options, out)
	}
	return cmd
}
