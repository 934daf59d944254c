package calls

import (
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// Field is a field that the code sets in the object that a request sends.
type Field struct {
	// Path holds the JSON names that lead to the field. A condition is [type=Ready], and any other list item is [*].
	Path    []string
	Sources []flow.Source
	// Made is the assignment, and Placed is when the value became part of the object. See [flow.Assignment].
	Made, Placed *flow.Event
	// IsEdit is true if the field was set after the object was last read or written, or if it never was read.
	IsEdit bool
	// IsPartial marks an entry or item that is set in a map or list from the server, whose other entries stay. Unlike
	// [OwnedPath.IsOpen], it does not depend on whether the key is known.
	IsPartial bool
	// IsOnlyIfNew marks a field that is only set behind a test like obj.CreationTimestamp.IsZero().
	IsOnlyIfNew bool
	// Uncertainty is set if the source does not show exactly what the code sets here.
	Uncertainty *Uncertainty

	// steps is Path in the syntax of an Owner's Paths, such as ".data" and "[key]". An unknown step is empty.
	steps []string
	// assigned is the length of the shortest prefix of Path that the code assigns as a whole, or 0 if it only adds.
	assigned int
	// isPutBack marks a value that is assigned to the same field that it was read from.
	isPutBack bool
}

const (
	anyItem = "[" + flow.AnyKey + "]"
	// UnknownField is the last step of a path below which unseen code may have changed anything.
	UnknownField = "?"
)

// Within reports whether the field is at or below one of the paths.
func (f Field) Within(paths ...string) bool {
	own := strings.Join(f.Path, ".") + "."
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(own, path+".") })
}

// Top names the part of the object that the field is in, such as data, spec.template, one label or one condition.
func (f Field) Top() string {
	depth := f.topDepth()
	if f.isShared() && len(f.Path) > depth && f.steps[depth] != "" {
		depth++
	}
	return f.prefix(depth)
}

// String returns the whole path for a message, such as spec.ports[].name. It is not in the syntax of an Owner's Paths,
// which puts every map key in brackets and cannot name an unknown item.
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

// Overlaps reports whether two fields may be the same, or one may be inside the other.
func (f Field) Overlaps(other Field) bool {
	shared := min(len(f.Path), len(other.Path))
	isAny := func(step string) bool { return step == anyItem || step == UnknownField }
	return slices.EqualFunc(f.Path[:shared], other.Path[:shared], func(a, b string) bool {
		return a == b || isAny(a) || isAny(b)
	})
}

// Guards lists the conditions under which the field is set.
func (f Field) Guards() []flow.Guard { return append(f.Made.Guards(nil), f.Placed.Guards(nil)...) }

// From returns the field's first source that has one of the origins.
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

// identity lists the fields that only identify an object, or that the server sets. They are never reported.
var identity = []string{
	"apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.resourceVersion", "metadata.uid",
	"metadata.managedFields", "metadata.creationTimestamp", "metadata.generation",
}

// fieldsOf lists the fields that were assigned in a request's object. synced is when the object was last read or
// written, or nil.
func (m *model) fieldsOf(r Request, object []*flow.Cell, synced *flow.Event) []Field {
	e := r.At
	var fields []Field
	found := newAssignments(e.Scalar(object).Sources)
	isOfOtherKind := func(part *flow.Cell) bool { return m.isOfOtherKind(part, r.Kind) }
	isWhole := e.WalkExcept(object, isOfOtherKind, func(a flow.Assignment) {
		isEdit := synced == nil || synced.IsBefore(a.Placed)
		if !isEdit && m.isListedOften(r, a) {
			return
		}
		for _, path := range pathsOf(e, a.Path) {
			e.Charge()
			f := Field{Path: path, steps: stepsOf(path, a.Path), Made: a.Made, Placed: a.Placed, IsEdit: isEdit}
			f.IsPartial = isPartial(e, a)
			// Labels or conditions that are read, changed and assigned back do not count as their own source.
			if f.Within("metadata", Status) {
				isOnPath := func(c *flow.Cell) bool { return slices.Contains(a.Path, c) }
				a.Cells = slices.DeleteFunc(slices.Clone(a.Cells), isOnPath)
			}
			f.Sources = e.Content(a).Sources
			if isUnseen := found.add(&f, a); isUnseen || slices.Contains(path, UnknownField) {
				f.Uncertainty = m.uncertainty(Unfollowed, a.Made)
			}
			fields = append(fields, f)
		}
	})
	for i := range fields {
		fields[i].assigned = found.assignedDepth(fields[i])
	}
	if !isWhole {
		fields = append(fields, m.unfollowedRest(e))
	}
	// Drop a struct, map or list whose own fields are listed. A status that is assigned as a whole stays, since it
	// means that the code owns all of the status's fields.
	return slices.DeleteFunc(fields, func(f Field) bool {
		path := strings.Join(f.Path, ".")
		isFilled := path == "metadata" || (found.hasContent(f) && path != Status)
		return f.Within(identity...) || (isFilled && len(f.Sources) == 0)
	})
}

// statusAssignment identifies an assignment to an object of a Kind whose status is written.
type statusAssignment struct {
	kind         string
	made, placed *flow.Event
}

// isListedOften counts an assignment from before the last write, and reports whether enough status updates list it. In
// a long series of status updates, each would otherwise repeat all earlier fields, at quadratic cost. Nothing is lost:
// the updates form one group, which takes the paths of all, and their verdicts do not depend on fields.
func (m *model) isListedOften(r Request, a flow.Assignment) bool {
	const often = 16
	if r.Subresource != Status || (r.Verb != Update && r.Verb != Patch) {
		return false
	}
	key := statusAssignment{r.Kind.Name, a.Made, a.Placed}
	m.listed[key]++
	return m.listed[key] > often
}

// isOfOtherKind reports whether a part of an object only applies when the object has another Kind, as in another case
// of a type switch.
func (m *model) isOfOtherKind(part *flow.Cell, kind Kind) bool {
	if kind.Type == nil {
		return false
	}
	other := m.kindOfType(part.Type)
	isThis := func(t types.Type) bool { return types.Identical(t, kind.Type) }
	return (other.Type != nil && !other.Is(kind)) || slices.ContainsFunc(m.allTypesExcept[part], isThis)
}

func isPartial(e *flow.Event, a flow.Assignment) bool {
	isFromServer := func(s flow.Source) bool { return s.Origin == flow.Server && !s.IsComputed }
	return slices.ContainsFunc(a.Path[:len(a.Path)-1], func(c *flow.Cell) bool {
		return c.Type != nil && gotypes.Elem(c.Type) != nil && a.Made == a.Placed &&
			slices.ContainsFunc(e.Sources(c), isFromServer)
	})
}

// pathsOf turns a path of cells into names. It returns several paths for a condition that may have several types.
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
	names := e.ScalarAt(cells[condition:condition+1], "type")
	for _, name := range names.Strings {
		if !names.IsComputed {
			named := slices.Clone(path)
			named[condition] = "[type=" + name + "]"
			paths = append(paths, named)
		}
	}
	if len(names.Constants()) == 0 {
		paths = append(paths, path)
	}
	return paths
}
