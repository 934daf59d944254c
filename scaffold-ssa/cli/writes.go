package cli

import (
	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
)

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
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
	}
	var options pipeline.Options
	out := addOutputFlags(cmd)
	addStrictFlag(cmd, &options)
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		return runEach(cmd.Context(), dirs, &options, out, with(&options, pipeline.Writes))
	}
	return cmd
}
