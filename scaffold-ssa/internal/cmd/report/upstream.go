package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// upstreamSection searches the pinned Kubebuilder's source for each part of the proposal.
func upstreamSection(ctx context.Context, study *report.Study) (string, error) {
	text := fmt.Sprintf("## What upstream has done, and what is missing\n\nFrom a search of the source of %s, without its tests:\n\n| Part | In the source | Searched for |\n|---|---|---|\n", pipeline.Kubebuilder)
	for _, part := range [][2]string{
		{"The rename", `SchemeGroupVersion = schema`},
		{"The alias", `GroupVersion = SchemeGroupVersion`},
		{"`create api --ssa`", `SSA, "ssa"`},
		{"A `doc.go` template", `"doc\.go"`},
		{"A Make target for applyconfiguration-gen", `applyconfiguration-gen`},
	} {
		links, err := generate.Search(ctx, pipeline.KubebuilderModule, pipeline.Kubebuilder.Version, part[1], "")
		if err != nil {
			return "", err
		}
		where := "not found"
		if len(links) > 0 {
			where = links[0].Markdown()
		}
		text += fmt.Sprintf("| %s | %s | `%s` |\n", part[0], where, part[1])
	}
	if slices.ContainsFunc(study.NextSteps, func(n report.NextStep) bool {
		return strings.HasSuffix(n.Name, "--ssa") && n.Before.Builder && n.After.Works && !n.After.Builder
	}) {
		text += "\n`create api --ssa` gives its new Kind a builder before the migration, and not after it. On a migrated project, run `scaffold-ssa migrate` after adding a package.\n"
	}
	return text + "\n`scaffold-ssa upstream` writes [two patches](docs/upstream.md) for the parts that a checkout lacks.\n\n", nil
}
