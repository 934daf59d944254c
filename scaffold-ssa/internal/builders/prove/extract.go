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

// checkExtract runs the extract check, if the Kind has one.
func (p *serverProof) checkExtract(ctx context.Context, full fullObject) {
	function := extractName(p.kind, false)
	whyNone := p.NoExtract[p.kind]
	switch {
	case whyNone != "":
		p.sheet.Set(Extract, report.Skipped, whyNone)
	case p.WrongSchemas[p.kind] != "":
		p.sheet.Set(Extract, report.Failed, p.WrongSchemas[p.kind])
	case p.Probes.hasFunction(p.kind, function):
		const evidence = "each of two managers got back its own fields alone, and applying them changed nothing"
		if explained, err := p.extractAll(ctx, full); err != nil {
			p.sheet.Record(Extract, "", err)
		} else {
			p.recordFaults(Extract, extractDiffers, evidence, explained)
		}
	case p.WantExtract && p.kind.Package.Adopted:
		const reason = "the project's own generator wrote no Extract function; give it --openapi-schema"
		p.sheet.Set(Extract, report.Skipped, reason)
	case p.WantExtract:
		p.sheet.Set(Extract, report.Failed, "there is no "+function)
	}
}

// extractAll tests Extract for both managers and for the status. It returns the faults that known limits explain.
func (p *serverProof) extractAll(ctx context.Context, full fullObject) ([]observedFault, error) {
	seconds, _ := p.secondManagersFields(ctx, full.name)
	applies := []specimen.Applied{{Fields: full.fields, How: asFirst}, {Fields: seconds, How: asSecond}}
	if full.status != nil && p.Probes.hasFunction(p.kind, extractName(p.kind, true)) {
		applies = append(applies, specimen.Applied{Fields: full.status, How: asFirstStatus})
	}
	var explained []observedFault
	for _, apply := range applies {
		faults, err := p.extract(ctx, full.name, apply)
		if err != nil {
			return nil, err
		}
		explained = append(explained, faults...)
	}
	return explained, nil
}

// extract applies a manager's fields, and checks that Extract returns exactly those, and that
// applying its result changes nothing.
func (p *serverProof) extract(
	ctx context.Context, name string, apply specimen.Applied,
) (explained []observedFault, problem error) {
	applied, err := p.send(ctx, name, apply.Fields, apply.How)
	if err != nil {
		return nil, err
	}
	function := extractName(p.kind, apply.How.Status)
	extracted, err := p.Probes.extract(p.kind, function, apply.How.Manager, applied.stored.Object)
	if err != nil {
		return nil, err
	}
	call := function + " for the " + apply.How.Manager + " manager"
	unexplained := func(seen generate.Fault, differences []jsonobj.Difference) []jsonobj.Difference {
		return slices.DeleteFunc(differences, func(d jsonobj.Difference) bool {
			seen := seen
			if seen == generate.FaultNotExtracted && d.IsZero() {
				seen = generate.FaultZeroNotExtracted
			}
			_, isExplained := p.Explain(p.kind, seen, d.Path)
			isExplained = isExplained && d.Absent && (seen != generate.FaultZeroExtracted || d.IsZero())
			if isExplained {
				explained = append(explained, observedFault{seen, d})
			}
			return isExplained
		})
	}

	// A default inside an atomic value belongs to the owner of that value.
	foreign := slices.DeleteFunc(p.missingValues(extracted, applied.sent), func(d jsonobj.Difference) bool {
		return d.Absent && d.HasDefault()
	})
	if foreign = unexplained(generate.FaultZeroExtracted, foreign); len(foreign) > 0 {
		return nil, fmt.Errorf("%s returns %s, which that manager did not send", call, jsonobj.Describe(foreign))
	}
	if lost := unexplained(generate.FaultNotExtracted, p.missingValues(applied.sent, extracted)); len(lost) > 0 {
		return nil, fmt.Errorf("%s lacks %s", call, jsonobj.Describe(lost))
	}

	after, err := p.specimens.Apply(ctx, extracted, apply.How)
	if cluster.IsRefusal(err) && len(explained) > 0 {
		return explained, nil // a known limit may have dropped a required field, and the findings say so
	}
	if err != nil {
		return nil, during("apply the result of "+call, err)
	}
	was, is := jsonobj.Content(applied.stored.Object), jsonobj.Content(after.Object)
	changed := slices.Concat(
		unexplained(generate.FaultNotExtracted, p.missingValues(was, is)),
		unexplained(generate.FaultZeroExtracted, p.missingValues(is, was)),
	)
	if len(changed) > 0 {
		return nil, fmt.Errorf("applying the result of %s changed %s", call, jsonobj.Describe(changed))
	}
	return explained, nil
}

// missingValues is missing without nulls, empty structs and empty lists, which a typed object does not keep.
func (p *serverProof) missingValues(want, got jsonobj.Object) []jsonobj.Difference {
	return slices.DeleteFunc(p.missing(want, got), func(d jsonobj.Difference) bool {
		return d.IsNull() || isDeeplyEmpty(d.Value)
	})
}
