package render

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// entry holds the findings that share a [report.Finding.Fact], and is shown as one item. The first finding
// gives the message. The others are the same finding in another place, or confirm it on a server.
type entry []report.Finding

// entriesOf groups findings into entries, and keeps their order.
func entriesOf(findings []report.Finding) []entry {
	type key struct{ fact, severity, accepted string }
	return groupBy(entry(findings), func(f report.Finding) key {
		return key{report.FactOf(f), severityLabel(f), f.Accepted}
	})
}

// groupBy groups the items that have the same key, in the order in which the keys first occur.
func groupBy[S ~[]T, T any, K comparable](items S, keyOf func(T) K) []S {
	var groups []S
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := index[key]; !known {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}

func shownEntries(r *report.Report) []entry {
	return entriesOf(slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return isHidden(r, f) }))
}

// isHidden reports whether to leave a finding out: the git ref has it too, and it does not fail the run.
func isHidden(r *report.Report, f report.Finding) bool {
	failsRun := f.IsOpen(report.Error) || (r.Strict && f.IsOpen(report.Warning))
	return f.IsOld() && !failsRun
}

// hiddenLine says how many findings are hidden. It is empty if none are.
func hiddenLine(r *report.Report) string {
	hidden := report.CountIf(r.Findings, func(f report.Finding) bool { return isHidden(r, f) })
	if hidden == 0 {
		return ""
	}
	return fmt.Sprintf("Not shown: %s that %s has too; --format json lists them.",
		report.Count(hidden, "finding"), r.Against)
}

func fixedLine(e entry) string {
	line := "no longer so: " + e[0].Message + " [" + e[0].Rule + "]"
	if others := len(e.otherPlaces()); others > 0 {
		line += ", and in " + report.Count(others, "other place")
	}
	return line
}

// byRule splits entries into runs that have the same rule and severity.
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

func countEntries(entries []entry, matches func(report.Finding) bool) int {
	return report.CountIf(entries, func(e entry) bool { return matches(e[0]) })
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

// severityLabel returns "error" or "accepted error", for example.
func severityLabel(f report.Finding) string {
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

// showsAdvice reports whether to print the advice of group[i]. Consecutive entries with
// the same advice print it once, after the last of them, unless they have accept entries.
func showsAdvice(group []entry, i int) bool {
	return i == len(group)-1 || group[i+1].advice() != group[i].advice() || group[i].acceptEntries() != ""
}

// places returns the findings of the entry's own rule, without those that confirm it on a server.
func (e entry) places() []report.Finding {
	return slices.DeleteFunc(slices.Clone(e), func(f report.Finding) bool { return f.Rule != e[0].Rule })
}

// otherPlaces names the distinct places after the first.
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

// serverFinding returns the finding that holds the entry's evidence from a server, if there is one.
func (e entry) serverFinding() (f report.Finding, found bool) {
	i := slices.IndexFunc(e, func(f report.Finding) bool { return f.Rule != e[0].Rule || len(f.Applies) > 0 })
	if i < 0 {
		return f, false
	}
	return e[i], true
}

// evidence describes in sentences what happened on the server. It leaves out the applies if a witness shows them.
func (e entry) evidence() []string {
	if e[0].Observed != nil {
		return observationLines(e[0].Observed)
	}
	f, found := e.serverFinding()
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
	f, _ := e.serverFinding()
	return f.Witness
}

const acceptIntro = "to accept it, put this under accept: in .scaffold-ssa.yaml, with your reason"

const maxAcceptEntries = 6

// acceptEntries returns the YAML for the config file that accepts an open error. It is empty for other entries.
func (e entry) acceptEntries() string {
	type accept struct {
		Rule   string `yaml:"rule"`
		File   string `yaml:"file,omitempty"`
		Field  string `yaml:"field,omitempty"`
		Change string `yaml:"change,omitempty"`
		Reason string `yaml:"reason"`
	}
	if !e[0].IsOpen(report.Error) || report.RuleNamed(e[0].Rule).MustFix {
		return ""
	}
	var list []accept
	places := e.places()
	if o := e[0].Observed; o != nil {
		for _, s := range o.Seen {
			if s.Severity == report.Error {
				places = append(places, report.Finding{
					Rule: s.Rule, Position: report.Position{File: s.File}, Field: s.Field, Change: s.Change,
				})
			}
		}
	}
	for _, f := range places {
		a := accept{Rule: f.Rule, Field: f.Field, Change: f.Change, Reason: "TODO"}
		if f.Change == "" {
			a.File = f.File
		}
		if !slices.Contains(list, a) {
			list = append(list, a)
		}
	}
	// A manager that does nothing differs in every child of every sample, and those entries would bury the report.
	var more string
	if e[0].Observed != nil && len(list) > maxAcceptEntries {
		more = fmt.Sprintf("# and %d more: --format json has them in observed.seen\n", len(list)-maxAcceptEntries)
		list = list[:maxAcceptEntries]
	}
	text, _ := yaml.Marshal(list) // strings always encode
	return string(text) + more
}
