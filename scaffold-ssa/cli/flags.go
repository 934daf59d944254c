package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}

// choiceFlag adds a flag whose default is the first of its words.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	*value = allowed[0]
	cmd.Flags().Var(choice{value, allowed}, name, usage+": "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag was just added
}

// proofFlags adds the flags of every command that runs the proof.
func proofFlags(cmd *cobra.Command, options *pipeline.Options) {
	choiceFlag(cmd, (*string)(&options.Backend), "backend", "where the proof runs",
		string(apiserver.Embedded), string(apiserver.Envtest), string(apiserver.Kind), string(pipeline.NoBackend))
	cmd.Flags().BoolVar(&options.Strict, "strict", false, "fail on a warning, and on a check that is skipped or limited")
	cmd.Flags().StringArrayVar(&options.Samples, "sample", nil, "a `file` or folder with valid objects, besides config/samples (repeatable)")
}

// migrationFlags adds the choices of a migration. One that is not given stays as the project has recorded it.
func migrationFlags(cmd *cobra.Command, options *pipeline.Options) {
	var given project.Options
	flags := cmd.Flags()
	flags.BoolVar(&options.NoAlias, "no-alias", false, "drop GroupVersion altogether, which breaks importers")
	flags.BoolVar(&options.ConvertSchemeBuilder, "convert-scheme-builder", false, "use runtime.SchemeBuilder, as Kubebuilder v4.15 and later need; changes the Go API")
	choiceFlag(cmd, &given.Generator, "generator", "what writes the builders", project.CodeGenerator, project.ControllerGen)
	flags.StringVar(&given.OutputDir, "output-dir", "", "the builders' `folder`, relative to the project (default: applyconfiguration in the API root)")
	flags.BoolVar(&given.Extract, "extract", false, "also generate Extract functions and a type converter")
	flags.StringSliceVar(&given.SkipKinds, "skip-kind", nil, "make no builder for this `Kind`, Kind.group or Kind.version.group (repeatable)")
	flags.StringSliceVar(&given.SkipPackages, "skip-package", nil, "leave the API packages in this `folder` alone (repeatable)")
	options.Override = func(recorded *project.Options) {
		flags.Visit(func(flag *pflag.Flag) {
			switch flag.Name {
			case "generator":
				recorded.Generator = strings.TrimPrefix(given.Generator, project.CodeGenerator)
			case "output-dir":
				recorded.OutputDir = given.OutputDir
			case "extract":
				recorded.Extract = given.Extract
			case "skip-kind":
				recorded.SkipKinds = given.SkipKinds
			case "skip-package":
				recorded.SkipPackages = given.SkipPackages
			}
		})
	}
}
