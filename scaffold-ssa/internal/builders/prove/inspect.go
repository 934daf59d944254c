package prove

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// inspection is what comparing a builder's JSON with what was set has shown.
type inspection struct {
	findings []report.Finding
	// bypassed are the fields that had to be set without a setter.
	bypassed []crdschema.Path
	blanks   triedBlanks
}

// hasLimits reports whether there are fields that the generator cannot express.
func (i inspection) hasLimits() bool { return len(i.findings) > 0 }

// observed is a fault of a builder at one path.
type observed struct {
	fault generate.Fault
	jsonobj.Difference
}

// inspect decides only-set and setters. It needs no valid object, so it reaches every field of the schema.
func (p *kindProof) inspect() inspection {
	draft, depth := specimen.EveryField(p.kind)
	unparsed := p.findParsableValues(draft)
	faults, err := p.observeAll(draft, depth)

	result := inspection{blanks: p.tryBlanks()}
	var unasked, unsent []observed
	for _, o := range faults {
		if o.fault == generate.Unasked {
			unasked = append(unasked, o)
		} else {
			unsent = append(unsent, o)
		}
		if o.fault == generate.NoSetter {
			result.bypassed = append(result.bypassed, o.Path)
		}
	}
	if err != nil {
		p.sheet.Record(OnlySet, "", err)
		p.sheet.Record(Setters, "", err)
		return result
	}

	result.findings = slices.Concat(
		p.judge(OnlySet, sendsUnset, "nothing unset is sent, at any of "+report.Count(depth, "level"), unasked),
		p.judge(Setters, noSetter, "a setter sends the labels, and "+report.Count(p.fields, "field"), unsent),
	)
	if len(unparsed) > 0 && p.sheet.Status(Setters) == report.Passed {
		p.sheet.Set(Setters, report.Skipped, "every field has a setter, but no value was found that the Go type of "+
			report.Some(unparsed, 3)+" takes"+specimen.SupplyOne)
	}
	return result
}

// findParsableValues moves on from values that a field's own Go type refuses, as one
// for an address would. It returns the fields for which it has run out of values.
func (p *kindProof) findParsableValues(draft *specimen.Draft) []string {
	for {
		built, err := p.buildExample(draft.Object())
		if err != nil {
			return nil // the caller's own attempt reports it
		}
		var refused []string
		moved := false
		for _, obstacle := range built.Obstacles {
			if obstacle.Why != ValueRefused {
				continue
			}
			refused = append(refused, obstacle.Path.String())
			if draft.NextValue(obstacle.Path) {
				moved = true
			}
		}
		if !moved {
			slices.Sort(refused)
			return slices.Compact(refused)
		}
	}
}

// observeAll has the builder make the draft in each of the forms that show a kind of fault.
func (p *kindProof) observeAll(draft *specimen.Draft, depth int) ([]observed, error) {
	type form struct {
		fields jsonobj.Object
		// loss is the fault that a missing value is.
		loss generate.Fault
	}
	forms := []form{
		{jsonobj.With(draft.Object(), jsonobj.Object{"a": "b"}, "metadata", "labels"), generate.Lost},
		{draft.Zeros(), generate.Lost},
	}
	// With every struct of one depth empty, whatever is sent there is unasked.
	for cut := range depth + 1 {
		forms = append(forms, form{draft.Skeleton(cut), generate.EmptyLost})
	}

	var faults []observed
	for _, f := range forms {
		built, err := p.buildExample(f.fields)
		if err != nil {
			return faults, err
		}
		faults = slices.Concat(faults, obstacleFaults(built),
			p.lost(f.fields, built, f.loss), p.unasked(f.fields, built))
	}
	return faults, nil
}

func obstacleFaults(built Built) []observed {
	var faults []observed
	for _, obstacle := range built.Obstacles {
		at := jsonobj.Difference{Path: obstacle.Path}
		switch obstacle.Why {
		case NoSetter:
			faults = append(faults, observed{generate.NoSetter, at})
		case WrongShape:
			faults = append(faults, observed{generate.Lost, at})
		}
	}
	slices.SortFunc(faults, func(a, b observed) int { return slices.Compare(a.Path, b.Path) })
	return faults
}

// lost lists what was set and is not sent as it was, beyond what the obstacles account for.
func (p *kindProof) lost(asked jsonobj.Object, built Built, loss generate.Fault) []observed {
	var faults []observed
	for _, d := range p.missing(asked, built.Object) {
		counts := !isHollow(d.Value)
		if loss == generate.EmptyLost {
			counts = isValidEmptyList(d)
		}
		hasObstacle := slices.ContainsFunc(built.Obstacles, func(o Obstacle) bool {
			return o.Path.HasPrefix(d.Path)
		})
		if counts && !hasObstacle && (d.Absent || !p.rewritesItself(d.Path)) {
			faults = append(faults, observed{loss, d})
		}
	}
	return faults
}

// unasked lists what is sent and was not set.
func (p *kindProof) unasked(asked jsonobj.Object, built Built) []observed {
	// The constructor sets these, to values that the identity check has judged.
	expected := jsonobj.With(asked, "", "metadata", "name")
	expected["metadata"].(jsonobj.Object)["namespace"] = ""
	expected["apiVersion"] = ""
	expected["kind"] = ""

	var faults []observed
	for _, d := range jsonobj.Added(expected, built.Object, p.kind.Schema()) {
		holder := d.Path[:len(d.Path)-1]
		if !p.rewritesItself(holder) {
			faults = append(faults, observed{generate.Unasked, d})
		}
	}
	return faults
}

// isHollow reports whether a value holds nothing but empty objects and lists.
func isHollow(v jsonobj.Value) bool {
	switch v := v.(type) {
	case jsonobj.Object:
		for _, member := range v {
			if !isHollow(member) {
				return false
			}
		}
		return true
	case jsonobj.List:
		return len(v) == 0
	}
	return false
}

func isValidEmptyList(d jsonobj.Difference) bool {
	items, isList := d.Value.(jsonobj.List)
	mayBeEmpty := d.Schema != nil && (d.Schema.MinItems == nil || *d.Schema.MinItems == 0)
	return isList && len(items) == 0 && mayBeEmpty
}

// rewritesItself reports whether a field's own type may write a value in another
// form than it read it, as a duration does. That is not the builder's doing.
func (p *kindProof) rewritesItself(at crdschema.Path) bool {
	fields, _ := p.kind.Trace(at)
	hasOwnJSON := slices.ContainsFunc(fields, func(f gotypes.Field) bool {
		return gotypes.WritesOwnJSON(gotypes.Innermost(f.Type()))
	})
	return hasOwnJSON && !p.isLimited(at)
}

// isLimited reports whether a known limit of the generator may spoil the value at a path.
func (p *kindProof) isLimited(at crdschema.Path) bool {
	_, isLimit := p.Explain(p.kind, generate.Lost, at)
	return isLimit
}
