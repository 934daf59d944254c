package prove

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	cannotSendEmpty = report.Define(report.Rule{
		Name:     "cannot-send-empty",
		Topic:    report.GeneratedBuilders,
		Severity: report.Note,
		Rank:     9,
		Summary:  "No setter sends a required list or map when it is empty, or `null` for a nullable field.",
	})
	emptiedStruct = report.Define(report.Rule{
		Name:     "emptied-struct",
		Topic:    report.GeneratedBuilders,
		Severity: report.Note,
		Rank:     10,
		Summary:  "An apply that leaves out the last field of a struct or map makes `null` of it, and is refused.",
	})
)

// applyUnstructured is the advice for a value that no setter can send. docs/builders.md has the code.
const applyUnstructured = "to say that, convert the builder with ToUnstructured, " +
	"set the value with SetNestedField, and apply ApplyConfigurationFromUnstructured of it"

// maxEmptiesTried is how many empty values of one kind are applied, in search of one that the Kind's rules allow.
const maxEmptiesTried = 3

// triedEmpties sorts a Kind's empty values by whether its builder can send them.
type triedEmpties struct {
	sent, unsent []emptyValue
	// problem is set if the builder fails on an empty list or map, or sends another value in its place.
	problem error
}

// tryEmpties builds each empty value by itself, which needs no valid object and no server.
func (p *kindProof) tryEmpties() triedEmpties {
	var tried triedEmpties
	for _, e := range p.empties {
		built, err := p.buildExample(e.wrap(p.kind.Schema(), 0).(jsonobj.Object))
		v, found := e.valueIn(built.Object)
		isCollection := e.kind == emptyList || e.kind == emptyMap
		switch {
		case err == nil && found && reflect.DeepEqual(v, e.value()):
			tried.sent = append(tried.sent, e)
		case isCollection && err != nil:
			tried.problem = during("build "+e.String(), err)
		case isCollection && found && !p.normalizesValue(e.path) && !p.isLimited(e.path):
			tried.problem = fmt.Errorf("for %s, the builder sends %s", e, jsonobj.Encode(v))
		case e.kind != emptyStruct || (e.required && !found):
			tried.unsent = append(tried.unsent, e)
		}
	}
	return tried
}

// reportUnsent reports the empty values that the builder cannot send, grouped by the project's own fields.
func (p *kindProof) reportUnsent(unsent []emptyValue) {
	var findings []report.Finding
	examples := map[string][]string{}
	for _, e := range unsent {
		f := p.findingAbout(e)
		if examples[f.Field] == nil {
			findings = append(findings, f)
		}
		examples[f.Field] = append(examples[f.Field], e.String())
	}
	for _, f := range findings {
		f.Message = "the builder of " + p.kind.Name + " cannot send " + report.ListFirst(examples[f.Field], 3)
		f.Fix = applyUnstructured
		p.findings = append(p.findings, cannotSendEmpty.Found(f))
	}
}

// findingAbout starts a finding at the last field on an empty value's path that the project declares.
func (p *kindProof) findingAbout(e emptyValue) report.Finding {
	fields, _ := p.kind.Trace(e.path)
	f := report.Finding{Position: p.kind.Locate(fields), Field: p.kind.Name}
	for _, field := range fields {
		if p.kind.IsOwnField(field) {
			f.Field = field.Label()
		}
	}
	if p.AtRef != nil {
		f.New = new(!slices.ContainsFunc(p.emptiesAtRef, e.equal))
	}
	return f
}

