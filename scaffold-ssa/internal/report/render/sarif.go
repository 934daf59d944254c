package render

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// These types are the part of SARIF 2.1.0 that a report needs and that GitHub's code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Automation struct {
			ID          string    `json:"id"`
			Description sarifText `json:"description,omitzero"`
		} `json:"automationDetails"`
		Results []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Home    string      `json:"informationUri"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID      string    `json:"id"`
		Short   sarifText `json:"shortDescription"`
		Full    sarifText `json:"fullDescription"`
		Help    sarifText `json:"help"`
		HelpURI string    `json:"helpUri"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string           `json:"ruleId"`
		Level        report.Severity  `json:"level"`
		Message      sarifText        `json:"message"`
		Locations    [1]sarifLocation `json:"locations"`
		Fingerprints struct {
			// This is the only fingerprint that code scanning reads.
			Primary string `json:"primaryLocationLineHash"`
		} `json:"partialFingerprints"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

const (
	toolName = "scaffold-ssa"
	home     = "https://github.com/scaffold-ssa/scaffold-ssa"
	manual   = home + "/blob/main/docs/"
)

// sarifEscaper keeps text from being read as SARIF's links and placeholders.
var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func asSARIF(reports []*report.Report) sarifLog {
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	// Code scanning refuses two runs with the same category. A run's category is its id up to the last slash.
	runs := map[string]int{}
	for _, r := range reports {
		run := sarifRunOf(r)
		category := path.Join(toolName, string(r.Command), oneLine(cmp.Or(r.Directory, r.Project)))
		runs[category]++
		if runs[category] > 1 {
			category += fmt.Sprintf("/%d", runs[category])
		}
		run.Automation.ID = category + "/"
		log.Runs = append(log.Runs, run)
	}
	return log
}

// sarifWriter fills the run of one report.
type sarifWriter struct {
	sarifRun
	directory string
	// seen counts the results that have each fingerprint.
	seen map[string]int
}

func sarifRunOf(r *report.Report) sarifRun {
	w := &sarifWriter{directory: r.Directory, seen: map[string]int{}}
	w.Results = []sarifResult{}
	if r.Reused {
		w.Automation.Description.Text = reusedNotice
	}
	w.Tool.Driver = sarifDriver{Name: toolName, Home: home, Rules: []sarifRule{}}
	for _, tool := range r.Tools {
		if tool.Name == toolName {
			w.Tool.Driver.Version = tool.Version
		}
	}
	for _, e := range entriesOf(r.Findings) {
		// Code scanning ignores suppressions, and would show an accepted finding as an open alert.
		if e[0].Accepted == "" {
			w.addEntry(e)
		}
	}
	if r.Writes != nil {
		w.addWrites(r.Writes)
	}
	// A check that did not pass becomes a result unless findings explain it. Otherwise the run would look clean.
	for _, g := range notPassedGroups(r) {
		if g.decidedBy != "" {
			continue
		}
		f := report.Finding{Rule: "check-" + string(g.status), Severity: report.Note, Field: g.title()}
		f.Message = g.title() + ": " + g.reason
		if g.status == report.Failed {
			f.Severity = report.Error
		}
		w.add(f, "A check is "+string(g.status)+".", manual+"proof.md")
	}
	return w.sarifRun
}

// addEntry adds a result for each distinct position of the entry's findings.
func (w *sarifWriter) addEntry(e entry) {
	rule := report.RuleNamed(e[0].Rule)
	anchor := strings.ToLower(strings.ReplaceAll(string(rule.Topic), " ", "-"))
	var lines []report.Position
	for _, f := range e.places() {
		if !slices.Contains(lines, f.Position) {
			lines = append(lines, f.Position)
			w.add(f, rule.Summary, manual+"rules.md#"+anchor)
		}
	}
}

func (w *sarifWriter) add(f report.Finding, summary, link string) {
	rule := sarifRule{
		ID:      f.Rule,
		Short:   sarifText{summary},
		Full:    sarifText{summary},
		Help:    sarifText{summary + " See " + link},
		HelpURI: link,
	}
	if !slices.Contains(w.Tool.Driver.Rules, rule) {
		w.Tool.Driver.Rules = append(w.Tool.Driver.Rules, rule)
	}
	text := f.Message
	if f.Fix != "" {
		text += ". Next: " + f.Fix
	}
	result := sarifResult{RuleID: f.Rule, Level: f.Severity, Message: sarifText{sarifEscaper.Replace(oneLine(text))}}
	// The fingerprint leaves out the line number, so that an alert survives an edit above it.
	fingerprint := report.Digest(f.Rule, f.File, f.Field, f.Change)
	w.seen[fingerprint]++
	result.Fingerprints.Primary = fmt.Sprintf("%s:%d", fingerprint, w.seen[fingerprint])
	// Code scanning drops a result that has no location, and resolves paths from the top of the repository.
	at := &result.Locations[0].Physical
	at.Artifact.URI = (&url.URL{Path: path.Join(w.directory, cmp.Or(f.File, "go.mod"))}).String()
	at.Region.StartLine = max(f.Line, 1)
	w.Results = append(w.Results, result)
}
