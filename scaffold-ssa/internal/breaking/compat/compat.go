// Package compat finds breaking changes between two revisions: in the CRDs, including how their fields merge, in the Go
// API, and in controller-gen's other output. It must not know where the two revisions come from, and uses no server.
// Package replay confirms its findings on a server, and package fuzz tests that it misses none.
//
// A CRD is compared from the outside in: its names (crd.go), each version (version.go, storage.go), and each field
// (schema.go). At each level, the keywords that a rule has covered are cleared, and any difference that remains is
// reported (unexplained.go). So a change counts as harmless only if a rule shows that it is.
package compat

import (
	"cmp"
	"context"
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// CRDs is the check that no change to a CRD breaks its users.
func CRDs(set revision.Set) check.Check {
	return func(_ context.Context, _, after *snapshot.Snapshot) (report.Part, error) {
		findings := append(Compare(set.Changed), set.Gaps.Findings...)
		gaps := report.PartOf(set.Gaps.Checks...)
		if set.Generated == 0 && set.Shipped == 0 && len(findings) == 0 {
			return gaps, nil // without an old CRD there is nobody to break
		}
		p := after.Project
		claim := report.Claim{ID: "crd-compatible", Subject: p.Name()}
		return report.Join(gaps, check.Judge(claim, evidence(set), findings, p.Config)), nil
	}
}

func evidence(set revision.Set) string {
	compared := report.Count(set.Generated, "CRD") + " from the Go source"
	if set.Shipped > 0 {
		compared += ", and the committed ones in " + report.Count(set.Shipped, "place")
	}
	changed := report.CountIf(set.Changed, func(pair revision.Pair) bool { return pair.Old != nil })
	if changed == 0 {
		return "compared " + compared + ": none has changed"
	}
	const harmless = "compared %s: %d changed, in no way that breaks a client or alters who owns what"
	return fmt.Sprintf(harmless, compared, changed)
}

// Compare returns the findings for changed CRDs. A change that several origins share is reported for the first.
func Compare(pairs []revision.Pair) []report.Finding {
	var findings []report.Finding
	seen := map[string]bool{}
	for _, pair := range pairs {
		c := &comparison{Pair: pair, crd: cmp.Or(pair.Old, pair.New), seen: seen}
		c.compareNamesInGroup()
		switch {
		case pair.New == nil:
			c.reportRemoval()
		case pair.Old != nil:
			c.compareCRD()
		}
		findings = append(findings, c.findings...)
	}
	return findings
}

// defineOther is like [report.DefineBreaking], for a change that is worth knowing of but is not breaking.
func defineOther(severity report.Severity, rank int, name, summary string) report.Rule {
	rule := report.Rule{Name: name, Topic: report.OtherChanges, Severity: severity, Rank: rank, Summary: summary}
	return report.Define(rule)
}

// comparison collects the findings for one CRD. version is the one being compared, or empty for the CRD as a whole.
type comparison struct {
	revision.Pair
	// crd is the old CRD, or the new one if it was added.
	crd      *crdschema.CRD
	version  string
	seen     map[string]bool
	findings []report.Finding
}

// wording holds the texts of one finding.
type wording struct {
	// change is what users put into the accept entries of their config, so its wording must never change.
	change string
	// what follows the field's name in the message, as in "is gone". fix is the advice.
	what, fix string
}

// fromTo describes the change of a keyword, as in "maxLength unset -> 10".
func fromTo(key, was, is string) string {
	return key + " " + cmp.Or(was, "unset") + " -> " + cmp.Or(is, "unset")
}

// inNewVersion is the fix for most breaks.
const inNewVersion = "keep this version as it was, and make the change in a new one"

func (c *comparison) report(rule report.Rule, at crdschema.Path, how wording) {
	field := at.In(c.crd.Spec.Names.Kind)
	key := report.Digest(rule.Name, c.crd.Name, c.version, field, how.change)
	if c.seen[key] {
		return
	}
	c.seen[key] = true
	subject := field
	if c.version != "" {
		subject += " in " + c.version
	}
	c.findings = append(c.findings, rule.Found(report.Finding{
		Position: c.Origin.Locate(c.crd, c.version, at),
		Field:    field,
		Change:   how.change,
		Message:  subject + c.Origin.MessageSuffix() + " " + how.what,
		Fix:      how.fix,
	}))
}
