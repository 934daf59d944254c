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
// from that under the old CRD.
func (s *storedTrial) recheck(ctx context.Context) ([]breakage, error) {
	steps := []func(context.Context) ([]breakage, error){s.read, s.recreate, s.update}
	// With only one name allowed, recreating deletes the stored object, so it must come last.
	if s.freshName == s.name {
		steps = []func(context.Context) ([]breakage, error){s.read, s.update, s.recreate}
	}
	for _, step := range steps {
		if breaks, err := step(ctx); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

func (s *storedTrial) read(ctx context.Context) ([]breakage, error) {
	base := breakage{when: " when it is read", old: s.history}
	object, err := s.box.Get(ctx, s.name)
	if err != nil {
		return s.refused(base, err)
	}
	return s.changed(base, s.content(), jsonobj.Content(object.Object)), nil
}

// recreate builds the object again from nothing. An update would not do: validation ratcheting lets an unchanged value
// pass a tighter rule.
func (s *storedTrial) recreate(ctx context.Context) ([]breakage, error) {
	if s.freshName == s.name {
		s.box.Delete(ctx, s.name)
	}
	var base breakage
	for i, applied := range s.history {
		base.current = append(base.current, applied)
		if breaks, err := s.try(ctx, s.freshName, base, s.contents[i]); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

func (s *storedTrial) update(ctx context.Context) ([]breakage, error) {
	for _, u := range s.updates {
		base := breakage{when: " on the next write", old: s.history, current: specimen.History{u.Applied}}
		if breaks, err := s.try(ctx, s.name, base, u.content); len(breaks) > 0 || err != nil {
			return breaks, err
		}
	}
	return nil, nil
}

// try sends the last apply in base.current, and compares the result with was, its result under the old CRD.
func (s *storedTrial) try(ctx context.Context, name string, base breakage, was jsonobj.Object) ([]breakage, error) {
	is, err := s.box.apply(ctx, name, base.current[len(base.current)-1])
	if err != nil {
		return s.refused(base, err)
	}
	return s.changed(base, was, is), nil
}

// refused returns a breakage for each validation error or conflict in the server's refusal.
func (s *storedTrial) refused(base breakage, refusal error) ([]breakage, error) {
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
		base.at = crdschema.PathOf(s.box.schema, objection.Field)
		base.answer = s.box.withRealGroup(objection.Message)
		breaks = append(breaks, base)
	}
	return breaks, nil
}

// changed returns a breakage for each value that is lost, changed or newly defaulted. A field that only the new schema
// has does not count.
func (s *storedTrial) changed(base breakage, was, is jsonobj.Object) []breakage {
	isSent := func(d jsonobj.Difference) bool {
		return slices.ContainsFunc(slices.Concat(s.history, base.current), func(applied specimen.Applied) bool {
			return jsonobj.Reaches(applied.Fields, d.Path)
		})
	}
	var breaks []breakage
	for _, d := range jsonobj.Missing(was, is, s.box.schema) {
		base.at = d.Path
		base.rule = otherDefault
		base.answer = "it no longer has " + d.String()
		if isSent(d) {
			base.rule = lostField
		}
		breaks = append(breaks, base)
	}
	for _, d := range jsonobj.Added(was, is, s.box.schema) {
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
