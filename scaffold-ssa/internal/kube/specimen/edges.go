package specimen

import (
	"context"
	"errors"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// maxEdgeRounds bounds the requests that are spent on making one edge valid.
const maxEdgeRounds = 12

// Edge is a small valid object that is at a limit of what the schema allows in one place.
type Edge struct {
	// History makes the object. Its last apply is the one that is about the place.
	History History
	// Beside is what a second manager may be able to add there, or nil.
	Beside jsonobj.Object
}

// Edges finds up to most valid objects around a field. place.Is, which is what the field
// is about to become, suggests values. It leaves no object behind.
func (s *Specimens) Edges(ctx context.Context, place crdschema.Difference, most int) ([]Edge, error) {
	var edges []Edge
	for _, which := range s.partsAt(place.Path) {
		found, err := s.edgesIn(ctx, which, place, most)
		if err != nil {
			return nil, err
		}
		edges = append(edges, found...)
	}
	return edges, nil
}

func (s *Specimens) partsAt(at crdschema.Path) []part {
	parts := []part{body}
	if s.Status != nil {
		parts = append(parts, status)
	}
	return slices.DeleteFunc(parts, func(p part) bool { return len(at) > 0 && !p.has(s.target, at[0]) })
}

// edgeSearch is that for one place, in one part of an object.
type edgeSearch struct {
	*Specimens
	which part
	place crdschema.Difference
	hints hints
	// before is what must be applied first, and how is the apply that follows.
	before History
	how    cluster.How
}

func (s *Specimens) edgesIn(ctx context.Context, which part, place crdschema.Difference, most int) ([]Edge, error) {
	search := edgeSearch{Specimens: s, which: which, place: place, hints: s.Smallest.hints}
	search.how = cluster.How{Manager: First, Status: which == status}
	name := s.NameFor("edge")
	start := s.Smallest.Object()
	if which == status {
		search.before = History{{Fields: start, How: cluster.How{Manager: First}}}
		defer s.Borrow(ctx, name)()
		if err := s.ApplyFields(ctx, name, start, search.before[0].How); err != nil {
			return nil, err
		}
		start = nil
	}
	dryRun := search.how
	dryRun.DryRun = true
	judge := func(fields jsonobj.Object) error { return s.ApplyFields(ctx, name, fields, dryRun) }
	return search.run(start, most, judge)
}

var errGaveUp = errors.New("no valid object was found in the rounds allowed")

// run first makes the place exist, in as small an object as it can, and then varies that.
func (e edgeSearch) run(start jsonobj.Object, most int, judge Judge) ([]Edge, error) {
	reached, at := e.draftFrom(start)
	if err := reached.Repair(judge); err != nil {
		return nil, unlessRefusal(err)
	}
	var edges []Edge
	seen := map[string]bool{}
	variations := at.variations(e.place.Is)
	// The old schema refuses some, so twice as many are tried as are wanted.
	for _, vary := range variations[:min(len(variations), 2*most)] {
		draft, at := e.draftFrom(reached.Object())
		vary(at)
		rounds := 0
		err := draft.Repair(func(fields jsonobj.Object) error {
			rounds++
			if rounds > maxEdgeRounds || seen[string(jsonobj.Encode(fields))] {
				return errGaveUp
			}
			return judge(fields)
		})
		if err == nil {
			seen[string(jsonobj.Encode(draft.Object()))] = true
			edges = append(edges, e.edgeOf(draft))
		}
		if err := unlessRefusal(err); err != nil || len(edges) == most {
			return edges, err
		}
	}
	return edges, nil
}

func unlessRefusal(err error) error {
	if cluster.IsRefusal(err) || errors.Is(err, errGaveUp) {
		return nil
	}
	return err
}

func (e edgeSearch) edgeOf(draft *Draft) Edge {
	edge := Edge{History: append(slices.Clip(e.before), Applied{Fields: draft.Object(), How: e.how})}
	is := e.place.Is
	if is == nil || crdschema.TopologyOf(is) != crdschema.TopologyOf(e.place.Was) {
		beside, _ := draft.root.secondsPart()
		edge.Beside, _ = beside.(jsonobj.Object)
	}
	return edge
}

// draftFrom makes a draft of an object, or of the least one if that is nil, in which the place must be.
func (e edgeSearch) draftFrom(object jsonobj.Object) (*Draft, *node) {
	draft := newDraft(e.target, e.which, e.hints)
	if object != nil {
		draft.root.load(object)
	}
	at := draft.root
	for _, name := range e.place.Path {
		if at.isCollection() && len(at.children) == 0 {
			at.children = nil // so that it gets an item
		}
		at = at.members()[max(0, slices.IndexFunc(at.members(), func(n *node) bool { return n.name == name }))]
		at.insist()
	}
	return draft, at
}

// insist turns a field on, with those above it, and keeps a repair from dropping them.
func (n *node) insist() {
	if n.parent != nil {
		n.parent.insist()
	}
	if !n.on {
		n.turnOn(onlyRequired)
	}
	n.required = true
}