// checkEmpty applies empty values as dry runs, until the server has stored or refused one of each
// kind. The named object must have been made by these applies, and have no other manager.
func (p *serverProof) checkEmpty(ctx context.Context, name string, applies []specimen.Applied) {
	tried := p.inspected.empties
	evidence := fmt.Sprintf("the builder sends %d of %s", len(tried.sent), report.Count(len(p.empties), "empty value"))
	if len(tried.unsent) > 0 {
		evidence += fmt.Sprintf(", and a note names %d that it cannot", len(tried.unsent))
	}
	problem := tried.problem
	for _, kind := range []emptyKind{emptyList, emptyMap, nullValue, emptyStruct} {
		for _, e := range p.emptiesToApply(kind, applies) {
			stored, err := p.applyEmpty(ctx, name, e, applyOf(e, applies))
			if e.value() != nil && isRefusedAsNull(err, e.path) {
				p.findings = append(p.findings, p.emptiedFinding(e))
				evidence += "; the server refuses " + e.String() + " once it had fields, as a note says"
				break
			}
			if apierrors.IsInvalid(err) || (kind == emptyStruct && err == nil) {
				continue // the Kind's own rules refuse it, or a default inside keeps it from being empty
			}
			if err == nil && !jsonobj.Has(stored, e.path...) {
				err = fmt.Errorf("%s was not stored", e.path)
			}
			problem = cmp.Or(problem, during("apply "+e.String(), err))
			evidence += "; the server stores " + e.String()
			break
		}
	}
	p.sheet.Record(Empty, evidence, problem)
}

func isRefusedAsNull(err error, at crdschema.Path) bool {
	return apierrors.IsInvalid(err) && strings.Contains(err.Error(), at.String()+`: Invalid value: "null"`)
}

// applyOf returns the apply that has set an empty value's field, or the zero value if none has.
func applyOf(e emptyValue, applies []specimen.Applied) specimen.Applied {
	for _, apply := range applies {
		if !slices.Contains(e.path, crdschema.Each) && hasValue(apply.Fields, e.path) {
			return apply
		}
	}
	return specimen.Applied{}
}

// emptiesToApply picks the empty values to try. Required ones come first, since a user cannot leave those out.
func (p *serverProof) emptiesToApply(kind emptyKind, applies []specimen.Applied) []emptyValue {
	var required, optional []emptyValue
	for _, e := range p.empties {
		switch {
		case e.kind != kind || applyOf(e, applies).Fields == nil:
		case e.required:
			required = append(required, e)
		default:
			optional = append(optional, e)
		}
	}
	all := append(required, optional...)
	return all[:min(len(all), maxEmptiesTried)]
}

// applyEmpty repeats an apply as a dry run, with an empty value in it. If the builder cannot send
// that value, it is put into the builder's JSON, as the findings advise users to do.
func (p *serverProof) applyEmpty(
	ctx context.Context, name string, e emptyValue, apply specimen.Applied,
) (jsonobj.Object, error) {
	isSent := slices.ContainsFunc(p.inspected.empties.sent, e.equal)
	if isSent {
		apply.Fields = jsonobj.With(apply.Fields, e.value(), e.path...)
	}
	built, err := p.build(name, apply.Fields)
	if err != nil {
		return nil, err
	}
	if !isSent {
		built.Object = jsonobj.With(built.Object, e.value(), e.path...)
	}
	stored, err := p.specimens.Apply(ctx, built.Object, dryRun(apply.How))
	if err != nil {
		return nil, err
	}
	return stored.Object, nil
}

// emptiedFinding reports a struct or map that the server has refused as null. The fix also names
// the Kind's other fields of that kind.
func (p *serverProof) emptiedFinding(shown emptyValue) report.Finding {
	var required, optional []string
	for _, e := range p.empties {
		if e.kind == shown.kind && e.required && crdschema.SharesMembers(crdschema.At(p.kind.Schema(), e.path)) {
			required = append(required, e.path.String())
		} else if e.kind == shown.kind && !e.required {
			optional = append(optional, e.path.String())
		}
	}
	var fixes []string
	if len(required) > 0 {
		fixes = append(fixes, "always set a field of "+report.ListFirst(required, 3)+", which cannot be left out")
	}
	if len(optional) > 0 {
		fixes = append(fixes, "leave out "+report.ListFirst(optional, 3)+" when there is nothing to set there")
	}
	f := p.findingAbout(shown)
	f.Message = "an apply that leaves out the last field of " + shown.path.In(p.kind.Name) +
		" makes null of it, which the server refuses"
	f.Fix = strings.Join(fixes, "; ")
	return emptiedStruct.Found(f)
}
