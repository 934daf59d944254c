package replay

import (
	"cmp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
)

var (
	crdRefused = report.DefineBreaking(12, "replay-crd-refused",
		"The server refuses to replace the old CRD with the new one.")
	lostField = report.DefineBreaking(13, "replay-lost-field",
		"On the server, a field stored under the old CRD is lost under the new one.")
	conflict = report.DefineBreaking(14, "replay-conflict",
		"On the server, two managers who agreed under the old CRD conflict under the new one.")
	invalid = report.DefineBreaking(15, "replay-invalid",
		"On the server, an object that was valid under the old CRD is refused under the new one.")
)

// witness is two applies that show a break at one field.
type witness struct {
	at crdschema.Path
	// stored was accepted under the old CRD, and repeated got this result under the new one.
	stored, repeated specimen.Applied
	result           string
	// effect says what has become of the object, as in "cannot be read".
	effect, fix string
}

// report adds a finding, unless the field has one.
func (r *replay) report(rule report.Rule, w witness) {
	field := w.at.In(r.kind.Name)
	if slices.ContainsFunc(r.findings, func(f report.Finding) bool { return f.Field == field }) {
		return
	}
	show := func(applied specimen.Applied, crd, result string) report.Apply {
		object := jsonobj.Encode(jsonobj.Excerpt(applied.Fields, w.at))
		return report.Apply{Manager: applied.How.Manager, CRD: crd, Object: object, Result: result}
	}
	r.findings = append(r.findings, rule.Found(report.Finding{
		Position: r.locate(w.at),
		Field:    field,
		Message:  "a " + r.kind.Subject() + " stored under the old CRD " + w.effect,
		Fix:      w.fix,
		Applies:  []report.Apply{show(w.stored, "old", "stored"), show(w.repeated, "new", w.result)},
	}))
}

func (r *replay) locate(at crdschema.Path) report.Position {
	return r.today.Locate(r.kind.CRD, r.kind.Package.Version, at)
}

func describe(at crdschema.Path) string { return cmp.Or(at.String(), "its top") }

// pathOf reads a field as the server names it in its answer to an apply.
func (r *replay) pathOf(applied specimen.Applied, field string) crdschema.Path {
	if applied.How.Status {
		return r.specimens.Status.PathOf(field)
	}
	return r.specimens.Fullest.PathOf(field)
}

func (r *replay) reportRefusedCRD(refusal error) {
	r.findings = append(r.findings, crdRefused.Found(report.Finding{
		Position: r.locate(nil),
		Field:    r.kind.Name,
		Message:  "the server refuses the new CRD of " + r.kind.Name + ": " + report.Clip(refusal.Error(), 400),
		Fix:      "keep what the server names, or plan a migration of the stored objects",
	}))
}

func (r *replay) reportUnreadable(refusal error) {
	first := r.specimens.Stored[0]
	r.report(invalid, witness{
		stored:   first,
		repeated: first,
		result:   report.Clip(refusal.Error(), 300),
		effect:   "cannot be read",
		fix:      "keep the old schema in this version",
	})
}

func (r *replay) reportLost(applied specimen.Applied, at crdschema.Path, when string) {
	r.report(lostField, witness{
		at:       at,
		stored:   applied,
		repeated: applied,
		result:   at.String() + " is gone " + when,
		effect:   "loses " + describe(at) + " " + when,
		fix:      "keep the field, or move its values first",
	})
}

func (r *replay) reportConflicts(applied specimen.Applied, conflicts []cluster.Objection) {
	rival := r.specimens.Stored[0]
	for _, other := range r.specimens.Stored {
		if other.How.Status == applied.How.Status && other.How.Manager != applied.How.Manager {
			rival = other
			break
		}
	}
	for _, objection := range conflicts {
		at := r.pathOf(applied, objection.Field)
		r.report(conflict, witness{
			at:       at,
			stored:   rival,
			repeated: applied,
			result:   objection.Message,
			effect:   "now makes its two managers conflict over " + describe(at),
			fix:      "keep the old merge markers, or release the change with a note that managers must use force",
		})
	}
}

func (r *replay) reportInvalid(applied specimen.Applied, refusal error) {
	objections := cluster.Objections(refusal)
	if len(objections) == 0 {
		objections = []cluster.Objection{{Message: refusal.Error()}}
	}
	for _, objection := range objections {
		if objection.IsAboutSkippedRules() {
			continue
		}
		at := r.pathOf(applied, objection.Field)
		r.report(invalid, witness{
			at:       at,
			stored:   applied,
			repeated: applied,
			result:   report.Clip(objection.Message, 300),
			effect:   "is now refused at " + describe(at),
			fix:      "keep accepting the old value, or make the change in a new version",
		})
	}
}
