package specimen

import (
	"maps"
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Draft is an object in the making: every field that a schema allows, each on or
// off. [Draft.Repair] and [Draft.NextValue] change it, so it has one user at a time.
type Draft struct {
	target Target
	root   *node
	hints  hints
	// patterns caches the schema's, compiled. One that does not compile is nil.
	patterns map[string]*regexp.Regexp
}

// part says which of an object's top-level fields a draft has.
type part int

const (
	wholeObject part = iota
	// body is what an apply to the object sets, and status what one to that subresource does.
	body
	status
)

func (p part) has(k Target, name string) bool {
	isStatus := name == "status" && k.HasStatus()
	switch {
	case jsonobj.IsEnvelope(name):
		return false
	case p == body:
		return !isStatus
	case p == status:
		return isStatus
	}
	return true
}

// newDraft starts with only the required fields on.
func newDraft(k Target, which part, hints hints) *Draft {
	schema := *k.Schema()
	schema.Properties = maps.Clone(schema.Properties)
	maps.DeleteFunc(schema.Properties, func(name string, _ crdschema.Schema) bool { return !which.has(k, name) })
	// An object without its spec, or a status apply without a status, would prove nothing.
	schema.Required = append(slices.Clip(schema.Required), "spec")
	if len(schema.Properties) == 1 && k.HasStatus() {
		schema.Required = append(schema.Required, "status")
	}
	// These count the fields that were just taken out.
	schema.MinProperties = nil
	schema.MaxProperties = nil

	d := &Draft{target: k, hints: hints, patterns: map[string]*regexp.Regexp{}}
	d.root = &node{draft: d, schema: &schema, required: true}
	d.root.turnOn(onlyRequired)
	return d
}

// EveryField is a draft with every field of a Kind on, whether or not its rules
// allow that. depth is the length of its longest path.
func EveryField(k *project.Kind) (d *Draft, depth int) {
	d = newDraft(TargetOf(k, nil), wholeObject, nil)
	d.root.walk(func(n *node) bool {
		depth = max(depth, len(n.path))
		for _, child := range n.members() {
			child.on = true
		}
		return true
	})
	d.addSecondItems()
	return d, depth
}

// Object is the draft as it stands.
func (d *Draft) Object() jsonobj.Object { return d.root.value().(jsonobj.Object) }

// maxScalars is how many optional ones a struct gets where not all are needed.
// The time in which the server validates an update grows with the square of their number.
const maxScalars = 100

// Narrow is the draft with no more than [maxScalars] optional scalars in a struct.
func (d *Draft) Narrow() jsonobj.Object { return d.root.narrow().(jsonobj.Object) }

// IsWide reports whether [Draft.Narrow] leaves anything out.
func (d *Draft) IsWide() bool { return d.root.isWide() }

func (n *node) isWide() bool {
	if !n.on || n.isLeaf() {
		return false
	}
	return report.CountIf(n.children, (*node).isOptionalScalar) > maxScalars ||
		slices.ContainsFunc(n.children, (*node).isWide)
}

// isOptionalScalar reports whether the draft has a scalar here that it could do without.
func (n *node) isOptionalScalar() bool { return n.on && n.isScalar() && !n.required }

func (n *node) narrow() jsonobj.Value {
	if n.isLeaf() {
		return n.value()
	}
	optional := 0
	return n.assemble(func(child *node) (jsonobj.Value, bool) {
		if child.isOptionalScalar() {
			optional++
			return child.value(), optional <= maxScalars
		}
		if !child.on {
			return nil, false
		}
		return child.narrow(), true
	})
}

// Zeros is the draft with false and 0, which a plain struct would leave out.
func (d *Draft) Zeros() jsonobj.Object { return d.root.zeros().(jsonobj.Object) }

func (n *node) zeros() jsonobj.Value {
	switch {
	case !n.isLeaf():
		return n.assemble(func(child *node) (jsonobj.Value, bool) { return child.zeros(), child.on })
	case n.schema.Type == "boolean":
		return false
	case isNumeric(n.schema) && slices.Contains(n.candidates(), jsonobj.Value(int64(0))):
		return int64(0)
	}
	return n.value()
}

// Skeleton is the draft without scalars, and with nothing below a depth.
func (d *Draft) Skeleton(depth int) jsonobj.Object { return d.root.skeleton(depth).(jsonobj.Object) }

func (n *node) skeleton(depth int) jsonobj.Value {
	return n.assemble(func(child *node) (jsonobj.Value, bool) {
		if depth == 0 || !child.on {
			return nil, false
		}
		if !child.isLeaf() {
			return child.skeleton(depth - 1), true
		}
		// Of the leaves, only a struct without a schema can send more than it is given.
		fields, isObject := child.value().(jsonobj.Object)
		return jsonobj.Object{}, isObject && len(fields) == 0
	})
}

// NextValue moves on to another value in the fields on or below a path whose Go type
// parses its own JSON. It reports whether there was one left.
func (d *Draft) NextValue(at crdschema.Path) (moved bool) {
	d.root.walk(func(n *node) bool {
		if !n.path.HasPrefix(at) && !at.HasPrefix(n.path) {
			return false
		}
		// The path does not say which item is refused, so the search goes on with the first alone.
		if n.isSecondItem {
			n.leaveOut()
			moved = true
			return false
		}
		if n.isLeaf() && gotypes.WritesOwnJSON(n.goType()) && n.nextCandidate() {
			moved = true
		}
		return true
	})
	return moved
}
