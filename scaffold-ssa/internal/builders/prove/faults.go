package prove

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	sendsUnset = report.Define(report.Rule{
		Name:     "sends-unset",
		Topic:    report.GeneratedBuilders,
		Severity: report.Warning,
		Rank:     4,
		Summary:  "The generator leaves this field in a form that sends values nobody set.",
	})
	noSetter = report.Define(report.Rule{
		Name:     "no-setter",
		Topic:    report.GeneratedBuilders,
		Severity: report.Warning,
		Rank:     5,
		Summary:  "The generator gives this field no setter that works for all of its values.",
	})
	extractDiffers = report.Define(report.Rule{
		Name:     "extract-differs",
		Topic:    report.GeneratedBuilders,
		Severity: report.Warning,
		Rank:     6,
		Summary:  "An Extract function drops or invents this field, so applying its result changes the object.",
	})
)

// recordFaults sets a check's result: passed without faults, limited if known limits of the generator
// explain them all, and failed otherwise. It adds a finding of the given rule for each limit.
func (p *kindProof) recordFaults(id string, rule report.Rule, evidence string, faults []observedFault) {
	var limits []generate.Limit
	var unexplained []observedFault
	examples := map[generate.Limit][]observedFault{}
	for _, o := range faults {
		limit, isExplained := p.Explain(p.kind, o.fault, o.Path)
		switch {
		case isExplained:
			if examples[limit] == nil {
				limits = append(limits, limit)
			}
			examples[limit] = append(examples[limit], o)
		case o.fault != generate.FaultEmptyListLost: // all builders drop empty lists
			unexplained = append(unexplained, o)
		}
	}

	var fields []string
	for _, limit := range limits {
		fields = append(fields, limit.Field)
		p.findings = append(p.findings, rule.Found(report.Finding{
			Position: limit.Position,
			Field:    limit.Field,
			Message:  fmt.Sprintf("%s, so the builder of %s %s", limit.Why, p.kind.Name, describe(examples[limit], 3)),
			Fix:      limit.Fix,
			New:      p.isNew(limit, examples[limit][0]),
		}))
	}
	slices.Sort(fields)
	switch {
	case len(unexplained) > 0:
		p.sheet.Set(id, report.Failed, "the builder "+describe(unexplained, 2))
	case len(fields) > 0:
		p.sheet.Set(id, report.Limited, "holds but for "+report.ListFirst(slices.Compact(fields), 5))
		p.sheet.MarkDecidedByFindings(id)
	default:
		p.sheet.Set(id, report.Passed, evidence)
	}
}

// isNew reports whether the builder at the git ref did not have this limit. It returns nil without a ref.
func (p *kindProof) isNew(limit generate.Limit, example observedFault) *bool {
	if p.AtRef == nil {
		return nil
	}
	old, existed := p.AtRef.Explain(p.kind, example.fault, example.Path)
	return new(!existed || old.Field != limit.Field || old.Why != limit.Why)
}

// faultPhrases complete a sentence that starts with "the builder".
var faultPhrases = map[generate.Fault]string{
	generate.FaultSendsUnset:    "sends %s unasked",
	generate.FaultNoSetter:      "has no setter for %s",
	generate.FaultValueLost:     "cannot send %s",
	generate.FaultEmptyListLost: "drops %s",

	generate.FaultZeroNotExtracted: "is extracted without %s",
	generate.FaultNotExtracted:     "is extracted without %s",
	generate.FaultZeroExtracted:    "is extracted with %s, which nobody set",
}

// describe puts faults into words, with at most the given number of examples of each.
func describe(faults []observedFault, most int) string {
	examples := map[generate.Fault][]string{}
	for _, o := range faults {
		example := o.String()
		if o.fault != generate.FaultSendsUnset && o.IsNull() {
			example = o.Path.String() // an obstacle has no value to show
		}
		if !slices.Contains(examples[o.fault], example) {
			examples[o.fault] = append(examples[o.fault], example)
		}
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(examples)) {
		parts = append(parts, fmt.Sprintf(faultPhrases[kind], report.ListFirst(examples[kind], most)))
	}
	return strings.Join(parts, ", and ")
}
