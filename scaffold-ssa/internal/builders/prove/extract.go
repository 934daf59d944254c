package prove

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// checkExtract decides the extract check, if there is one. status is what has been applied of that, or nil.
func (p *serverProof) checkExtract(ctx context.Context, full fullObject, status jsonobj.Object) []report.Finding {
	function := ExtractName(p.kind, false)
	whyNone := p.NoExtract[p.kind]
	switch {
	case whyNone != "":
		p.sheet.Set(Extract, report.Skipped, whyNone)
	case p.WrongSchemas[p.kind] != "":
		p.sheet.Set(Extract, report.Failed, p.WrongSchemas[p.kind])
	case p.Probes.Has(p.kind, function):
		const evidence = "each of two managers got back its own fields alone, and applying them changed nothing"
		excused, err := p.extractAll(ctx, full, status)
		if err == nil {
			return p.judge(Extract, extractDiffers, evidence, excused)
		}
		p.sheet.Record(Extract, evidence, err)
	case p.WantExtract && p.kind.Package.Adopted:
		const reason = "the project's own generator wrote no Extract function; give it --openapi-schema"
		p.sheet.Set(Extract, report.Skipped, reason)
	case p.WantExtract:
		p.sheet.Set(Extract, report.Failed, "there is no "+function)
	}
	return nil
}

// extractAll returns the faults that a known limit explains.
func (p *serverProof) extractAll(ctx context.Context, full fullObject, status jsonobj.Object) ([]observed, error) {
	seconds, _ := p.secondsFields(ctx, full.name)
	applies := []specimen.Applied{{Fields: full.fields, How: asFirst}, {Fields: seconds, How: asSecond}}
	if status != nil && p.Probes.Has(p.kind, ExtractName(p.kind, true)) {
		applies = append(applies, specimen.Applied{Fields: status, How: asFirstStatus})
	}
	var excused []observed
	for _, apply := range applies {
		faults, err := p.extract(ctx, full.name, apply)
		if err != nil {
			return nil, err
		}
		excused = append(excused, faults...)
	}
	return excused, nil
}

// extract holds an Extract function to the fields that one manager sent.
func (p *serverProof) extract(
	ctx context.Context, name string, apply specimen.Applied,
) (excused []observed, problem error) {
	applied, err := p.send(ctx, name, apply.Fields, apply.How)
	if err != nil {
		return nil, err
	}
	function := ExtractName(p.kind, apply.How.Status)
	extracted, err := p.Probes.Extract(p.kind, function, apply.How.Manager, applied.stored.Object)
	if err != nil {
		return nil, err
	}
	call := function + " for the " + apply.How.Manager + " manager"
	unexplained := func(seen generate.Fault, differences []jsonobj.Difference) []jsonobj.Difference {
		return slices.DeleteFunc(differences, func(d jsonobj.Difference) bool {
			seen := seen
			if seen == generate.NotExtracted && d.IsZero() {
				seen = generate.ZeroNotExtracted
			}
			_, isExplained := p.Explain(p.kind, seen, d.Path)
			isExplained = isExplained && d.Absent && (seen != generate.ExtractedZero || d.IsZero())
			if isExplained {
				excused = append(excused, observed{seen, d})
			}
			return isExplained
		})
	}

	// A default inside an atomic value belongs to the owner of that value.
	foreign := slices.DeleteFunc(p.missingValues(extracted, applied.sent), func(d jsonobj.Difference) bool {
		return d.Absent && d.HasDefault()
	})
	if foreign = unexplained(generate.ExtractedZero, foreign); len(foreign) > 0 {
		return nil, fmt.Errorf("%s returns %s, which that manager did not send", call, jsonobj.Describe(foreign))
	}
	if lost := unexplained(generate.NotExtracted, p.missingValues(applied.sent, extracted)); len(lost) > 0 {
		return nil, fmt.Errorf("%s lacks %s", call, jsonobj.Describe(lost))
	}

	after, err := p.specimens.Apply(ctx, extracted, apply.How)
	if cluster.IsRefusal(err) && len(excused) > 0 {
		return excused, nil // such as for a required field that is missing, which the findings name
	}
	if err != nil {
		return nil, during("apply the result of "+call, err)
	}
	was, is := jsonobj.Content(applied.stored.Object), jsonobj.Content(after.Object)
	changed := slices.Concat(
		unexplained(generate.NotExtracted, p.missingValues(was, is)),
		unexplained(generate.ExtractedZero, p.missingValues(is, was)),
	)
	if len(changed) > 0 {
		return nil, fmt.Errorf("applying the result of %s changed %s", call, jsonobj.Describe(changed))
	}
	return excused, nil
}

// missingValues passes over nulls and empty structs and lists, which a typed object does not keep.
func (p *serverProof) missingValues(want, got jsonobj.Object) []jsonobj.Difference {
	return slices.DeleteFunc(p.missing(want, got), func(d jsonobj.Difference) bool {
		return d.IsNull() || isHollow(d.Value)
	})
}
