// Package check defines what a check is, and has the code that checks share: [Judge] derives a
// result from findings, a [Sheet] collects results as evidence comes in, and [CompareFindings]
// tells which findings are new since a git ref. It must not know any particular check.
package check

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Check judges the snapshot after, by comparing it with before. It changes neither. Anything wrong with
// the project goes into the returned part. An error means that the tool has failed, and is never a result.
type Check func(ctx context.Context, before, after *snapshot.Snapshot) (report.Part, error)

// Run runs checks one after another, and joins their results and findings. It stops at the first error.
func Run(ctx context.Context, before, after *snapshot.Snapshot, checks ...Check) (report.Part, error) {
	var all report.Part
	for _, check := range checks {
		part, err := check(ctx, before, after)
		if err != nil {
			return report.Part{}, err
		}
		all = report.Join(all, part)
	}
	return all, nil
}

// Judge decides a claim from the findings against it. An error fails the claim, and a warning makes it limited. An
// error or warning that the config has accepted, lowered or turned off also makes it limited. Otherwise it passes.
func Judge(claim report.Claim, evidence string, findings []report.Finding, settings config.Config) report.Part {
	// Keep each finding's severity from before the config is applied. The rule's own severity
	// would not do: a rehearsal reports some findings of an error rule as warnings.
	asFound := slices.Clone(findings)
	report.SortFindings(asFound)
	findings = settings.Apply(asFound)
	failure := slices.IndexFunc(findings, func(f report.Finding) bool { return f.IsOpen(report.Error) })
	warning := -1
	for i, f := range slices.Backward(findings) {
		if f.IsOpen(report.Warning) && asFound[i].Severity == report.Warning {
			warning = i
		}
	}
	// This is used only if there is no failure and no warning, and then the config must have waived it.
	waived := slices.IndexFunc(asFound, func(f report.Finding) bool { return f.Severity != report.Note })

	const exception = "holds but for: "
	result := claim.Passed(evidence)
	switch {
	case failure >= 0:
		result = claim.Failed(findings[failure].Message).By(report.OpenFindings)
	case warning >= 0:
		result = claim.Limited(exception + findings[warning].Message).By(report.OpenFindings)
	case waived >= 0:
		result = claim.Limited(exception + findings[waived].Message).By(report.WaivedFindings)
	}
	return report.Part{Checks: []report.Result{result}, Findings: findings}
}
