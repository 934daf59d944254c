package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

var (
	unusedAccept = report.Define(report.Rule{
		Name:     "unused-accept",
		Topic:    report.ProjectLayout,
		Severity: report.Note,
		Rank:     9,
		Summary:  "An `accept` entry in `.scaffold-ssa.yaml` matches no finding.",
	})
	broadAccept = report.Define(report.Rule{
		Name:     "broad-accept",
		Topic:    report.ProjectLayout,
		Severity: report.Note,
		Rank:     10,
		Summary:  "An `accept` entry for a breaking change names no `change`, so it hides later ones too.",
	})
)

// Accept is an entry under "accept": the project's decision to live with the findings of one
// rule. File, Field and Change, where set, narrow it to the findings that match them.
type Accept struct {
	Rule, File, Field, Change, Reason string
	// At is the entry's line in the config file.
	At report.Position
}

func (a Accept) covers(f report.Finding) bool {
	inFile := a.File == "" || relpath.Within(f.File, a.File)
	atField := a.Field == "" || a.Field == f.Field
	isChange := a.Change == "" || a.Change == f.Change
	return a.Rule == f.Rule && inFile && atField && isChange
}

// Apply returns a copy of the findings with the project's severities, and with the reason on each accepted one.
func (c Config) Apply(findings []report.Finding) []report.Finding {
	marked := slices.Clone(findings)
	for i, f := range marked {
		marked[i].Severity = cmp.Or(c.Rules[f.Rule], f.Severity)
		for _, entry := range c.Accept {
			if entry.covers(f) {
				marked[i].Accepted = entry.Reason
				break
			}
		}
	}
	return marked
}

// ReviewAccepts returns a note for each accept entry that matches no finding, or is so broad that it would
// hide later breaking changes. wasChecked reports whether this run has looked for a rule's findings at all.
func (c Config) ReviewAccepts(findings []report.Finding, wasChecked func(report.Rule) bool) []report.Finding {
	var notes []report.Finding
	for i, entry := range c.Accept {
		rule := report.RuleNamed(entry.Rule)
		isAboutEntries := rule == unusedAccept || rule == broadAccept
		couldMatch := !isAboutEntries && wasChecked(rule)
		match := slices.IndexFunc(findings, entry.covers)
		name := fmt.Sprintf("accept entry %d (%s)", i+1, entry.Rule)
		note := report.Finding{Position: entry.At, Field: name}
		switch {
		case match < 0 && couldMatch:
			note.Message = name + " matches no finding"
			note.Fix = "delete it once the change that it accepts is in the ref; or correct its file, field or change"
			notes = append(notes, unusedAccept.Found(note))
		case entry.Change == "" && rule.IsBreaking() && rule.Severity == report.Error:
			note.Message = name + " names no change, so it also hides every later one of its kind there"
			note.Fix = "delete it once the change is released, or add the change that check --against prints for it"
			if match >= 0 {
				note.Fix = "add to it: change: " + strconv.Quote(findings[match].Change)
			}
			notes = append(notes, broadAccept.Found(note))
		}
	}
	return c.Apply(notes)
}
