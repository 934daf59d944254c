package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
)

// choice is a flag value that must be one of a fixed list of words.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "string" }

func (c choice[T]) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = T(value)
	return nil
}

// addChoiceFlag adds a flag that takes one of the allowed words. The first is the default.
func addChoiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, allowed ...T) {
	var words []string
	for _, word := range allowed {
		words = append(words, string(word))
	}
	*value = allowed[0]
	cmd.Flags().Var(choice[T]{value, words}, name, usage+": "+strings.Join(words, ", "))
	completions := cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, completions) // it fails only for a flag that is not there
}

// addProofFlags adds the flags of the commands that prove the builders on a server.
func addProofFlags(cmd *cobra.Command, options *pipeline.Options) {
	addChoiceFlag(cmd, &options.Backend, "backend", "where the proof runs",
		apiserver.Embedded, apiserver.Envtest, apiserver.Kind, pipeline.NoBackend)
	addSampleFlags(cmd, options)
}

// addSampleFlags adds the flags of the commands that send sample objects to a server.
func addSampleFlags(cmd *cobra.Command, options *pipeline.Options) {
	addStrictFlag(cmd, options)
	cmd.Flags().StringArrayVar(&options.Samples, "sample", nil,
		"a `file` or folder with valid objects, besides config/samples (repeatable)")
}

func addStrictFlag(cmd *cobra.Command, options *pipeline.Options) {
	cmd.Flags().BoolVar(&options.Strict, "strict", false,
		"fail on a warning, and on a check that is skipped or limited")
}

const skipPackageUsage = "leave the API packages in this `folder` alone (repeatable)"

// addMigrationFlags adds the proof's flags and the options of a migration. An option whose flag is not given keeps the
// value that the project's Makefile records.
func addMigrationFlags(cmd *cobra.Command, options *pipeline.MigrateOptions) {
	addProofFlags(cmd, &options.Options)
	flags := cmd.Flags()
	flags.BoolVar(&options.NoAlias, "no-alias", false, "drop GroupVersion altogether, which breaks importers")
	flags.BoolVar(&options.ConvertSchemeBuilder, "convert-scheme-builder", false,
		"use runtime.SchemeBuilder, as Kubebuilder v4.15 and later need; changes the Go API")

	var given config.Options
	addChoiceFlag(cmd, &given.Generator, "generator", "what writes the builders",
		config.CodeGenerator, config.ControllerGen)
	flags.StringVar(&given.OutputDir, "output-dir", "",
		"the builders' `folder`, relative to the project (default: applyconfiguration in the API root)")
	flags.BoolVar(&given.Extract, "extract", false, "also generate Extract functions and a type converter")
	flags.BoolVar(&given.CompleteBuilders, "complete-builders", false,
		"also improve the types and import paths of builders that exist; changes their Go API")
	flags.BoolVar(&given.Helpers, "helpers", false,
		"also write a package that hands fields over, and applies typed objects")
	flags.StringSliceVar(&given.SkipKinds, "skip-kind", nil,
		"make no builder for this `Kind`, Kind.group or Kind.version.group (repeatable)")
	flags.StringSliceVar(&given.SkipPackages, "skip-package", nil, skipPackageUsage)

	options.Override = func(recorded *config.Options) {
		if flags.Changed("generator") {
			recorded.SetGenerator(given.Generator)
		}
		setIfGiven(cmd, "output-dir", &recorded.OutputDir, given.OutputDir)
		setIfGiven(cmd, "extract", &recorded.Extract, given.Extract)
		setIfGiven(cmd, "complete-builders", &recorded.CompleteBuilders, given.CompleteBuilders)
		setIfGiven(cmd, "helpers", &recorded.Helpers, given.Helpers)
		setIfGiven(cmd, "skip-kind", &recorded.SkipKinds, given.SkipKinds)
		setIfGiven(cmd, "skip-package", &recorded.SkipPackages, given.SkipPackages)
	}
}

func setIfGiven[T any](cmd *cobra.Command, flag string, option *T, value T) {
	if cmd.Flags().Changed(flag) {
		*option = value
	}
}

func completeFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func orCurrentDir(dirs []string) []string {
	if len(dirs) == 0 {
		return []string{"."}
	}
	return dirs
}
