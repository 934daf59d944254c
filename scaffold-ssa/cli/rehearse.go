package cli

import (
	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
)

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
  scaffold-ssa rehearse --against v1.4.0 --manifests dist/install.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
	}
	var options pipeline.RehearseOptions
	out := addOutputFlags(cmd)
	addJudgingFlags(cmd, &options.Options)
	flags := cmd.Flags()
	flags.StringVar(&options.Against, "against", "", "compare with the manager of this git `ref`")
	flags.StringArrayVar(&options.Manifests, "manifests", nil,
		"a `file` or kustomization that installs the operator, in the place of config/default (repeatable)")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if err := refuseEmptyRef(cmd, options.Against); err != nil {
			return err
		}
		return runEach(cmd.Context(), dirs, &options.Options, out, with(&options, pipeline.Rehearse))
	}
	return cmd
}
