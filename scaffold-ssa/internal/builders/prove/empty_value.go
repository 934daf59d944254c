package prove

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// emptyValue is a [], {} or null that the CRD allows at a path, and that means something other
// than leaving the field out. Builders omit empty fields, so they may be unable to send it.
type emptyValue struct {
	kind emptyKind
	path crdschema.Path
	// required says that the field cannot be left out.
	required bool
}

type emptyKind int

const (
	// emptyList and emptyMap count only for required fields.
	emptyList emptyKind = iota
	emptyMap
	nullValue
	// emptyStruct is a struct that is not atomic, and whose fields are all optional.
	emptyStruct
)

func (e emptyValue) value() jsonobj.Value {
	switch e.kind {
	case emptyList:
		return jsonobj.List{}
	case nullValue:
		return nil
	}
	return jsonobj.Object{}
}

func (e emptyValue) equal(other emptyValue) bool {
	return e.kind == other.kind && slices.Equal(e.path, other.path)
}

func (e emptyValue) String() string {
	return e.path.String() + ": " + string(jsonobj.Encode(e.value()))
}

func emptyValuesOf(k *project.Kind) []emptyValue {
	var empties []emptyValue
	for at, s := range crdschema.All(k.Schema()) {
		if len(at) == 0 || jsonobj.IsEnvelope(at[0]) || at[len(at)-1] == crdschema.Each {
			continue
		}
		holder := crdschema.At(k.Schema(), at[:len(at)-1])
		required := slices.Contains(holder.Required, at[len(at)-1])
		add := func(kind emptyKind) { empties = append(empties, emptyValue{kind: kind, path: at, required: required}) }
		isCollection := crdschema.Items(s) != nil
		switch {
		case s.Nullable:
			add(nullValue)
		case isPositive(s.MinItems) || isPositive(s.MinProperties):
		case isCollection && required && s.Type == "array":
			add(emptyList)
		case isCollection && required:
			add(emptyMap)
		case canBeEmptied(s) && !slices.Contains(at, crdschema.Each) && !crdschema.IsInAtomic(k.Schema(), at):
			add(emptyStruct)
		}
	}
	return empties
}

func isPositive(bound *int64) bool { return bound != nil && *bound > 0 }

func canBeEmptied(s *crdschema.Schema) bool {
	return len(s.Properties) > 0 && len(s.Required) == 0 && s.Default == nil && crdschema.SharesMembers(s)
}

// wrap returns the smallest value that has the empty value at its path, such as {"spec":
// {"hosts": []}}. s is the schema at the given depth of the path.
func (e emptyValue) wrap(s *crdschema.Schema, depth int) jsonobj.Value {
	if depth == len(e.path) {
		return e.value()
	}
	name := e.path[depth]
	inner := e.wrap(crdschema.At(s, crdschema.Path{name}), depth+1)
	switch {
	case name != crdschema.Each:
		return jsonobj.Object{name: inner}
	case s.Type == "array":
		return jsonobj.List{inner}
	}
	return jsonobj.Object{anyKey: inner}
}

const anyKey = "key"

// valueIn returns what is at the empty value's path, in an object that was built from [emptyValue.wrap].
func (e emptyValue) valueIn(object jsonobj.Object) (v jsonobj.Value, found bool) {
	v = object
	for _, name := range e.path {
		if items, isList := v.(jsonobj.List); isList && len(items) > 0 {
			v = items[0]
			continue
		}
		if name == crdschema.Each {
			name = anyKey
		}
		fields, _ := v.(jsonobj.Object)
		if v, found = fields[name]; !found {
			return nil, false
		}
	}
	return v, true
}
