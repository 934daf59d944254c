package calls

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotypes"
)

// Field is one that the code sets in what a request sends.
type Field struct {
	// Path has a name for each step. A list's item is [type=Ready] for a condition, and else [*].
	Path    []string
	Sources []flow.Source
	// Made is the assignment, and Placed is when it became part of the object.
	Made, Placed *flow.Event
	// IsEdit is false for one that was set before the object was last read or written.
	IsEdit bool
	// IsPartial marks an entry or an item that is set in a map or a list from the server, whose others stay.
	IsPartial bool
}

const (
	anyItem = "[" + flow.AnyKey + "]"
	// Somewhere stands in a path for whatever a library may change.
	Somewhere = "?"
)

// Within reports whether the field is one of some paths, or lies below one.
func (f Field) Within(paths ...string) bool {
	own := strings.Join(f.Path, ".") + "."
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(own, path+".") })
}

// Top is the part of the object that the field belongs to, as a hand-over names it: data, spec.template,
// a label or a condition. isWhole is false for a shared map or list of which the source does not show the key.
func (f Field) Top() (path string, isWhole bool) {
	depth := 1
	if f.Within("metadata", "spec", Status) {
		depth = min(2, len(f.Path))
	}
	path = strings.Join(f.Path[:depth], ".")
	if !f.Within("metadata.labels", "metadata.annotations", "status.conditions") {
		return path, true
	}
	if len(f.Path) == depth || slices.Contains([]string{flow.AnyKey, anyItem, Somewhere}, f.Path[depth]) {
		return path, false
	}
	return path + "[" + strings.Trim(f.Path[depth], "[]") + "]", true
}

// String is the whole path.
func (f Field) String() string {
	var text string
	for _, step := range f.Path {
		switch {
		case step == anyItem:
			text += "[]"
		case strings.HasPrefix(step, "[") || strings.Contains(step, "."):
			text += "[" + strings.Trim(step, "[]") + "]"
		default:
			text += "." + step
		}
	}
	return strings.TrimPrefix(text, ".")
}

// Overlaps reports whether two fields may be the same, or one may lie in the other.
func (f Field) Overlaps(other Field) bool {
	shared := min(len(f.Path), len(other.Path))
	isAny := func(step string) bool { return step == anyItem || step == Somewhere }
	return slices.EqualFunc(f.Path[:shared], other.Path[:shared], func(a, b string) bool {
		return a == b || isAny(a) || isAny(b)
	})
}

// Guards are the conditions under which it is set.
func (f Field) Guards() []flow.Guard { return append(f.Made.Guards(nil), f.Placed.Guards(nil)...) }

// From finds a source of some origins.
func (f Field) From(origins ...flow.Origin) (flow.Source, bool) {
	i := slices.IndexFunc(f.Sources, func(s flow.Source) bool { return slices.Contains(origins, s.Origin) })
	if i < 0 {
		return flow.Source{}, false
	}
	return f.Sources[i], true
}

// Edits lists the fields that were set since the object was last read or written.
func (r *Request) Edits() []Field {
	return slices.DeleteFunc(slices.Clone(r.Fields), func(f Field) bool { return !f.IsEdit })
}

// identity says which object is meant, or is the server's to set.
var identity = []string{
	"apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.resourceVersion", "metadata.uid",
	"metadata.managedFields", "metadata.creationTimestamp", "metadata.generation",
}

// fieldsOf lists what was assigned in an object. synced is when that was last read or written, or nil.
func fieldsOf(e *flow.Event, object []*flow.Cell, synced *flow.Event) (fields []Field, isWhole bool) {
	type container struct {
		path   string
		isEdit bool
	}
	hasContent := map[container]bool{}
	isWhole = e.Walk(object, func(a flow.Assignment) {
		for _, path := range pathsOf(e, a.Path) {
			f := Field{Path: path, Made: a.Made, Placed: a.Placed, IsPartial: isPartial(e, a)}
			f.IsEdit = synced == nil || synced.IsBefore(a.Placed)
			// Labels and conditions that are put back where they were taken from bring nothing new.
			if f.Within("metadata", Status) {
				isOnPath := func(c *flow.Cell) bool { return slices.Contains(a.Path, c) }
				a.Cells = slices.DeleteFunc(slices.Clone(a.Cells), isOnPath)
			}
			f.Sources = e.Content(a).Sources
			fields = append(fields, f)
			for depth := 1; depth < len(path); depth++ {
				hasContent[container{strings.Join(path[:depth], "."), f.IsEdit}] = true
			}
		}
	})
	// A struct, a map or a list that the code has filled itself is known by its content.
	// That a status is set as a whole says more: all of its fields are then the code's.
	return slices.DeleteFunc(fields, func(f Field) bool {
		path := strings.Join(f.Path, ".")
		isFilled := path == "metadata" || (hasContent[container{path, f.IsEdit}] && path != Status)
		return f.Within(identity...) || (isFilled && len(f.Sources) == 0)
	}), isWhole
}

func isPartial(e *flow.Event, a flow.Assignment) bool {
	isFromServer := func(s flow.Source) bool { return s.Origin == flow.Server && !s.IsComputed }
	return slices.ContainsFunc(a.Path[:len(a.Path)-1], func(c *flow.Cell) bool {
		return c.Type != nil && gotypes.Elem(c.Type) != nil && a.Made == a.Placed &&
			slices.ContainsFunc(e.Sources(c), isFromServer)
	})
}

// pathsOf has several for a condition that may be of several types.
func pathsOf(e *flow.Event, cells []*flow.Cell) [][]string {
	var path []string
	condition := -1
	for i, c := range cells {
		if !c.Step.IsItem {
			path = append(path, c.Step.Name)
			continue
		}
		path = append(path, anyItem)
		if i == 2 && path[0] == Status && path[1] == "conditions" {
			condition = i
		}
	}
	if condition < 0 {
		return [][]string{path}
	}
	var paths [][]string
	for _, name := range e.Scalar(e.At(cells[condition:condition+1], "type")).Constants() {
		named := slices.Clone(path)
		named[condition] = "[type=" + name + "]"
		paths = append(paths, named)
	}
	if len(paths) == 0 {
		return [][]string{path}
	}
	return paths
}
