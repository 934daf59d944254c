package config

import (
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var unusedAccept = report.Define(report.Rule{
	Name:     "unused-accept",
	Topic:    report.ProjectLayout,
	Severity: report.Note,
	Rank:     9,
	Summary:  "An `accept` entry in `.scaffold-ssa.yaml` matches no finding.",
})

// Accept is a decision to live with findings of one rule. File and Field narrow it.
type Accept struct {
	Rule   string `json:"rule"`
	File   string `json:"file"`
	Field  string `json:"field"`
	Reason string `json:"reason"`
}

func (a Accept) covers(f report.Finding) bool {
	inFile := a.File == "" || relpath.Within(f.File, a.File)
	atField := a.Field == "" || a.Field == f.Field
	return a.Rule == f.Rule && inFile && atField
}

// MarkAccepted returns the findings, with the reason on those that the project has decided to live with.
func (c Config) MarkAccepted(findings []report.Finding) []report.Finding {
	marked := slices.Clone(findings)
	for i, f := range marked {
		for _, entry := range c.Accept {
			if entry.covers(f) {
				marked[i].Accepted = entry.Reason
				break
			}
		}
	}
	return marked
}

// UnusedAccepts reports the entries that match none of a run's findings. Those
// for breaking changes can match only in a run that compared with a git ref.
func (c Config) UnusedAccepts(findings []report.Finding, comparedWithRef bool) []report.Finding {
	var unused []report.Finding
	for i, entry := range c.Accept {
		couldMatch := comparedWithRef || !report.RuleNamed(entry.Rule).IsBreaking()
		if couldMatch && !slices.ContainsFunc(slices.Concat(findings, unused), entry.covers) {
			unused = append(unused, unusedAccept.Found(report.Finding{
				Position: report.TopOf(File),
				Message:  fmt.Sprintf("accept entry %d (%s) matches no finding", i+1, entry.Rule),
				Fix:      "delete it",
			}))
		}
	}
	return unused
}
