package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/study/trial"
)

// proposal has each part of it, and what shows that Kubebuilder has that part.
var proposal = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"The rename", regexp.MustCompile(`SchemeGroupVersion = schema`)},
	{"The alias", regexp.MustCompile(`GroupVersion = SchemeGroupVersion`)},
	{"`create api --ssa`", regexp.MustCompile(`SSA, "ssa"`)},
	{"A `doc.go` template", regexp.MustCompile(`"doc\.go"`)},
	{"A Make target for applyconfiguration-gen", regexp.MustCompile(`applyconfiguration-gen`)},
}

// upstreamSection searches the pinned Kubebuilder's source for each part of the proposal.
func upstreamSection(ctx context.Context, results *report.Study) (string, error) {
	text := "## What upstream has done, and what is missing\n\n" +
		"From a search of the source of " + trial.Kubebuilder.String() + ", without its tests:\n\n" +
		"| Part | In the source | Searched for |\n|---|---|---|\n"
	for _, part := range proposal {
		links, err := study.Search(ctx, trial.KubebuilderModule, trial.Kubebuilder.Version, part.pattern)
		if err != nil {
			return "", err
		}
		where := "not found"
		if len(links) > 0 {
			where = render.Link(links[0])
		}
		text += fmt.Sprintf("| %s | %s | `%s` |\n", part.name, where, part.pattern)
	}
	if slices.ContainsFunc(results.NextSteps, losesSSABuilder) {
		text += "\n`create api --ssa` gives its new Kind a builder before the migration, and not after it. " +
			"On a migrated project, run `scaffold-ssa migrate` after adding a package.\n"
	}
	text += "\n`scaffold-ssa upstream` writes [two patches](docs/upstream.md) for the parts that a checkout lacks.\n\n"
	return text, nil
}

func losesSSABuilder(step report.NextStep) bool {
	return step.Name == report.AddSSAKind && step.Before.Builder && step.After.Works && !step.After.Builder
}
