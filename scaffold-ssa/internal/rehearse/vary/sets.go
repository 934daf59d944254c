package vary

import (
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// setter walks a schema along one sample, and lists the edits that set what the sample lacks.
type setter struct {
	*kind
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
	// isSparse says that only what is needed or hinted at is set. That holds in a value from the dictionary, where
	// any more could clash with what is there, and in the second item of a list, which would repeat the first.
	isSparse bool
}

// The sizes of new lists and maps. Two entries of a Go map come out in the same order too often.
const listItems, mapEntries = 2, 3

var (
	// gates are the names of switches without which the other members of a struct do nothing.
	gates = []string{"enabled", "enable"}
	// identifying members are often optional in a schema, and yet a child is not valid without them.
	identifying = []string{"name", "image"}
)

func (s *setter) visitRoot(content jsonobj.Object, root *crdschema.Schema) {
	for _, name := range crdschema.PropertyNames(root) {
		if !jsonobj.IsEnvelope(name) && name != "status" {
			s.visit(spot{place: place{}.member(name, crdschema.Property(root, name)), holder: root, value: content[name]})
		}
	}
	for _, name := range []string{"annotations", "labels"} {
		at := place{}.member("metadata", nil).member(name, textMap())
		if hint := s.hints.at(at.path); hint != nil {
			value := jsonobj.Get(content, "metadata", name)
			s.visit(spot{place: at, holder: root, value: value, isSparse: !hint.isNamed})
		}
	}
}

// visit lists the edits at and below a spot. If the sample lacks the field, it returns the edit that sets it.
func (s *setter) visit(at spot) *edit {
	hint := s.hints.at(at.path)
	if at.isSparse && !at.isNeeded && hint == nil {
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
	case known != nil && (!at.isSparse || at.isNeeded || at.tokens[0] != "metadata"):
		made := s.newSet(at, known)
		s.list(made, at)
		at.value, at.after, at.isSparse = known[0], made, true
		s.visitMembers(at, nil)
		return made
	}
	var empty jsonobj.Value = jsonobj.Object{}
	if at.schema.Type == "array" {
		empty = jsonobj.List{}
	}
	made, fills := s.newSet(at, jsonobj.List{empty}), s.fills
	inside := at
	inside.after = made
	if s.visitMembers(inside, made); s.fills == fills && at.tokens[0] != "metadata" {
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

// visitMembers visits what a struct, a list or a map holds. made is the edit that makes it, if the sample lacks it.
func (s *setter) visitMembers(at spot, made *edit) {
	visit := func(member spot) *edit {
		member.holder, member.after, member.isSparse = at.schema, at.after, member.isSparse || at.isSparse
		member.isNeeded = member.isNeeded && made != nil
		e := s.visit(member)
		if e != nil && member.isNeeded {
			made.needs = append(made.needs, e)
		}
		return e
	}
	given, _ := at.value.(jsonobj.Object)
	items := crdschema.Items(at.schema)
	switch {
	case at.schema.Type == "array" && made == nil:
		if list, _ := at.value.(jsonobj.List); len(list) > 0 && items != nil {
			visit(spot{place: at.item(0), value: list[0]})
		}
	case at.schema.Type == "array":
		for i := 0; i < max(listItems, atLeast(at.schema.MinItems)) && hasRoom(at.schema.MaxItems, i); i++ {
			// An item that may be empty would be no use with only its required members.
			if i == 0 || len(made.needs[0].needs) > 0 || crdschema.IsLeaf(items) || i < atLeast(at.schema.MinItems) {
				visit(spot{place: at.item(i), isNeeded: true, isSparse: i > 0})
			}
			if len(made.needs) == 0 {
				return
			}
		}
	case items != nil:
		keys := s.keysFor(at, given)
		for i, key := range keys {
			isInvented := given[key] == nil && !s.isHintedKey(at, key)
			isSparse := i > 0 && (made != nil || given[key] != nil)
			visit(spot{place: at.member(key, items), value: given[key], isNeeded: isInvented, isSparse: isSparse})
		}
	default:
		names := crdschema.PropertyNames(at.schema)
		if i := slices.IndexFunc(names, func(name string) bool { return isGate(at.schema, name) }); i >= 0 {
			at.after = s.visitGate(at, names[i], given[names[i]], made)
			names = slices.Delete(names, i, i+1)
		}
		for _, name := range names {
			isNeeded := slices.Contains(at.schema.Required, name) || slices.Contains(at.holder.XListMapKeys, name) ||
				(slices.Contains(identifying, name) && at.schema.Properties[name].Type == "string")
			visit(spot{place: at.member(name, crdschema.Property(at.schema, name)), value: given[name], isNeeded: isNeeded})
		}
	}
}

func isGate(holder *crdschema.Schema, name string) bool {
	return slices.Contains(gates, name) && holder.Properties[name].Type == "boolean"
}

// visitGate tries both values of a struct's gate. It returns the edit that the other members must come after.
func (s *setter) visitGate(at spot, name string, given jsonobj.Value, made *edit) *edit {
	gate := spot{place: at.member(name, crdschema.Property(at.schema, name)), value: given, after: at.after}
	if !at.isSparse {
		s.listChoices(gate, jsonobj.List{true, false})
	}
	if given == true {
		return at.after
	}
	on := s.newSet(gate, jsonobj.List{true})
	if made != nil {
		made.needs = append(made.needs, on)
	}
	return on
}

// keysFor lists the keys of a map to visit: one that the sample has, those that hints name, and new ones.
func (s *setter) keysFor(at spot, given jsonobj.Object) []string {
	keys := jsonobj.Keys(given)[:min(1, len(given))]
	for i := len(given); i < mapEntries && hasRoom(at.schema.MaxProperties, i) && !at.isSparse; i++ {
		keys = append(keys, s.expand("$NAME", at.place).(string)+string(rune('a'+i)))
	}
	if hint := s.hints.at(at.path); hint != nil {
		for _, key := range slices.Sorted(maps.Keys(hint.below)) {
			if key != crdschema.Each && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func (s *setter) isHintedKey(at spot, key string) bool {
	hint := s.hints.at(at.path)
	return hint != nil && hint.below[key] != nil
}

func atLeast(bound *int64) int {
	const most = 64
	if bound == nil {
		return 0
	}
	return int(min(*bound, most))
}

func textMap() *crdschema.Schema {
	values := &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &crdschema.Schema{Type: "string"}}
	return &crdschema.Schema{Type: "object", AdditionalProperties: values}
}
