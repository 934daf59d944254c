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
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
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

// applyUnstructured is the way around a setter. docs/builders.md has the code.
const applyUnstructured = "to say that, convert the builder with ToUnstructured, " +
	"set the value with SetNestedField, and apply ApplyConfigurationFromUnstructured of it"

// maxBlanksTried is how many blanks of one sort go to the server, until its rules let one show something.
const maxBlanksTried = 3

// triedBlanks is what the builder has made of each blank.
type triedBlanks struct {
	sent, unsent []blank
	// problem is about one for which it sends something else.
	problem error
}

// tryBlanks asks the builder for each blank by itself, which needs no valid object.
func (p *kindProof) tryBlanks() triedBlanks {
	var tried triedBlanks
	for _, b := range p.blanks {
		built, err := p.buildExample(b.alone(p.kind.Schema(), 0).(jsonobj.Object))
		v, found := b.in(built.Object)
		isCollection := b.sort == emptyList || b.sort == emptyMap
		switch {
		case err == nil && found && reflect.DeepEqual(v, b.value()):
			tried.sent = append(tried.sent, b)
		case isCollection && err != nil:
			tried.problem = during("build "+b.String(), err)
		case isCollection && found && !p.rewritesItself(b.path) && !p.isLimited(b.path):
			tried.problem = fmt.Errorf("for %s, the builder sends %s", b, jsonobj.Encode(v))
		case b.sort != emptyStruct || (b.required && !found):
			tried.unsent = append(tried.unsent, b)
		}
	}
	return tried
}

// unsentFindings has one for each field of the project's own that leads to such blanks.
func (p *kindProof) unsentFindings(unsent []blank) []report.Finding {
	var findings []report.Finding
	examples := map[string][]string{}
	for _, b := range unsent {
		f := p.findingAbout(b)
		if examples[f.Field] == nil {
			findings = append(findings, f)
		}
		examples[f.Field] = append(examples[f.Field], b.String())
	}
	for i, f := range findings {
		f.Message = "the builder of " + p.kind.Name + " cannot send " + report.Some(examples[f.Field], 3)
		f.Fix = applyUnstructured
		findings[i] = cannotSendEmpty.Found(f)
	}
	return findings
}

// findingAbout points at the last field on a blank's path that the project declares.
func (p *kindProof) findingAbout(b blank) report.Finding {
	fields, _ := p.kind.Trace(b.path)
	f := report.Finding{Position: p.kind.Locate(fields), Field: p.kind.Name}
	for _, field := range fields {
		if p.kind.IsOwnField(field) {
			f.Field = field.Label()
		}
	}
	if p.AtRef != nil {
		f.New = new(!slices.ContainsFunc(p.AtRef.Kinds, func(old *project.Kind) bool {
			return old.Subject() == p.kind.Subject() && slices.ContainsFunc(blanksOf(old), b.equal)
		}))
	}
	return f
}

// checkEmpty tries blanks in dry runs on an object that these applies have made, and that has no other manager.
func (p *serverProof) checkEmpty(ctx context.Context, name string, applies []specimen.Applied) []report.Finding {
	tried := p.inspected.blanks
	evidence := fmt.Sprintf("the builder sends %d of %s", len(tried.sent), report.Count(len(p.blanks), "empty value"))
	if len(tried.unsent) > 0 {
		evidence += fmt.Sprintf(", and a note names %d that it cannot", len(tried.unsent))
	}
	problem := tried.problem
	var findings []report.Finding
	for _, sort := range []blankSort{emptyList, emptyMap, nullValue, emptyStruct} {
		for _, b := range p.blanksToApply(sort, applies) {
			stored, err := p.applyBlank(ctx, name, b, applyOf(b, applies))
			if b.value() != nil && isRefusedAsNull(err, b.path) {
				findings = append(findings, p.emptiedFinding(b))
				evidence += "; the server refuses " + b.String() + " once it had fields, as a note says"
				break
			}
			if apierrors.IsInvalid(err) || (sort == emptyStruct && err == nil) {
				continue // the Kind's own rules, or a default inside
			}
			if err == nil && !jsonobj.Has(stored, b.path...) {
				err = fmt.Errorf("%s was not stored", b.path)
			}
			problem = cmp.Or(problem, during("apply "+b.String(), err))
			evidence += "; the server stores " + b.String()
			break
		}
	}
	p.sheet.Record(Empty, evidence, problem)
	return findings
}

func isRefusedAsNull(err error, at crdschema.Path) bool {
	return apierrors.IsInvalid(err) && strings.Contains(err.Error(), at.String()+`: Invalid value: "null"`)
}

// applyOf finds the apply that has set a blank's field. Without one, it has no fields.
func applyOf(b blank, applies []specimen.Applied) specimen.Applied {
	for _, apply := range applies {
		if !slices.Contains(b.path, crdschema.Each) && holds(apply.Fields, b.path) {
			return apply
		}
	}
	return specimen.Applied{}
}

// blanksToApply has the required ones first, as those cannot be left out instead.
func (p *serverProof) blanksToApply(sort blankSort, applies []specimen.Applied) []blank {
	var required, optional []blank
	for _, b := range p.blanks {
		switch {
		case b.sort != sort || applyOf(b, applies).Fields == nil:
		case b.required:
			required = append(required, b)
		default:
			optional = append(optional, b)
		}
	}
	all := append(required, optional...)
	return all[:min(len(all), maxBlanksTried)]
}

// applyBlank sends the builder's JSON, and puts the blank there as the findings advise if the builder cannot.
func (p *serverProof) applyBlank(
	ctx context.Context, name string, b blank, apply specimen.Applied,
) (jsonobj.Object, error) {
	isSent := slices.ContainsFunc(p.inspected.blanks.sent, b.equal)
	if isSent {
		apply.Fields = jsonobj.With(apply.Fields, b.value(), b.path...)
	}
	built, err := p.build(name, apply.Fields)
	if err != nil {
		return nil, err
	}
	if !isSent {
		built.Object = jsonobj.With(built.Object, b.value(), b.path...)
	}
	stored, err := p.specimens.Apply(ctx, built.Object, dryRun(apply.How))
	if err != nil {
		return nil, err
	}
	return stored.Object, nil
}

// emptiedFinding is about the struct or map that the server has shown it for, and names the Kind's others.
func (p *serverProof) emptiedFinding(shown blank) report.Finding {
	var required, optional []string
	for _, b := range p.blanks {
		if b.sort == shown.sort && b.required && crdschema.SharesMembers(crdschema.At(p.kind.Schema(), b.path)) {
			required = append(required, b.path.String())
		} else if b.sort == shown.sort && !b.required {
			optional = append(optional, b.path.String())
		}
	}
	var fixes []string
	if len(required) > 0 {
		fixes = append(fixes, "always set a field of "+report.Some(required, 3)+", which cannot be left out")
	}
	if len(optional) > 0 {
		fixes = append(fixes, "leave out "+report.Some(optional, 3)+" when there is nothing to set there")
	}
	f := p.findingAbout(shown)
	f.Message = "an apply that leaves out the last field of " + shown.path.In(p.kind.Name) +
		" makes null of it, which the server refuses"
	f.Fix = strings.Join(fixes, "; ")
	return emptiedStruct.Found(f)
}
