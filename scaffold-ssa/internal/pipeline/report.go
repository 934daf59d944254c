package pipeline

import (
	"runtime/debug"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite"
)

// newReport completes the head of a report with what a run has planned, changed and found.
func newReport(
	head report.Report, p *project.Project, plan *rewrite.Rewrite, changes change.Set, found report.Part,
) *report.Report {
	result := &head
	result.Project = p.Name()
	result.Tools = []report.Tool{Self(), manifests.ControllerTools}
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

	found.Findings = p.Config.MarkAccepted(slices.Concat(plan.Findings, found.Findings))
	unused := report.Part{Findings: p.Config.UnusedAccepts(found.Findings, result.Against != "")}
	result.Finish(found, unused)
	return result
}

// markWritten makes a report speak of the files as they are once the change is made.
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
