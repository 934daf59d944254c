package calls

import (
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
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
	// IsOnlyIfNew marks one that is set only while the object has no UID, or the like.
	IsOnlyIfNew bool
	// Doubt is set if the source does not show that this, and only this, is what the code sets there.
	Doubt *Doubt

	// steps are those of Path as a hand-over spells them. One that the source does not show is empty.
	steps []string
	// assigned is the depth of the outermost place on Path that is assigned as a whole, or 0 if the code only adds.
	assigned int
	// isPutBack marks a value that is assigned to the place that it was taken from.
	isPutBack bool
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

// Top is the part of the object that the field belongs to, such as data, spec.template, a label or a condition.
func (f Field) Top() string {
	depth := f.topDepth()
	if f.isShared() && len(f.Path) > depth && f.steps[depth] != "" {
		depth++
	}
	return f.spelled(depth)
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

// fieldsOf lists what was assigned in the object of a request. synced is when that was last read or written, or nil.
func (m *model) fieldsOf(r Request, object []*flow.Cell, synced *flow.Event) []Field {
	e, kind := r.At, r.Kind
	var fields []Field
	found := newAssignments(e.Scalar(object).Sources)
	isOfOtherKind := func(part *flow.Cell) bool { return m.isOfOtherKind(part, kind) }
	isWhole := e.WalkExcept(object, isOfOtherKind, func(a flow.Assignment) {
		isEdit := synced == nil || synced.IsBefore(a.Placed)
		if !isEdit && m.isListedOften(r, a) {
			return
		}
		for _, path := range pathsOf(e, a.Path) {
			e.Keep()
			f := Field{Path: path, steps: stepsOf(path, a.Path), Made: a.Made, Placed: a.Placed}
			f.IsPartial = isPartial(e, a)
			f.IsEdit = isEdit
			// Labels and conditions that are put back where they were taken from bring nothing new.
			if f.Within("metadata", Status) {
				isOnPath := func(c *flow.Cell) bool { return slices.Contains(a.Path, c) }
				a.Cells = slices.DeleteFunc(slices.Clone(a.Cells), isOnPath)
			}
			f.Sources = e.Content(a).Sources
			if isUnseen := found.add(&f, a); isUnseen || slices.Contains(path, Somewhere) {
				f.Doubt = m.doubt(Unfollowed, a.Made)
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
	// A struct, a map or a list that the code has filled itself is known by its content.
	// That a status is set as a whole says more: all of its fields are then the code's.
	return slices.DeleteFunc(fields, func(f Field) bool {
		path := strings.Join(f.Path, ".")
		isFilled := path == "metadata" || (found.hasContent(f) && path != Status)
		return f.Within(identity...) || (isFilled && len(f.Sources) == 0)
	})
}

// listing is an assignment that the updates of a Kind's status send.
type listing struct {
	kind         string
	made, placed *flow.Event
}

// isListedOften keeps each of a long row of status updates from repeating all that was set before the
// last one. They are one group, whose paths are those of all, and their verdicts do not depend on fields.
func (m *model) isListedOften(r Request, a flow.Assignment) bool {
	const often = 16
	if r.Subresource != Status || (r.Verb != Update && r.Verb != Patch) {
		return false
	}
	key := listing{r.Kind.Name, a.Made, a.Placed}
	m.listed[key]++
	return m.listed[key] > often
}

// isOfOtherKind reports whether a part of an object, which may be of several Kinds, is there for another than this.
func (m *model) isOfOtherKind(part *flow.Cell, kind Kind) bool {
	if kind.Type == nil {
		return false
	}
	other := m.kindOfType(part.Type)
	isThis := func(t types.Type) bool { return types.Identical(t, kind.Type) }
	return (other.Type != nil && !other.Is(kind)) || slices.ContainsFunc(m.standsInExcept[part], isThis)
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
	names := e.Scalar(e.At(cells[condition:condition+1], "type"))
	for _, name := range names.Texts {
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
