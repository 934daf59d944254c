package render

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// entry is the findings of one fact. The first speaks for it; the others have it in
// another place, or show it on a server.
type entry []report.Finding

// entriesOf keeps the findings' order.
func entriesOf(findings []report.Finding) []entry {
	type key struct{ fact, standing, accepted string }
	var entries []entry
	index := map[key]int{}
	for _, f := range findings {
		k := key{report.FactOf(f), standing(f), f.Accepted}
		if _, known := index[k]; !known {
			index[k] = len(entries)
			entries = append(entries, nil)
		}
		entries[index[k]] = append(entries[index[k]], f)
	}
	return entries
}

// shownEntries leaves out what the ref has too, unless that is why the run fails.
func shownEntries(r *report.Report) []entry {
	return entriesOf(slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return isHidden(r, f) }))
}

func isHidden(r *report.Report, f report.Finding) bool {
	failsRun := f.IsOpen(report.Error) || (r.Strict && f.IsOpen(report.Warning))
	return f.IsOld() && !failsRun
}

// hiddenLine counts the findings that are left out, or is empty.
func hiddenLine(r *report.Report) string {
	hidden := report.CountIf(r.Findings, func(f report.Finding) bool { return isHidden(r, f) })
	if hidden == 0 {
		return ""
	}
	return fmt.Sprintf("Not shown: %s that %s has too; --format json lists them.",
		report.Count(hidden, "finding"), r.Against)
}

func mendedLine(e entry) string {
	line := "no longer so: " + e[0].Message + " [" + e[0].Rule + "]"
	if others := len(e.otherPlaces()); others > 0 {
		line += ", and in " + report.Count(others, "other place")
	}
	return line
}

// byRule splits entries into runs of one rule and standing.
func byRule(entries []entry) [][]entry {
	var groups [][]entry
	for i, e := range entries {
		if i == 0 || e[0].Rule != entries[i-1][0].Rule || e[0].Rank() != entries[i-1][0].Rank() {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], e)
	}
	return groups
}

func countEntries(entries []entry, counts func(report.Finding) bool) int {
	return report.CountIf(entries, func(e entry) bool { return counts(e[0]) })
}

func findingsTitle(entries []entry) string {
	var counts []string
	accepted := len(entries)
	for _, severity := range []report.Severity{report.Error, report.Warning, report.Note} {
		open := countEntries(entries, func(f report.Finding) bool { return f.IsOpen(severity) })
		counts = append(counts, report.Count(open, string(severity)))
		accepted -= open
	}
	if accepted > 0 {
		counts = append(counts, fmt.Sprintf("%d accepted", accepted))
	}
	return "Findings: " + strings.Join(counts, ", ")
}

// standing is a finding's severity, and whether it is accepted.
func standing(f report.Finding) string {
	if f.Accepted != "" {
		return "accepted " + string(f.Severity)
	}
	return string(f.Severity)
}

func (e entry) advice() string {
	if e[0].Accepted != "" {
		return "accepted: " + e[0].Accepted
	}
	return e[0].Fix
}

// isLastWithAdvice reports whether group[i] ends a run with the same advice, which is given once.
func isLastWithAdvice(group []entry, i int) bool {
	return i == len(group)-1 || group[i+1].advice() != group[i].advice() || group[i].acceptEntries() != ""
}

// places has the findings that are of the first one's rule.
func (e entry) places() []report.Finding {
	return slices.DeleteFunc(slices.Clone(e), func(f report.Finding) bool { return f.Rule != e[0].Rule })
}

// otherPlaces names those after the first.
func (e entry) otherPlaces() []string {
	var names []string
	for _, f := range e.places() {
		name := f.Position.String()
		if f.Field != "" {
			name += " (" + f.Field + ")"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names[1:]
}

// shown is the finding that has the entry's evidence from a server, if one has.
func (e entry) shown() (f report.Finding, found bool) {
	i := slices.IndexFunc(e, func(f report.Finding) bool { return f.Rule != e[0].Rule || len(f.Applies) > 0 })
	if i < 0 {
		return f, false
	}
	return e[i], true
}

// evidence is what the server has done, in sentences. A witness says it better, where there is one.
func (e entry) evidence() []string {
	if e[0].Observed != nil {
		return observationLines(e[0].Observed)
	}
	f, found := e.shown()
	var lines []string
	if found && f.Rule != e[0].Rule {
		lines = append(lines, "the server confirms it: "+f.Message+" ["+f.Rule+"]")
	}
	if f.Witness != "" {
		return lines
	}
	for _, a := range f.Applies {
		object := report.Clip(strings.Join(strings.Fields(string(a.Object)), " "), 400)
		const line = "manager %s applies %s under the %s CRD: %s"
		lines = append(lines, fmt.Sprintf(line, a.Manager, object, a.CRD, a.Result))
	}
	return lines
}

func (e entry) witness() string {
	f, _ := e.shown()
	return f.Witness
}

const acceptIntro = "to accept it, put this under accept: in .scaffold-ssa.yaml, with your reason"

// acceptEntries is the YAML that accepts an open error, or is empty.
func (e entry) acceptEntries() string {
	type accept struct {
		Rule   string `yaml:"rule"`
		File   string `yaml:"file,omitempty"`
		Field  string `yaml:"field,omitempty"`
		Change string `yaml:"change,omitempty"`
		Reason string `yaml:"reason"`
	}
	if !e[0].IsOpen(report.Error) || report.RuleNamed(e[0].Rule).NeedsMending {
		return ""
	}
	var list []accept
	for _, f := range e.places() {
		a := accept{Rule: f.Rule, Field: f.Field, Change: f.Change, Reason: "TODO"}
		if f.Change == "" {
			a.File = f.File
		}
		if !slices.Contains(list, a) {
			list = append(list, a)
		}
	}
	text, _ := yaml.Marshal(list) // strings always encode
	return string(text)
}
