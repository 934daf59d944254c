package render

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The part of SARIF 2.1.0 that a report needs.
type (
	sarifLog struct {
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		Level        report.Severity    `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    [1]sarifLocation   `json:"locations"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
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
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Justification string `json:"justification"`
	}
)

// sarifPlain keeps text from being read as SARIF's links and placeholders.
var sarifPlain = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func asSARIF(reports []*report.Report) sarifLog {
	log := sarifLog{Version: "2.1.0"}
	for _, r := range reports {
		run := sarifRun{Results: []sarifResult{}}
		run.Tool.Driver.Name = "scaffold-ssa"
		run.Tool.Driver.Rules = []sarifRule{}
		for _, f := range r.Findings {
			run.add(f, report.RuleNamed(f.Rule).Summary)
		}
		// Without these, a failed or skipped check would look like a clean run.
		for _, g := range gapsOf(r) {
			f := report.Finding{
				Rule:     "check-" + string(g.status),
				Severity: report.Note,
				Message:  g.what() + ": " + g.reason,
			}
			if g.status == report.Failed {
				f.Severity = report.Error
			}
			run.add(f, "A check is "+string(g.status)+".")
		}
		log.Runs = append(log.Runs, run)
	}
	return log
}

func (run *sarifRun) add(f report.Finding, summary string) {
	rule := sarifRule{ID: f.Rule, Description: sarifText{summary}}
	if !slices.Contains(run.Tool.Driver.Rules, rule) {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, rule)
	}
	text := f.Message
	if f.Fix != "" {
		text += ". Next: " + f.Fix
	}
	result := sarifResult{RuleID: f.Rule, Level: f.Severity, Message: sarifText{sarifPlain.Replace(oneLine(text))}}
	// Code scanning drops a result that has no place.
	at := &result.Locations[0].Physical
	at.Artifact.URI = (&url.URL{Path: cmp.Or(f.File, "go.mod")}).String()
	at.Region.StartLine = max(f.Line, 1)
	if f.Accepted != "" {
		result.Suppressions = []sarifSuppression{{Kind: "external", Justification: f.Accepted}}
	}
	run.Results = append(run.Results, result)
}
