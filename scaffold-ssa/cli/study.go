package cli

import (
	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

func newStudy() *cobra.Command {
	var options pipeline.StudyOptions
	cmd := &cobra.Command{
		Use:   "study [DIR]",
		Short: "Leave out each edit in turn, and report which are necessary",
		Example: `  scaffold-ssa study
  scaffold-ssa study --controller-gen v0.18.0,v0.19.0,v0.23.0 --next-steps --format markdown`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: folders,
	}
	out := outputFlags(cmd)
	proofFlags(cmd, &options.Options)
	flags := cmd.Flags()
	flags.StringVar(&options.CodeGenerator, "applyconfiguration-gen", "", "its `version` (default: the one for the project's client-go)")
	flags.StringSliceVar(&options.ControllerGen, "controller-gen", nil, "its `versions`; all but the newest are tried only with and without doc.go (default: the one for the project's client-go)")
	flags.BoolVar(&options.NextSteps, "next-steps", false, "also run the pinned Kubebuilder CLI and the project's Makefile on a copy, before and after")
	skip := flags.StringSlice("skip-package", nil, "leave the API packages in this `folder` alone (repeatable)")
	options.Override = func(recorded *project.Options) { recorded.SkipPackages = append(recorded.SkipPackages, *skip...) }
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		options.Dir, options.Progress = orHere(dirs)[0], out.progress()
		result, err := pipeline.RunStudy(cmd.Context(), options)
		if err == nil {
			err = out.render(result)
		}
		if err == nil && !result.OK(options.Strict) {
			return errFailed
		}
		return err
	}
	return cmd
}
