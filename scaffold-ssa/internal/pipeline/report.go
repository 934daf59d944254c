package pipeline

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// newReport starts the report of a command.
func newReport(ctx context.Context, in staged, options Options, command report.Command) *report.Report {
	return &report.Report{
		Command:   command,
		Project:   in.tree.Name(),
		Directory: in.stage.DirInRepository(ctx),
		Strict:    options.Strict,
		Tools:     []report.Tool{Self()},
	}
}

// addRewrite adds the tools that a rewrite has used, and the files that it has changed.
func addRewrite(result *report.Report, plan *rewrite.Rewrite, changes change.Set) {
	result.Tools = append(result.Tools, manifests.ControllerTools)
	if !plan.Recipe.Empty() {
		result.Tools = append(result.Tools, report.Tool(plan.Recipe.Tool))
	}
	for _, f := range changes {
		added, removed := f.CountLines()
		result.Changes = append(result.Changes, report.Change{
			Path:      f.Path,
			Action:    string(f.Action()),
			Generated: plan.IsGenerated(f),
			Added:     added,
			Removed:   removed,
		})
	}
}

// withConfig adds the findings of the input and the plan to those of the checks, and has the config judge them all.
func withConfig(in staged, plan *rewrite.Rewrite, found report.Part, hasRef bool) report.Part {
	settings := in.tree.Config
	findings := settings.Apply(slices.Concat(in.findings, plan.Findings, found.Findings))
	wasTried := func(rule report.Rule) bool {
		return rule.Topic != report.Rehearsal && (hasRef || !rule.IsAboutChanges())
	}
	found.Findings = append(findings, settings.ReviewAccepts(findings, wasTried)...)
	return found
}

// markNew marks the findings that the ref did not have, and lists those of the ref that are gone.
func markNew(result *report.Report, atRef base, today *snapshot.Snapshot) {
	// Finish drops the ref's findings whose rules the config turns off, and its duplicates, as it did for today's.
	var known report.Report
	known.Finish(report.Part{Findings: today.Project.Config.Apply(atRef.findings)})
	result.Findings, result.Fixed = check.CompareFindings(
		check.Revision{Findings: known.Findings, Sources: atRef.Project.Sources},
		check.Revision{Findings: result.Findings, Sources: today.Project.Sources},
	)
	// A finding in code that could not be read is not fixed, only unseen.
	if !today.Code.IsWhole() {
		result.Fixed = nil
	}
}

// markWritten moves the findings to the lines that they have once the change is written.
func markWritten(outcome *Outcome) {
	outcome.Report.Written = len(outcome.Changes) > 0
	for i, f := range outcome.Report.Findings {
		outcome.Report.Findings[i].Line = outcome.Changes.LineAfter(f.File, f.Line)
	}
}

// Self is this program.
func Self() report.Tool { return Linked("scaffold-ssa", "github.com/scaffold-ssa/scaffold-ssa") }

// Linked names a module that is built into this program.
func Linked(name, module string) report.Tool {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range append(info.Deps, &info.Main) {
			if dependency.Path == module {
				return report.Tool{Name: name, Version: dependency.Version}
			}
		}
	}
	return report.Tool{Name: name, Version: "unknown"}
}
