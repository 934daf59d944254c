package lint

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "apply-changing-value",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     4,
		Summary:  "Each apply has the time of day or a random value, so each is a write, and may set off the next.",
	}, findChangingValues)
}

func findChangingValues(p *pass) {
	for _, r := range p.applies() {
		fields := appliedFields(r)
		for _, f := range fields {
			source, changes := f.From(flow.Clock, flow.Random)
			if !changes || dependsOnStored(r, f, source, fields) {
				continue
			}
			what, fix := "the time of day", "keep the stored time unless what it dates has changed"
			if source.Origin == flow.Random {
				what, fix = "a random value", "make it once, and from then on apply the stored value"
			}
			p.report(r.Position, strings.TrimPrefix(r.Kind.Name+"."+f.String(), "."),
				"each apply gives "+f.String()+" "+what+", so each is a write, and may set off the next",
				fix)
			break
		}
	}
}

// dependsOnStored reports whether the stored object affects a field's value, or whether the field is sent. Such code
// probably keeps the stored value when it can.
func dependsOnStored(r *calls.Request, f calls.Field, changing flow.Source, all []calls.Field) bool {
	part := f.Path[0]
	if part == "metadata" {
		part = strings.Join(f.Path[:min(2, len(f.Path))], ".")
	}
	isStored := func(s flow.Source) bool {
		isInPart := s.Within(part) || s.Within(calls.UnknownField) || (part == "stringData" && s.Within("data"))
		// A parameter, or the result of an Extract function, may be the stored object too.
		if s.Origin == flow.Unknown {
			return isInPart && strings.Contains(s.Name, r.Kind.Name)
		}
		// A read that several Kinds share is named after only one of them.
		isOfObject := s.Name == r.Kind.Name || (r.Lookup != nil && s.Input == r.Lookup.Input)
		return s.Origin == flow.Server && isOfObject && (s.Path == "" || isInPart)
	}
	for _, other := range all {
		if other.String() == f.String() && slices.ContainsFunc(other.Sources, isStored) {
			return true
		}
	}
	guards := slices.Concat(f.Guards(), changing.At.Guards(nil), r.At.Guards(nil))
	return slices.ContainsFunc(guards, func(g flow.Guard) bool {
		return slices.ContainsFunc(g.Sources, isStored) || calls.IsOnlyIfMissing(g, r.Kind)
	})
}
