package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/upstream"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file has the commands that do not take an operator project.

func newReport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report FILE...",
		Short:   "Render saved JSON reports in another format",
		Long:    "Render saved JSON reports in another format. The exit status is 0 whatever their verdicts.",
		Example: "  scaffold-ssa report ssa.json --format comment",
		Args:    cobra.MinimumNArgs(1),
	}
	out := addOutputFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		var all []*report.Report
		for _, name := range files {
			reports, err := readReports(name)
			if err != nil {
				return err
			}
			all = append(all, reports...)
		}
		return out.print(all...)
	}
	return cmd
}

func readReports(name string) ([]*report.Report, error) {
	const next = "name a file that --format json wrote"
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%w\n  %s", err, next)
	}
	reports, err := report.Parse(data)
	if err != nil {
		return nil, report.InFile(name).Problemf("not a report: %v", err).Next(next)
	}
	return reports, nil
}

func newUpstream() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upstream DIR",
		Short: "Write two patches for the Kubebuilder checkout in DIR",
		Long: `Edit a copy of the Kubebuilder checkout in DIR, and write two patches for git am
with their PR descriptions. The checkout is not changed.`,
		Example: `  scaffold-ssa upstream ../kubebuilder --output-dir patches
  git -C ../kubebuilder am "$PWD"/patches/*.patch`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFolders,
	}
	dir := cmd.Flags().String("output-dir", "kubebuilder-patches", "the `folder` for the patches")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return writePatches(cmd.Context(), args[0], *dir) }
	return cmd
}

func writePatches(ctx context.Context, checkout, dir string) error {
	files, err := upstream.Patches(ctx, checkout)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range files {
		name := filepath.Join(dir, file.Name)
		if err := os.WriteFile(name, file.Data, 0o644); err != nil {
			return err
		}
		fmt.Println(name)
	}
	return nil
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and those of the generators",
		Example: "  scaffold-ssa version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { printVersions() },
	}
}

func printVersions() {
	fmt.Printf("%s (%s %s/%s)\n", pipeline.Self(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	for _, tool := range []report.Tool{
		manifests.ControllerTools,
		pipeline.Linked("apiextensions-apiserver", "k8s.io/apiextensions-apiserver"),
		pipeline.Linked("kind", "sigs.k8s.io/kind"),
	} {
		fmt.Printf("%s, built in\n", tool)
	}
	for _, minor := range slices.Sorted(maps.Keys(generate.Pins)) {
		fmt.Printf("applyconfiguration-gen %s for client-go v0.%d\n", generate.Pins[minor], minor)
	}
	fmt.Printf("controller-gen %s for client-go v0.34 to v0.36, %s from v0.37\n",
		generate.ControllerGen36, generate.ControllerGen37)
}

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of a report",
		Example: "  scaffold-ssa schema > report.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := os.Stdout.Write(report.Schema)
			return err
		},
	}
}
