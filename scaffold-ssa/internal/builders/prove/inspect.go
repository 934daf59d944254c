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

// inspection is the result of comparing a builder's JSON with what was set.
type inspection struct {
	// hasLimits says that there are fields that the generator cannot express.
	hasLimits bool
	// bypassed are the fields that had to be set without a setter.
	bypassed []crdschema.Path
	empties  triedEmpties
}

// observedFault is a fault of a builder at one path.
type observedFault struct {
	fault generate.Fault
	jsonobj.Difference
}

// inspect runs the only-set and setters checks. They need no valid object, so they cover every field of the schema.
func (p *kindProof) inspect() inspection {
	draft, depth := specimen.EveryField(p.kind)
	unparsed := p.findParsableValues(draft)
	faults, err := p.observeAll(draft, depth)

	result := inspection{empties: p.tryEmpties()}
	var unset, unsent []observedFault
	for _, o := range faults {
		if o.fault == generate.FaultSendsUnset {
			unset = append(unset, o)
		} else {
			unsent = append(unsent, o)
		}
		if o.fault == generate.FaultNoSetter {
			result.bypassed = append(result.bypassed, o.Path)
		}
	}
	if err != nil {
		p.sheet.Record(OnlySet, "", err)
		p.sheet.Record(Setters, "", err)
		return result
	}

	earlier := len(p.findings)
	p.recordFaults(OnlySet, sendsUnset, "nothing unset is sent, at any of "+report.Count(depth, "level"), unset)
	p.recordFaults(Setters, noSetter, "a setter sends the labels, and "+report.Count(p.fields, "field"), unsent)
	result.hasLimits = len(p.findings) > earlier
	if len(unparsed) > 0 && p.sheet.Status(Setters) == report.Passed {
		p.sheet.Set(Setters, report.Skipped, "every field has a setter, but no value was found that the Go type of "+
			report.ListFirst(unparsed, 3)+" takes"+specimen.SampleAdvice)
	}
	return result
}

// findParsableValues replaces the draft's values that a field's Go type cannot parse, as an IP
// address type cannot parse "a". It returns the fields for which no value was accepted.
func (p *kindProof) findParsableValues(draft *specimen.Draft) []string {
	for {
		built, err := p.buildExample(draft.Object())
		if err != nil {
			return nil // the caller builds the draft too, and reports the error
		}
		var refused []string
		moved := false
		for _, o := range built.obstacles {
			if o.Why != valueRefused {
				continue
			}
			refused = append(refused, o.Path.String())
			if draft.NextValue(o.Path) {
				moved = true
			}
		}
		if !moved {
			slices.Sort(refused)
			return slices.Compact(refused)
		}
	}
}

// observeAll builds the draft in several forms, which show different faults: with its values,
// with zeros, and cut off at each depth.
func (p *kindProof) observeAll(draft *specimen.Draft, depth int) ([]observedFault, error) {
	type form struct {
		fields jsonobj.Object
		// loss is the fault to record for a value that is not sent.
		loss generate.Fault
	}
	forms := []form{
		{jsonobj.With(draft.Object(), jsonobj.Object{"a": "b"}, "metadata", "labels"), generate.FaultValueLost},
		{draft.Zeros(), generate.FaultValueLost},
	}
	// With all structs at one depth empty, anything that is sent inside them was not set.
	for cut := range depth + 1 {
		forms = append(forms, form{draft.Skeleton(cut), generate.FaultEmptyListLost})
	}

	var faults []observedFault
	for _, f := range forms {
		built, err := p.buildExample(f.fields)
		if err != nil {
			return faults, err
		}
		faults = slices.Concat(faults, obstacleFaults(built),
			p.lost(f.fields, built, f.loss), p.sentUnset(f.fields, built))
	}
	return faults, nil
}

func obstacleFaults(built BuiltObject) []observedFault {
	var faults []observedFault
	for _, o := range built.obstacles {
		at := jsonobj.Difference{Path: o.Path}
		switch o.Why {
		case setterMissing:
			faults = append(faults, observedFault{generate.FaultNoSetter, at})
		case wrongShape:
			faults = append(faults, observedFault{generate.FaultValueLost, at})
		}
	}
	slices.SortFunc(faults, func(a, b observedFault) int { return slices.Compare(a.Path, b.Path) })
	return faults
}

// lost lists the values that were set but not sent as set, except those that an obstacle already accounts for.
func (p *kindProof) lost(asked jsonobj.Object, built BuiltObject, loss generate.Fault) []observedFault {
	var faults []observedFault
	for _, d := range p.missing(asked, built.Object) {
		counts := !isDeeplyEmpty(d.Value)
		if loss == generate.FaultEmptyListLost {
			counts = isValidEmptyList(d)
		}
		hasObstacle := slices.ContainsFunc(built.obstacles, func(o obstacle) bool {
			return o.Path.HasPrefix(d.Path)
		})
		if counts && !hasObstacle && (d.Absent || !p.normalizesValue(d.Path)) {
			faults = append(faults, observedFault{loss, d})
		}
	}
	return faults
}

// sentUnset lists the values that were sent but not set.
func (p *kindProof) sentUnset(asked jsonobj.Object, built BuiltObject) []observedFault {
	// The constructor sets these, and the identity check has verified their values.
	expected := jsonobj.With(asked, "", "metadata", "name")
	expected["metadata"].(jsonobj.Object)["namespace"] = ""
	expected["apiVersion"] = ""
	expected["kind"] = ""

	var faults []observedFault
	for _, d := range jsonobj.Added(expected, built.Object, p.kind.Schema()) {
		holder := d.Path[:len(d.Path)-1]
		if !p.normalizesValue(holder) {
			faults = append(faults, observedFault{generate.FaultSendsUnset, d})
		}
	}
	return faults
}

// isDeeplyEmpty reports whether a value holds nothing but empty objects and lists.
func isDeeplyEmpty(v jsonobj.Value) bool {
	switch v := v.(type) {
	case jsonobj.Object:
		for _, member := range v {
			if !isDeeplyEmpty(member) {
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

// normalizesValue reports whether a field's own type may write a value in another form than it
// read, as a duration turns "60s" into "1m0s". That is no fault of the builder.
func (p *kindProof) normalizesValue(at crdschema.Path) bool {
	fields, _ := p.kind.Trace(at)
	hasOwnJSON := slices.ContainsFunc(fields, func(f gotypes.Field) bool {
		return gotypes.WritesOwnJSON(gotypes.Innermost(f.Type()))
	})
	return hasOwnJSON && !p.isLimited(at)
}

// isLimited reports whether a known limit of the generator may lose or change the value at a path.
func (p *kindProof) isLimited(at crdschema.Path) bool {
	_, isLimit := p.Explain(p.kind, generate.FaultValueLost, at)
	return isLimit
}
