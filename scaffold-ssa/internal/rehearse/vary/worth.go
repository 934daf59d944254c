package vary

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// hintTree holds the hints of one Kind, with a node for each step of their paths.
type hintTree struct {
	below map[string]*hintTree
	// isNamed says that a hint's path ends here.
	isNamed bool
	// isUrgent says that an urgent hint's path ends here, or leads through here.
	isUrgent bool
	values   []jsonobj.Value
}

func (t *hintTree) add(h Hint) {
	for _, name := range h.Path {
		if t.below == nil {
			t.below = map[string]*hintTree{}
		}
		if t.below[name] == nil {
			t.below[name] = &hintTree{}
		}
		t = t.below[name]
		t.isUrgent = t.isUrgent || h.IsUrgent
	}
	t.isNamed = true
	t.values = append(slices.Clip(t.values), h.Values...)
}

// nearest follows a path as far as hints lead, and reports whether that is to its end.
func (t *hintTree) nearest(path crdschema.Path) (node *hintTree, isThere bool) {
	for _, name := range path {
		next := t.below[name]
		if next == nil {
			next = t.below[crdschema.Each]
		}
		if next == nil {
			return t, false
		}
		t = next
	}
	return t, true
}

// at returns the node for a field that a hint names or leads through, or nil.
func (t *hintTree) at(path crdschema.Path) *hintTree {
	if node, isThere := t.nearest(path); isThere {
		return node
	}
	return nil
}

// worth says how much a field matters to the manager. The most comes first.
type worth int

const (
	// urgent is a field that an urgent hint names or leads through.
	urgent worth = iota
	// inUrgent lies in a struct that an urgent hint names, and that the manager copies whole.
	inUrgent
	read
	// mayBeRead lies in a struct that a hint names, or in a Kind of which nothing is known.
	mayBeRead
	unread
)

func (t *hintTree) worthOf(path crdschema.Path) worth {
	node, isThere := t.nearest(path)
	switch {
	case isThere && node.isUrgent:
		return urgent
	case isThere:
		return read
	case node.below == nil && node.isUrgent:
		return inUrgent
	case t.below == nil:
		return mayBeRead
	}
	for length := range path {
		// That the source reads the spec, and some of its fields, says nothing of the others.
		if around := t.at(path[:length]); around != nil && around.isNamed && (length > 1 || around.below == nil) {
			return mayBeRead
		}
	}
	return unread
}
