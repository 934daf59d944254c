package vary

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// setter walks a schema along one sample, and lists the edits that set what the sample lacks.
type setter struct {
	*kind
	group *group
	edits []*edit
	// fills counts those of the edits that fill a struct in, as against those that try a switch or a choice.
	fills int
}

// spot is a place that the walk has reached.
type spot struct {
	place
	// holder is the schema of the struct that has the field.
	holder *crdschema.Schema
	// value is what the sample has there, or what an edit has put there.
	value jsonobj.Value
	after *edit
	// isNeeded marks a member without which its new struct is not valid.
	isNeeded bool
	// isSparse says that only what is needed or hinted at is set. That holds in a value that the dictionary knows,
	// where any more could clash with what is there.
	isSparse bool
	// repeat counts the items before this one, in the new lists and maps on the way. A later item only gets what
	// it needs, and starts at another value.
	repeat int
}

func (s *setter) visitRoot(content jsonobj.Object, root *crdschema.Schema) {
	for _, name := range crdschema.PropertyNames(root) {
		if !jsonobj.IsEnvelope(name) && name != "status" {
			at := place{}.member(name, crdschema.Property(root, name))
			s.visit(spot{place: at, holder: root, value: content[name]})
		}
	}
	for _, name := range []string{"annotations", "labels"} {
		at := place{}.member("metadata", nil).member(name, textMap())
		if hint := s.hints.at(at.path); hint != nil {
			isWhole := hint.isNamed || hint.below[crdschema.Each] != nil
			value := jsonobj.Get(content, "metadata", name)
			s.visit(spot{place: at, holder: root, value: value, isSparse: !isWhole})
		}
	}
}

// visit lists the edits at and below a spot. If the sample lacks the field, it returns the edit that sets it.
func (s *setter) visit(at spot) *edit {
	hint := s.hints.at(at.path)
	if !at.isNeeded && (at.repeat > 0 || (at.isSparse && hint == nil)) {
		return nil
	}
	if crdschema.IsLeaf(at.schema) {
		return s.visitLeaf(at)
	}
	if list, isList := at.value.(jsonobj.List); isList && len(list) == 0 {
		at.value = nil
	}
	known, isKnown := s.lookUp(at.place, at.holder)
	switch {
	case at.value != nil:
		s.addKnownMembers(at, known)
		at.isSparse = at.isSparse || isKnown
		s.visitMembers(at, nil)
		return nil
	case !at.isNeeded && (s.isGiven(at.path) || (isKnown && known == nil && hint == nil)):
		return nil
	case known != nil && (!at.isSparse || at.tokens[0] != "metadata"):
		made := s.newSet(at, known)
		s.list(made, at)
		at.value, at.after, at.isSparse = known[0], made, true
		s.visitMembers(at, nil)
		return made
	}
	listedBefore := len(s.edits)
	made := s.visitNew(at)
	if isKnown && known == nil {
		distrust(made, s.edits[listedBefore:])
	}
	return made
}

// distrust marks a field against which the dictionary advises. It is tried apart from all others, and soon given up.
func distrust(made *edit, within []*edit) {
	made.setbacks = maxSetbacks - costlySetback
	for _, e := range within {
		if e.verb == set {
			e.batch = made.id()
		}
	}
}

// visitNew makes an empty struct, list or map, and visits its members.
func (s *setter) visitNew(at spot) *edit {
	var empty jsonobj.Value = jsonobj.Object{}
	if at.schema.Type == "array" {
		empty = jsonobj.List{}
	}
	made, fills := s.newSet(at, jsonobj.List{empty}), s.fills
	inside := at
	inside.after = made
	if hint := s.hints.at(at.path); hint != nil && hint.below == nil && at.repeat == 0 {
		inside.isSparse = false // the source uses all of it
	}
	if s.visitMembers(inside, made); s.fills == fills && at.tokens[0] != "metadata" {
		// No member's edit would bring the struct along.
		s.list(made, at)
	}
	return made
}

// addKnownMembers completes a struct of the sample from the dictionary's value. It adds no struct, since those are
// often alternatives to one that is there, as the handlers of a probe are.
func (s *setter) addKnownMembers(at spot, known []jsonobj.Value) {
	given, isObject := at.value.(jsonobj.Object)
	if !isObject || known == nil || at.isSparse {
		return
	}
	members, _ := known[0].(jsonobj.Object)
	for _, name := range jsonobj.Keys(members) {
		member := spot{place: at.member(name, crdschema.Member(at.schema, name)), after: at.after}
		if given[name] == nil && len(member.schema.Properties) == 0 && s.hints.at(member.path) == nil {
			s.list(s.newSet(member, jsonobj.List{members[name]}), member)
		}
	}
}

// isGiven reports whether another sample sets a field, so that its variations will go there. An urgent field may only
// matter together with what this group has, so for that the other groups do not count.
func (s *setter) isGiven(path crdschema.Path) bool {
	others := s.group.samples
	if s.hints.worthOf(path) != urgent {
		others = s.samples()
	}
	return slices.ContainsFunc(others, func(other *sample) bool { return hasValue(other.content, path) })
}

func textMap() *crdschema.Schema {
	values := &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &crdschema.Schema{Type: "string"}}
	return &crdschema.Schema{Type: "object", AdditionalProperties: values}
}

func (s *setter) newSet(at spot, values jsonobj.List) *edit {
	e := &edit{place: at.place, verb: set, phase: filling, values: values, after: at.after}
	e.progress = s.progressOf(e)
	return e
}

// list adds an edit that fills a field in. One that its struct needs comes with that struct. It is only listed if a
// hint names it, so that the struct is worth as much.
func (s *setter) list(e *edit, at spot) {
	if at.isNeeded && (at.repeat > 0 || s.hints.at(e.path) == nil) {
		return
	}
	switch {
	case at.isSparse: // it may clash with what is around it
	case isCount(e.place):
		e.phase, e.batch = resizing, "counts"
	case e.depth() <= 1 && !e.isEmpty():
		e.batch = topBatch
	default:
		e.batch = e.top()
	}
	s.edits = append(s.edits, e)
	s.fills++
}
