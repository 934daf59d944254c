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

	// holder is the schema of the struct, list or map that has the field.
	holder     *crdschema.Schema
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
		f.holder = parent.Schema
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
