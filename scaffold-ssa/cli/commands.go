package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
)

// This file declares the commands that take an operator project. Each calls one function of package pipeline.

func newAssess() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "assess [DIR...]",
		Short: "Migrate a copy, run every check and print the report; write nothing",
		Example: `  scaffold-ssa assess
  scaffold-ssa assess --format markdown --output report.md
  scaffold-ssa assess ../operator-a ../operator-b`,
	}
	var options pipeline.MigrateOptions
	addMigrationFlags(cmd, &options)
	setRun(cmd, &options.Options, bind(&options, pipeline.Assess))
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
		Args: cobra.MaximumNArgs(1),
	}
	var options pipeline.MigrateOptions
	addMigrationFlags(cmd, &options)
	cmd.Flags().BoolVar(&options.NoReuse, "no-reuse", false,
		"run the checks even if assess has just run them on the same inputs")
	dryRun := cmd.Flags().Bool("dry-run", false, "print only a diff that git apply takes")
	out := setRun(cmd, &options.Options, bind(&options, pipeline.Migrate))
	migrate := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if *dryRun {
			return printDiff(cmd.Context(), orCurrentDir(dirs)[0], options, out)
		}
		return migrate(cmd, dirs)
	}
	return cmd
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
		Args: cobra.MaximumNArgs(1),
	}
	var options pipeline.CheckOptions
	addProofFlags(cmd, &options.Options)
	cmd.Flags().StringVar(&options.Against, "against", "", "also report breaking changes since this git `ref`")
	setRun(cmd, &options.Options, bind(&options, pipeline.Check))
	return cmd
}

func newWrites() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "writes [DIR]",
		Short: "List every call that writes to the cluster, and say which can become applies",
		Long: `List every call that writes to the cluster, by Kind and subresource. Each gets
a verdict: convert, convert and rehearse, or leave alone. Each group gets its
old field manager, the paths to hand over and the RBAC that an apply would need.
Known mistakes in calls that apply already are warnings.

It reads the source, and needs no server and no migration.`,
		Example: `  scaffold-ssa writes
  scaffold-ssa writes --format markdown --output writes.md`,
		Args: cobra.MaximumNArgs(1),
	}
	var options pipeline.Options
	addStrictFlag(cmd, &options)
	setRun(cmd, &options, bind(&options, pipeline.Writes))
	return cmd
}

func newRehearse() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rehearse [DIR]",
		Short: "Run the real manager, old build and new, and show what the change does to a cluster",
		Long: `Build the manager from the work tree, and with --against from a git ref too. Run
each against a throwaway kube-apiserver, with the project's samples and RBAC,
and compare what they do. The project need not be migrated, and nothing in it
is touched.

This runs the project's program. It gets none of your credentials, but it may
dial out.`,
		Example: `  scaffold-ssa rehearse --against main
  scaffold-ssa rehearse --against v1.4.0 --expect-changes
  scaffold-ssa rehearse --against main --only drift --only-sample Site/small --keep /tmp/runs`,
		Args: cobra.MaximumNArgs(1),
	}
	var options pipeline.RehearseOptions
	addSampleFlags(cmd, &options.Options)
	flags := cmd.Flags()
	flags.StringVar(&options.Against, "against", "", "compare with the manager of this git `ref`")
	flags.StringArrayVar(&options.Manifests, "manifests", nil,
		"a `file`, kustomization or Helm chart that installs the operator (repeatable)")
	flags.BoolVar(&options.ExpectsChanges, "expect-changes", false,
		"show what the builds do differently on an empty cluster as a diff, and fail only on harm")
	flags.StringSliceVar(&options.Only, "only", nil,
		"play only this `check` (repeatable): "+strings.Join(pipeline.RehearsalChecks(), ", "))
	flags.BoolVar(&options.AllCrashes, "all-crashes", false, "try a crash and a conflict at every write")
	flags.StringVar(&options.OnlySample, "only-sample", "", "rehearse only the sample of this `name`, or Kind/name")
	flags.StringVar(&options.Keep, "keep", "",
		"save the logs, the requests and the objects after each step in this `folder`, with Secrets hidden")
	setRun(cmd, &options.Options, bind(&options, pipeline.Rehearse))
	return cmd
}

func newStudy() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study [DIR]",
		Short: "Leave out each edit in turn, and report which are necessary",
		Example: `  scaffold-ssa study
  scaffold-ssa study --controller-gen v0.18.0,v0.19.0,v0.23.0 --next-steps --format markdown`,
		Args: cobra.MaximumNArgs(1),
	}
	var options pipeline.StudyOptions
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
	setRun(cmd, &options.Options, bind(&options, pipeline.Study))
	return cmd
}
