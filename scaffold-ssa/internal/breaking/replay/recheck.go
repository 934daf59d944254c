package replay

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

// recheck reads, recreates and updates the object under the new CRD. It stops at the first step whose result differs
// from that under the old CRD. schema is the old schema.
func (s *storedTrial) recheck(ctx context.Context, box *sandbox, schema *crdschema.Schema) ([]breakage, error) {
	r := rechecker{storedTrial: s, box: box, schema: schema}
	steps := []func(context.Context) ([]breakage, error){r.read, r.recreate, r.update}
	// With only one name allowed, recreating deletes the stored object, so it must come last.
	if s.freshName == s.name {
		steps = []func(context.Context) ([]breakage, error){r.read, r.update, r.recreate}
	}
	for _, step := range steps {
		if breaks, err := step(ctx); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

// rechecker repeats a stored trial under the new CRD.
type rechecker struct {
	*storedTrial
	box    *sandbox
	schema *crdschema.Schema
}

func (r rechecker) read(ctx context.Context) ([]breakage, error) {
	base := breakage{stage: reading, old: r.history}
	object, err := r.box.Get(ctx, r.name)
	if err != nil {
		return r.refused(base, err)
	}
	return r.changed(base, r.content(), jsonobj.Content(object.Object)), nil
}

// recreate builds the object again from nothing. An update would not do: validation ratcheting lets an unchanged value
// pass a tighter rule.
func (r rechecker) recreate(ctx context.Context) ([]breakage, error) {
	if r.freshName == r.name {
		r.box.Delete(ctx, r.name)
	}
	base := breakage{stage: creating}
	for i, applied := range r.history {
		base.current = append(base.current, applied)
		if breaks, err := r.try(ctx, r.freshName, base, r.contents[i]); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

func (r rechecker) update(ctx context.Context) ([]breakage, error) {
	for _, u := range r.updates {
		base := breakage{stage: writing, old: r.history, current: specimen.History{u.Applied}}
		if breaks, err := r.try(ctx, r.name, base, u.content); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

// try sends the last apply in base.current, and compares the result with was, its result under the old CRD.
func (r rechecker) try(ctx context.Context, name string, base breakage, was jsonobj.Object) ([]breakage, error) {
	is, err := r.box.apply(ctx, name, base.current[len(base.current)-1])
	if err != nil {
		return r.refused(base, err)
	}
	return r.changed(base, was, is), nil
}

// refused returns a breakage for each validation error or conflict in the server's refusal.
func (r rechecker) refused(base breakage, refusal error) ([]breakage, error) {
	if !cluster.IsRefusal(refusal) {
		return nil, refusal
	}
	objections, isConflict := cluster.Conflicts(refusal)
	base.rule = conflict
	if !isConflict {
		base.rule = invalid
		objections = slices.DeleteFunc(cluster.Objections(refusal), cluster.Objection.IsAboutSkippedRules)
	}
	if len(objections) == 0 {
		objections = []cluster.Objection{{Message: refusal.Error()}}
	}
	var breaks []breakage
	for _, objection := range objections {
		base.at = crdschema.PathOf(r.schema, objection.Field)
		base.answer = r.box.withRealGroup(objection.Message)
		breaks = append(breaks, base)
	}
	return breaks, nil
}

// changed returns a breakage for each value that is lost, changed or newly defaulted. A field that only the new schema
// has does not count.
func (r rechecker) changed(base breakage, was, is jsonobj.Object) []breakage {
	isSent := func(d jsonobj.Difference) bool {
		return slices.ContainsFunc(slices.Concat(r.history, base.current), func(applied specimen.Applied) bool {
			return jsonobj.Reaches(applied.Fields, d.Path)
		})
	}
	var breaks []breakage
	for _, d := range jsonobj.Missing(was, is, r.schema) {
		base.at = d.Path
		base.rule = otherDefault
		base.answer = "it no longer has " + d.String()
		if isSent(d) {
			base.rule = lostField
		}
		breaks = append(breaks, base)
	}
	for _, d := range jsonobj.Added(was, is, r.schema) {
		// An added value that a manager has sent was pruned under the old CRD, so keeping it breaks nothing.
		if d.Schema != nil && !isSent(d) && len(breaks) == 0 {
			base.at = d.Path
			base.rule = otherDefault
			base.answer = "it now has " + d.String()
			breaks = append(breaks, base)
		}
	}
	return breaks
}
