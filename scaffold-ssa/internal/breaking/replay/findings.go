package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/celrule"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	crdRefused = report.DefineBreaking(13, "replay-crd-refused",
		"The server refuses to install the new CRD, or to replace the old one with it.")
	lostField = report.DefineBreaking(14, "replay-lost-field",
		"On the server, a field stored under the old CRD is lost under the new one.")
	conflict = report.DefineBreaking(15, "replay-conflict",
		"On the server, two managers who agreed under the old CRD conflict under the new one.")
	invalid = report.DefineBreaking(16, "replay-invalid",
		"On the server, an object that was valid under the old CRD is refused under the new one.")
	otherDefault = report.DefineBreaking(17, "replay-other-default",
		"On the server, the same object gets other values under the new CRD.")
)

// wording holds the texts for one rule's findings.
type wording struct {
	// effect comes before the field's name in the message. fix is the advice if package compat has found no cause.
	effect, fix string
	// causes are the rules of package compat whose findings can explain this one.
	causes []string
}

var wordings = map[report.Rule]wording{
	crdRefused: {causes: []string{"scope-changed", "version-removed"}},
	lostField: {
		effect: "loses",
		fix:    "keep the field, or move its values first",
		causes: []string{
			"field-removed", "storage-lacks-field", "type-changed", "subresource-changed", "default-changed",
		},
	},
	conflict: {
		effect: "now makes its two managers conflict over",
		fix:    "keep the old merge markers, or release the change with a note that managers must use force",
		causes: []string{"topology-changed", "default-in-atomic", "default-changed"},
	},
	invalid: {
		effect: "is now refused at",
		fix:    "keep accepting the old value, or make the change in a new version",
		causes: []string{
			"validation-tightened", "field-required", "type-changed", "field-removed", "topology-changed",
			"default-changed", "storage-lacks-field", "subresource-changed", "crd-unexplained",
		},
	},
	otherDefault: {
		effect: "now gets another value for",
		fix:    "keep the old default",
		causes: []string{"default-changed", "field-removed", "storage-lacks-field", "type-changed"},
	},
}

// breakage is one result that differs under the new CRD.
type breakage struct {
	rule report.Rule
	at   crdschema.Path
	// when ends the message, as in " when it is read". It is empty for an object that is created under the new CRD.
	when string
	// old and current are the applies that reproduce it, under the old and the new CRD. A read has no current ones.
	old, current specimen.History
	// answer is the server's error, or says how the object has changed.
	answer string
}

func describe(at crdschema.Path) string { return cmp.Or(at.String(), "its top") }

func (v *versionReplay) findingOf(b breakage, specimens *specimen.Specimens) report.Finding {
	words := wordings[b.rule]
	effect := words.effect + " " + describe(b.at)
	name := "witness"
	if specimens.OneName {
		name = specimens.Name
	}
	all := slices.Concat(b.old, b.current)
	show := func(applied specimen.Applied, crd, result string) report.Apply {
		object := jsonobj.Encode(jsonobj.Excerpt(applied.Fields, b.at))
		return report.Apply{Manager: applied.How.Manager, CRD: crd, Object: object, Result: result}
	}
	last := all[len(all)-1]
	// Show the first apply to the same subresource, which is the other manager's if there are two.
	earlier := all[slices.IndexFunc(all, func(a specimen.Applied) bool { return a.How.Status == last.How.Status })]
	subject := "a " + v.old.Subject() + " that was valid under the old CRD" + v.pair.Origin.MessageSuffix()
	return b.rule.Found(report.Finding{
		Position: v.pair.Origin.Locate(v.pair.Old, v.old.Version.Name, b.at),
		Field:    b.at.In(v.old.CRD.Spec.Names.Kind),
		Change:   cmp.Or(v.brokenRule(b), b.answer),
		Message:  subject + " " + effect + b.when,
		Fix:      words.fix,
		Applies:  []report.Apply{show(earlier, "old", "stored"), show(last, "new", b.answer)},
		Witness:  witness(v.old, name, b),
	})
}

// brokenRule returns the CEL rule that the server's error is about, or "". It is written as package compat writes that
// change, so that the two findings can be linked.
func (v *versionReplay) brokenRule(b breakage) string {
	for depth := len(b.at); depth >= 0; depth-- {
		s := crdschema.At(v.current.Schema.OpenAPIV3Schema, b.at[:depth])
		if s == nil {
			continue
		}
		for _, rule := range s.XValidations {
			if strings.HasSuffix(b.answer, ": "+strings.TrimSpace(cmp.Or(rule.Message, rule.Rule))) {
				return ruleChange + celrule.Canonical(rule)
			}
		}
	}
	return ""
}

const ruleChange = "rule "

// isRepeatOf returns a test for an earlier finding that makes f redundant. A field gets only one finding, plus one for
// each broken CEL rule.
func isRepeatOf(f report.Finding) func(earlier report.Finding) bool {
	return func(earlier report.Finding) bool {
		return earlier.Field == f.Field && (earlier.Change == f.Change || !strings.HasPrefix(f.Change, ruleChange))
	}
}

func refusedCRD(pair revision.Pair, refusal string) report.Finding {
	kind := pair.New.Spec.Names.Kind
	return crdRefused.Found(report.Finding{
		Position: pair.Origin.Locate(pair.New, "", nil),
		Field:    kind,
		Change:   report.Clip(refusal, 200),
		Message:  "the new CRD of " + kind + pair.Origin.MessageSuffix() + " is refused: " + report.Clip(refusal, 600),
		Fix:      "change what the server names; for the cost of a rule, bound its lists, maps and strings",
	})
}

// linkToCause links a finding to the finding of package compat that explains it, if there is one. It takes over that
// finding's severity and acceptance, so a change that the project has accepted needs no second accept entry.
func linkToCause(f report.Finding, foreseen []report.Finding) report.Finding {
	causes := slices.DeleteFunc(slices.Clone(foreseen), func(other report.Finding) bool {
		return !slices.Contains(wordings[report.RuleNamed(f.Rule)].causes, other.Rule) || distance(f, other) < 0
	})
	if len(causes) == 0 {
		return f
	}
	// Prefer a cause with the same change. Otherwise take the one at the nearest field, and there an open one.
	cause := slices.MinFunc(causes, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(distance(f, a), distance(f, b)), cmp.Compare(a.Rank(), b.Rank()))
	})
	if i := slices.IndexFunc(causes, func(other report.Finding) bool { return other.Change == f.Change }); i >= 0 {
		cause = causes[i]
	}
	f.Fact = report.FactOf(cause)
	f.Severity = cause.Severity
	f.Accepted = cause.Accepted
	return f
}

// distance counts the steps between two findings' fields, or returns -1 if neither field contains the other.
func distance(a, b report.Finding) int {
	outer, inner := a.Field, b.Field
	if len(outer) > len(inner) {
		outer, inner = inner, outer
	}
	rest, isInside := strings.CutPrefix(inner, outer)
	if !isInside || (rest != "" && rest[0] != '.' && rest[0] != '[') {
		return -1
	}
	return strings.Count(rest, ".") + strings.Count(rest, "[")
}
