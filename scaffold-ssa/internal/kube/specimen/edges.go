package specimen

import (
	"context"
	"errors"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// maxEdgeRounds limits the requests that are spent on making one edge case valid.
const maxEdgeRounds = 12

// Edge is an edge case for one field: a small valid object in which the field is at a limit of what the schema allows,
// such as its longest string or an empty list.
type Edge struct {
	// History builds the object. Its last apply is the one that sets the field.
	History History
	// Beside is what a second manager may be able to add, or nil. It is set only if the field's topology changes, or
	// the field is removed.
	Beside jsonobj.Object
}

// Edges finds up to most edge cases for a field whose schema is about to change. All are valid under the old schema,
// and are chosen as likely to be refused by the new one. It leaves no object on the server.
func (s *Specimens) Edges(ctx context.Context, change crdschema.Difference, most int) ([]Edge, error) {
	var edges []Edge
	for _, which := range []part{body, status} {
		hasField := len(change.Path) == 0 || which.has(s.target, change.Path[0])
		if !hasField || (which == status && s.Status == nil) {
			continue
		}
		found, err := s.edgesIn(ctx, which, change, most)
		if err != nil {
			return nil, err
		}
		edges = append(edges, found...)
	}
	return edges, nil
}

// edgeSearch is the search for the edge cases of one field, in the body or the status of an object.
type edgeSearch struct {
	*Specimens
	which  part
	change crdschema.Difference
	// setup must be applied first: a status needs an existing object. how has the options of the apply under test.
	setup History
	how   cluster.ApplyOptions
}

func (s *Specimens) edgesIn(ctx context.Context, which part, change crdschema.Difference, most int) ([]Edge, error) {
	search := edgeSearch{Specimens: s, which: which, change: change}
	search.how = cluster.ApplyOptions{Manager: First, Status: which == status}
	name := s.NameFor("edge")
	start := s.Smallest.Object()
	if which == status {
		search.setup = History{{Fields: start, How: cluster.ApplyOptions{Manager: First}}}
		defer s.Borrow(ctx, name)()
		if err := s.ApplyFields(ctx, name, start, search.setup[0].How); err != nil {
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

// run finds the smallest valid object that has the field, and then makes each variation of that object valid.
func (e edgeSearch) run(start jsonobj.Object, most int, judge Judge) ([]Edge, error) {
	reached, at := e.draftFrom(start)
	if err := reached.Repair(judge); err != nil {
		return nil, ignoreRefusal(err)
	}
	var edges []Edge
	seen := map[string]bool{}
	variations := at.variations(e.change.Is)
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
		if err := ignoreRefusal(err); err != nil || len(edges) == most {
			return edges, err
		}
	}
	return edges, nil
}

func ignoreRefusal(err error) error {
	if cluster.IsRefusal(err) || errors.Is(err, errGaveUp) {
		return nil
	}
	return err
}

func (e edgeSearch) edgeOf(draft *Draft) Edge {
	edge := Edge{History: append(slices.Clip(e.setup), Applied{Fields: draft.Object(), How: e.how})}
	newSchema := e.change.Is
	if newSchema == nil || crdschema.TopologyOf(newSchema) != crdschema.TopologyOf(e.change.Was) {
		beside, _ := draft.root.secondManagerPart()
		edge.Beside, _ = beside.(jsonobj.Object)
	}
	return edge
}

// draftFrom returns a draft of object in which the changed field is on and required, and that field's node. If object
// is nil, the draft has only required fields.
func (e edgeSearch) draftFrom(object jsonobj.Object) (*Draft, *node) {
	draft := newDraft(e.target, e.which, e.hints)
	if object != nil {
		draft.root.load(object)
	}
	at := draft.root
	for _, name := range e.change.Path {
		if at.isCollection() && len(at.children) == 0 {
			at.children = nil // so that members makes an item
		}
		at = at.members()[max(0, slices.IndexFunc(at.members(), func(n *node) bool { return n.name == name }))]
		at.require()
	}
	return draft, at
}
