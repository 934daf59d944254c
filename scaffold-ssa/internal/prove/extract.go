package prove

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fault"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/probe"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
)

// checkExtract decides the extract check, if there is one. status is what has been applied of that, or nil.
func (p *serverProof) checkExtract(ctx context.Context, full fullObject, status jsonobj.Object) []report.Finding {
	function := probe.ExtractName(p.kind, false)
	whyNone := p.NoExtract[p.kind]
	switch {
	case whyNone != "":
		p.sheet.Set(Extract, report.Skipped, whyNone)
	case p.WrongSchemas[p.kind] != "":
		p.sheet.Set(Extract, report.Failed, p.WrongSchemas[p.kind])
	case p.Probes.Has(p.kind, function):
		const evidence = "each of two managers got back its own fields alone, and applying them changed nothing"
		lost, err := p.extractAll(ctx, full, status)
		if err == nil {
			return p.judge(Extract, notExtracted, evidence, lost)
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

// extractAll returns the values that a known limit of the generator has left out.
func (p *serverProof) extractAll(ctx context.Context, full fullObject, status jsonobj.Object) ([]observed, error) {
	seconds, _ := p.secondsFields(ctx, full.name)
	applies := []specimen.Applied{{Fields: full.fields, How: asFirst}, {Fields: seconds, How: asSecond}}
	if status != nil && p.Probes.Has(p.kind, probe.ExtractName(p.kind, true)) {
		applies = append(applies, specimen.Applied{Fields: status, How: asFirstStatus})
	}
	var excused []observed
	for _, apply := range applies {
		lost, err := p.extract(ctx, full.name, apply)
		if err != nil {
			return nil, err
		}
		for _, d := range lost {
			excused = append(excused, observed{fault.NotExtracted, d})
		}
	}
	return excused, nil
}

// extract holds an Extract function to the fields that one manager sent.
func (p *serverProof) extract(
	ctx context.Context, name string, apply specimen.Applied,
) (excused []jsonobj.Difference, problem error) {
	applied, err := p.send(ctx, name, apply.Fields, apply.How)
	if err != nil {
		return nil, err
	}
	function := probe.ExtractName(p.kind, apply.How.Status)
	extracted, err := p.Probes.Extract(p.kind, function, apply.How.Manager, applied.stored.Object)
	if err != nil {
		return nil, err
	}
	call := function + " for the " + apply.How.Manager + " manager"
	isExcused := func(d jsonobj.Difference) bool {
		_, isExplained := p.Explain(p.kind, fault.NotExtracted, d.Path)
		return isExplained
	}

	// A default inside an atomic value belongs to the owner of that value.
	foreign := slices.DeleteFunc(p.missingValues(extracted, applied.sent), func(d jsonobj.Difference) bool {
		return d.Absent && d.HasDefault()
	})
	if len(foreign) > 0 {
		return nil, fmt.Errorf("%s returns %s, which that manager did not send", call, jsonobj.Describe(foreign))
	}
	excused = p.missingValues(applied.sent, extracted)
	if lost := slices.DeleteFunc(slices.Clone(excused), isExcused); len(lost) > 0 {
		return nil, fmt.Errorf("%s lacks %s", call, jsonobj.Describe(lost))
	}

	after, err := p.specimens.Apply(ctx, extracted, apply.How)
	if err != nil {
		return nil, during("apply the result of "+call, err)
	}
	was, is := jsonobj.Content(applied.stored.Object), jsonobj.Content(after.Object)
	changed := slices.Concat(slices.DeleteFunc(p.missingValues(was, is), isExcused), p.missingValues(is, was))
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
