// Package compat owns the comparison of before with after: the Go API, the CRDs
// and how their fields merge, and controller-gen's other output. A difference that
// no rule explains is reported, never dropped. It must not know where the two
// sides come from, and asks no server: package replay does that.
package compat

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
)

// CRDs is the check that no change to a CRD breaks its users.
func CRDs(_ context.Context, before, after *snapshot.Snapshot) (report.Part, error) {
	if after.Manifests.CRDs == nil {
		return report.Part{}, nil // SameManifests fails, and says why
	}
	p := after.Project
	old := before.Manifests.CRDs
	claim := report.Claim{ID: "crd-compatible", Subject: p.Name()}
	evidence := "no change to " + report.Count(len(old), "CRD") + " breaks a client or alters who owns what"
	return check.Judge(claim, evidence, compareCRDs(old, after.Manifests.CRDs, p.Locate), p.Config), nil
}

// locator finds the line in today's source that is nearest to a field of an old CRD.
type locator func(crd *crdschema.CRD, version string, at crdschema.Path) report.Position

// comparison is that of one CRD, and of one of its versions at a time.
type comparison struct {
	old      *crdschema.CRD
	version  string
	locate   locator
	findings []report.Finding
}

// changed is what to say about a field. what goes on from the field's name, as in "is gone".
type changed struct{ what, fix string }

// inNewVersion is the fix for most breaks.
const inNewVersion = "keep this version as it was, and make the change in a new one"

func (c *comparison) report(rule report.Rule, at crdschema.Path, how changed) {
	field := at.In(c.old.Spec.Names.Kind)
	subject := field
	if c.version != "" {
		subject += " in " + c.version
	}
	c.findings = append(c.findings, rule.Found(report.Finding{
		Position: c.locate(c.old, c.version, at),
		Field:    field,
		Message:  subject + " " + how.what,
		Fix:      how.fix,
	}))
}
