// Package compat owns the comparison of before with after: the Go API, the CRDs and
// how their fields merge, and controller-gen's other output. A difference is harmless
// only if a rule shows it to be. It must not know where the two sides come from, and
// asks no server: package replay does that, and package fuzz holds the one to the other.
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

// Compare lists what stands between the users of old CRDs and the new ones. What
// several origins have in common is reported for the first.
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

// comparison is that of one CRD, and of one of its versions at a time.
type comparison struct {
	revision.Pair
	// crd is the old one, if there is one.
	crd      *crdschema.CRD
	version  string
	seen     map[string]bool
	findings []report.Finding
}

// changed is what to say about a field.
type changed struct {
	// change is for accept entries, which users keep. So its form is a released format.
	change string
	// what goes on from the field's name, as in "is gone".
	what, fix string
}

// fromTo is the change of a key from one value to another.
func fromTo(key, was, is string) string {
	return key + " " + cmp.Or(was, "unset") + " -> " + cmp.Or(is, "unset")
}

// inNewVersion is the fix for most breaks.
const inNewVersion = "keep this version as it was, and make the change in a new one"

func (c *comparison) report(rule report.Rule, at crdschema.Path, how changed) {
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
		Message:  subject + c.Origin.In() + " " + how.what,
		Fix:      how.fix,
	}))
}
