// Package check owns what a check is, and the ways to come to a result. It must
// not know any particular check.
package check

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Check judges a project by two snapshots: before is what it is compared with,
// and after is what is proven. It changes neither. What is wrong with the project
// goes into the part; an error is the tool's own failure, and never a result.
type Check func(ctx context.Context, before, after *snapshot.Snapshot) (report.Part, error)

// Run runs checks one after another, and joins what they have to say.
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

// Judge decides a claim by the findings that speak against it. An error fails it. A
// warning limits it, and so does either one that the project has waived, in whatever way.
func Judge(claim report.Claim, evidence string, findings []report.Finding, settings config.Config) report.Part {
	// A rehearsal gives a warning of a rule that has errors too, so each finding's own severity counts.
	asFound := slices.Clone(findings)
	report.SortFindings(asFound)
	findings = settings.Apply(asFound)
	failure := slices.IndexFunc(findings, func(f report.Finding) bool { return f.IsOpen(report.Error) })
	warning, waived := -1, -1
	for i, f := range slices.Backward(findings) {
		if f.IsOpen(report.Warning) && asFound[i].Severity == report.Warning {
			warning = i
		}
		// Unless one of those is found, the config has waived it.
		if asFound[i].Severity != report.Note {
			waived = i
		}
	}

	const butFor = "holds but for: "
	result := claim.Passed(evidence)
	switch {
	case failure >= 0:
		result = claim.Failed(findings[failure].Message).By(report.OpenFindings)
	case warning >= 0:
		result = claim.Limited(butFor + findings[warning].Message).By(report.OpenFindings)
	case waived >= 0:
		result = claim.Limited(butFor + findings[waived].Message).By(report.WaivedFindings)
	}
	return report.Part{Checks: []report.Result{result}, Findings: findings}
}
