package replay

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

// repeat looks at the object under the new CRD, and stops at the first step that goes
// otherwise than it did. schema is the old one.
func (s *storedTrial) repeat(ctx context.Context, in *sandbox, schema *crdschema.Schema) ([]breakage, error) {
	r := repetition{storedTrial: s, in: in, schema: schema}
	steps := []func(context.Context) ([]breakage, error){r.read, r.makeAnew, r.update}
	if s.freshName == s.name {
		steps = []func(context.Context) ([]breakage, error){r.read, r.update, r.makeAnew}
	}
	for _, step := range steps {
		if breaks, err := step(ctx); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

// repetition is a stored trial under the new CRD.
type repetition struct {
	*storedTrial
	in     *sandbox
	schema *crdschema.Schema
}

func (r repetition) read(ctx context.Context) ([]breakage, error) {
	seen := breakage{stage: reading, old: r.history}
	object, err := r.in.Get(ctx, r.name)
	if err != nil {
		return r.refused(seen, err)
	}
	return r.changed(seen, r.content(), jsonobj.Content(object.Object)), nil
}

// makeAnew is needed because the server lets an unchanged value pass a tighter rule.
func (r repetition) makeAnew(ctx context.Context) ([]breakage, error) {
	if r.freshName == r.name {
		r.in.Delete(ctx, r.name)
	}
	seen := breakage{stage: creating}
	for i, applied := range r.history {
		seen.current = append(seen.current, applied)
		if breaks, err := r.try(ctx, r.freshName, seen, r.contents[i]); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

func (r repetition) update(ctx context.Context) ([]breakage, error) {
	for _, u := range r.updates {
		seen := breakage{stage: writing, old: r.history, current: specimen.History{u.Applied}}
		if breaks, err := r.try(ctx, r.name, seen, u.content); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

// try makes the last of seen's applies, which under the old CRD has given was.
func (r repetition) try(ctx context.Context, name string, seen breakage, was jsonobj.Object) ([]breakage, error) {
	is, err := r.in.apply(ctx, name, seen.current[len(seen.current)-1])
	if err != nil {
		return r.refused(seen, err)
	}
	return r.changed(seen, was, is), nil
}

// refused makes a breakage of each thing that the server objects to.
func (r repetition) refused(seen breakage, refusal error) ([]breakage, error) {
	if !cluster.IsRefusal(refusal) {
		return nil, refusal
	}
	objections, isConflict := cluster.Conflicts(refusal)
	seen.rule = conflict
	if !isConflict {
		seen.rule = invalid
		objections = slices.DeleteFunc(cluster.Objections(refusal), cluster.Objection.IsAboutSkippedRules)
	}
	if len(objections) == 0 {
		objections = []cluster.Objection{{Message: refusal.Error()}}
	}
	var breaks []breakage
	for _, objection := range objections {
		seen.at = crdschema.PathOf(r.schema, objection.Field)
		seen.answer = r.in.readable(objection.Message)
		breaks = append(breaks, seen)
	}
	return breaks, nil
}

// changed compares what the server holds now with what it held. A field that only the new schema has is no change.
func (r repetition) changed(seen breakage, was, is jsonobj.Object) []breakage {
	isSent := func(d jsonobj.Difference) bool {
		return slices.ContainsFunc(slices.Concat(r.history, seen.current), func(applied specimen.Applied) bool {
			return jsonobj.Reaches(applied.Fields, d.Path)
		})
	}
	var breaks []breakage
	for _, d := range jsonobj.Missing(was, is, r.schema) {
		seen.at = d.Path
		seen.rule = otherDefault
		seen.answer = "it no longer has " + d.String()
		if isSent(d) {
			seen.rule = lostField
		}
		breaks = append(breaks, seen)
	}
	for _, d := range jsonobj.Added(was, is, r.schema) {
		// One that was sent has been lost so far, which is now mended.
		if d.Schema != nil && !isSent(d) && len(breaks) == 0 {
			seen.at = d.Path
			seen.rule = otherDefault
			seen.answer = "it now has " + d.String()
			breaks = append(breaks, seen)
		}
	}
	return breaks
}
