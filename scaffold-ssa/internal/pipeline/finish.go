package pipeline

import (
	"slices"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// collector is a report that steps add to side by side.
type collector struct {
	mutex sync.Mutex
	report.Report
}

func (c *collector) checked(checks ...report.Check) { c.proved(prove.Outcome{Checks: checks}) }

func (c *collector) found(findings ...report.Finding) { c.proved(prove.Outcome{Findings: findings}) }

func (c *collector) proved(o prove.Outcome) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.Kinds, c.Checks, c.Findings = append(c.Kinds, o.Kinds...), append(c.Checks, o.Checks...), append(c.Findings, o.Findings...)
}

// judge adds findings, and the check that stands or falls with them.
func (c *collector) judge(p *project.Project, id, subject, evidence string, findings []report.Finding) {
	accept(p, findings)
	report.SortFindings(findings)
	c.found(findings...)
	c.checked(report.Judge(id, subject, evidence, findings))
}

// accept marks the findings that the project has decided to live with.
func accept(p *project.Project, findings []report.Finding) {
	for i, f := range findings {
		if j := slices.IndexFunc(p.Config.Accept, func(a project.Accept) bool { return a.Covers(f) }); j >= 0 {
			findings[i].Accepted = p.Config.Accept[j].Reason
		}
	}
}

func (r *run) finish() *report.Report {
	p, result := r.project, &r.report.Report
	result.Command, result.Project, result.Against, result.Server = r.Command, p.Name(), r.Against, r.server.describe()
	result.Tools = []report.Tool{generate.Self(), generate.ControllerTools()}
	if !r.recipe.Empty() {
		result.Tools = append(result.Tools, report.Tool(r.recipe.Tool))
	}
	for _, pkg := range p.Others {
		if pkg.Skipped {
			r.report.checked(report.Check{ID: "package", Subject: pkg.ImportPath, Status: report.Skipped, Reason: pkg.LeftAlone})
		}
	}
	for _, f := range r.changes {
		added, removed := f.Lines()
		result.Changes = append(result.Changes, report.Change{Path: f.Path, Action: f.Action(), Generated: r.isGenerated(f), Added: added, Removed: removed})
	}
	accept(p, result.Findings)
	for i, a := range p.Config.Accept {
		// Without a ref to compare with, no breaking change can come up.
		if !slices.ContainsFunc(result.Findings, a.Covers) && (r.Against != "" || !report.RuleNamed(a.Rule).Breaking) {
			r.report.found(report.UnusedAccept.At(report.Position{File: project.ConfigFile, Line: 1}, "", "delete it", "accept entry %d (%s) matches no finding", i+1, a.Rule))
		}
	}
	result.Finish()
	if result.Verdict != report.VerdictFailed && r.Command != Check {
		result.Snippet = r.snippet(result)
	}
	return result
}

// moveLines renumbers findings for the other side of a change.
func moveLines(findings []report.Finding, changes []change.File, side func(change.File) change.File) {
	for i, finding := range findings {
		if j := slices.IndexFunc(changes, func(f change.File) bool { return f.Path == finding.File && f.Old != nil && f.New != nil }); j >= 0 {
			findings[i].Line = side(changes[j]).NewLine(finding.Line)
		}
	}
}

// unedited turns lines of the staged files into lines of the user's.
func (r *run) unedited(findings []report.Finding) []report.Finding {
	if r.Command != Check {
		moveLines(findings, r.changes, change.File.Reversed)
	}
	return findings
}

// markWritten makes the report speak of the files as they are now.
func (r *run) markWritten(result *report.Report) {
	result.Written = true
	moveLines(result.Findings, r.changes, func(f change.File) change.File { return f })
}
