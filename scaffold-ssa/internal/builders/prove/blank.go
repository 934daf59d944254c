package prove

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// blank is an empty value that says something other than a field that is left out.
type blank struct {
	sort blankSort
	path crdschema.Path
	// required says that the field cannot be left out.
	required bool
}

type blankSort int

const (
	// emptyList and emptyMap are required ones.
	emptyList blankSort = iota
	emptyMap
	nullValue
	// emptyStruct is one whose fields may all be left out, and can be owned one by one.
	emptyStruct
)

func (b blank) value() jsonobj.Value {
	switch b.sort {
	case emptyList:
		return jsonobj.List{}
	case nullValue:
		return nil
	}
	return jsonobj.Object{}
}

func (b blank) equal(other blank) bool {
	return b.sort == other.sort && slices.Equal(b.path, other.path)
}

func (b blank) String() string { return b.path.String() + ": " + string(jsonobj.Encode(b.value())) }

func blanksOf(k *project.Kind) []blank {
	var blanks []blank
	for at, s := range crdschema.All(k.Schema()) {
		if len(at) == 0 || jsonobj.IsEnvelope(at[0]) || at[len(at)-1] == crdschema.Each {
			continue
		}
		holder := crdschema.At(k.Schema(), at[:len(at)-1])
		required := slices.Contains(holder.Required, at[len(at)-1])
		add := func(sort blankSort) { blanks = append(blanks, blank{sort: sort, path: at, required: required}) }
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
	return blanks
}

func isPositive(bound *int64) bool { return bound != nil && *bound > 0 }

func canBeEmptied(s *crdschema.Schema) bool {
	return len(s.Properties) > 0 && len(s.Required) == 0 && s.Default == nil && crdschema.SharesMembers(s)
}

// alone is the value that holds nothing but the rest of the blank's path, from a depth on.
func (b blank) alone(s *crdschema.Schema, depth int) jsonobj.Value {
	if depth == len(b.path) {
		return b.value()
	}
	name := b.path[depth]
	inner := b.alone(crdschema.At(s, crdschema.Path{name}), depth+1)
	switch {
	case name != crdschema.Each:
		return jsonobj.Object{name: inner}
	case s.Type == "array":
		return jsonobj.List{inner}
	}
	return jsonobj.Object{anyKey: inner}
}

const anyKey = "key"

// in returns what an object that was made of [blank.alone] has in the blank's place.
func (b blank) in(object jsonobj.Object) (v jsonobj.Value, found bool) {
	v = object
	for _, name := range b.path {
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
