package vary

import (
	"slices"
	"strconv"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// Field is a node of a sample, with what its CRD says of it.
type Field struct {
	run.Node
	// Schema is never nil: a field that the CRD does not describe may hold anything.
	Schema *crdschema.Schema
	// SchemaPath is the path by which a [Hint] would name the field.
	SchemaPath crdschema.Path

	isOptional bool
	// isAlone marks the only member of an optional struct. Dropping it would repeat the drop of that struct.
	isAlone bool
}

// WalkFields visits what a user writes: the labels, the annotations, and all outside the metadata and the status.
func WalkFields(content jsonobj.Object, root *crdschema.Schema, visit func(Field) (descend bool)) {
	fields := map[run.Path]Field{"": {Node: run.Node{Value: content}, Schema: root}}
	run.Walk(content, func(at run.Node) bool {
		parent := fields[at.Path.Parent()]
		name := at.Tokens[len(at.Tokens)-1]
		at.Tokens = slices.Clone(at.Tokens)
		f := Field{Node: at, Schema: crdschema.Member(parent.Schema, name), SchemaPath: parent.SchemaPath.To(name)}
		if f.Schema == nil || at.Tokens[0] == "metadata" {
			f.Schema = crdschema.Anything()
		}
		f.isOptional = !at.IsListKey && !slices.Contains(parent.Schema.Required, name) && at.Path != run.PathOf("spec")
		switch siblings := parent.Value.(type) {
		case jsonobj.List:
			f.isOptional = len(siblings) > 1 && name == strconv.Itoa(len(siblings)-1)
			f.SchemaPath = parent.SchemaPath.To(crdschema.Each)
		case jsonobj.Object:
			f.isAlone = len(siblings) == 1 && parent.isOptional && at.Tokens[0] != "metadata"
		}
		fields[at.Path] = f
		switch at.Tokens[0] {
		case "apiVersion", "kind", "status":
			return false
		case "metadata":
			if len(at.Tokens) < 3 {
				return len(at.Tokens) == 1 || name == "labels" || name == "annotations"
			}
		}
		return visit(f)
	})
}

// Smallest cuts a sample down to what its CRD requires.
func Smallest(s run.Sample) Variation {
	var drops []*edit
	WalkFields(s.Object.Object, s.Kind.Schema(), func(f Field) bool {
		if f.isOptional {
			drops = append(drops, &edit{place: placeOf(f), verb: dropped})
		}
		// It goes no deeper: of a required field such as a Pod template, the child's own Kind requires most parts.
		return !f.isOptional && len(f.Tokens) < 2
	})
	return Variation{
		Content: edited(s.Object.Object, drops),
		When:    "after all optional fields are dropped",
		Back:    "after all optional fields are put back",
		With:    "without its optional fields",
		IsDrop:  true,
	}
}

// place is where a field is, or would be, in one sample.
type place struct {
	// tokens are the names and indexes that lead to the field, and name is how a report shows them.
	tokens []string
	name   run.Path
	// path has [crdschema.Each] for an index. It has a map's key as it is, since a hint may name one.
	path   crdschema.Path
	schema *crdschema.Schema
}

func placeOf(f Field) place {
	return place{tokens: f.Tokens, name: f.Path, path: f.SchemaPath, schema: f.Schema}
}

func (p place) member(name string, schema *crdschema.Schema) place {
	return place{append(slices.Clip(p.tokens), name), p.name.Field(name), p.path.To(name), schema}
}

func (p place) item(index int) place {
	token := strconv.Itoa(index)
	tokens := append(slices.Clip(p.tokens), token)
	return place{tokens, p.name.Append("[" + token + "]"), p.path.To(crdschema.Each), crdschema.Items(p.schema)}
}

func (p place) last() string { return p.tokens[len(p.tokens)-1] }

// depth is 1 for a field of the spec, and for one at the top of a Kind that has no spec.
func (p place) depth() int {
	if p.tokens[0] == "spec" {
		return len(p.tokens) - 1
	}
	return len(p.tokens)
}

// top is the field of the spec in which the place lies.
func (p place) top() string {
	return run.PathOf(p.tokens[:min(len(p.tokens), len(p.tokens)-p.depth()+1)]...).String()
}

// hasValue reports whether v has a value other than its type's zero, at or below a path.
func hasValue(v jsonobj.Value, at crdschema.Path) bool {
	switch v := v.(type) {
	case jsonobj.List:
		return slices.ContainsFunc(v, func(item jsonobj.Value) bool { return hasValue(item, at[min(1, len(at)):]) })
	case jsonobj.Object:
		if len(at) > 0 && at[0] != crdschema.Each {
			return hasValue(v[at[0]], at[1:])
		}
		for _, member := range v {
			if hasValue(member, at[min(1, len(at)):]) {
				return true
			}
		}
		return false
	}
	return len(at) == 0 && !slices.Contains(jsonobj.List{nil, "", false, int64(0), 0.0}, v)
}
