package vary

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// The sizes of new lists and maps. Two entries of a Go map come out in the same order too often.
const listItems, mapEntries = 2, 3

var (
	// gates are the names of switches without which the other members of a struct do nothing.
	gates = []string{"enabled", "enable"}
	// identifying members are often optional in a schema, and yet a child is not valid without them.
	identifying = []string{"name", "image"}
)

// visitMembers visits what a struct, a list or a map holds. made is the edit that makes it, if the sample lacks it.
func (s *setter) visitMembers(at spot, made *edit) {
	switch {
	case at.schema.Type == "array":
		s.visitItems(at, made)
	case crdschema.Items(at.schema) != nil:
		s.visitEntries(at, made)
	default:
		s.visitFields(at, made)
	}
}

// visitMember passes on what a member inherits from its holder. If it is needed, the holder's edit gets to know that.
func (s *setter) visitMember(holder spot, made *edit, member spot) {
	member.holder, member.after, member.isSparse = holder.schema, holder.after, holder.isSparse
	member.repeat += holder.repeat
	member.isNeeded = member.isNeeded && made != nil
	if e := s.visit(member); e != nil && member.isNeeded {
		made.needs = append(made.needs, e)
	}
}

func (s *setter) visitItems(at spot, made *edit) {
	given, _ := at.value.(jsonobj.List)
	count, wanted := len(given), s.lengthFor(at.path)
	if count > 0 {
		// The other items would only repeat the first.
		s.visitMember(at, nil, spot{place: at.item(0), value: given[0]})
	} else if made != nil {
		count, wanted = max(1, atLeast(at.schema.MinItems)), max(wanted, listItems)
		for i := range count {
			s.visitMember(at, made, spot{place: at.item(i), isNeeded: true, repeat: i})
		}
	}
	// A further item is an edit of its own, so that the list can do without it if it is refused as a duplicate.
	for i := count; i < wanted && hasRoom(at.schema.MaxItems, i) && at.repeat == 0 && !at.isSparse; i++ {
		e := s.visit(spot{place: at.item(i), holder: at.schema, after: at.after, isNeeded: true, repeat: i})
		if e == nil || (e.isEmpty() && len(e.needs) == 0) {
			return
		}
		e.batch, at.after = e.top(), e
		s.edits = append(s.edits, e)
	}
}

// lengthFor is one more than the largest small number with which the source compares the length of a list, or 0.
func (s *setter) lengthFor(list crdschema.Path) int {
	const longest = 10
	length := 0
	if hint := s.hints.at(list); hint != nil {
		for _, v := range hint.values {
			if number, isNumber := v.(int64); isNumber && number < longest {
				length = max(length, int(number)+1)
			}
		}
	}
	return length
}

// visitEntries visits one entry of a map that the sample has, new ones, and those that hints name.
func (s *setter) visitEntries(at spot, made *edit) {
	given, _ := at.value.(jsonobj.Object)
	keys := jsonobj.Keys(given)[:min(1, len(given))]
	if hint := s.hints.at(at.path); hint != nil {
		keys = slices.AppendSeq(keys, maps.Keys(hint.below))
	}
	slices.Sort(keys)
	values := crdschema.Items(at.schema)
	for _, key := range slices.Compact(keys) {
		if key != crdschema.Each {
			s.visitMember(at, made, spot{place: at.member(key, values), value: given[key]})
		}
	}
	for i := len(given); i < mapEntries && hasRoom(at.schema.MaxProperties, i) && !at.isSparse; i++ {
		entry := spot{place: at.member(fmt.Sprintf("%s%c", s.expand("$NAME", at.place), 'a'+i), values), isNeeded: true}
		if made != nil {
			entry.repeat = i
		}
		s.visitMember(at, made, entry)
	}
}

func (s *setter) visitFields(at spot, made *edit) {
	given, _ := at.value.(jsonobj.Object)
	member := func(name string) spot {
		return spot{place: at.member(name, crdschema.Property(at.schema, name)), value: given[name]}
	}
	switches, names := partition(crdschema.PropertyNames(at.schema), func(name string) bool {
		return slices.Contains(gates, name) && at.schema.Properties[name].Type == "boolean"
	})
	for _, name := range switches {
		at.after = s.visitGate(at, made, member(name))
	}
	needed, others := partition(names, func(name string) bool {
		return slices.Contains(at.schema.Required, name) || slices.Contains(at.holder.XListMapKeys, name) ||
			(slices.Contains(identifying, name) && at.schema.Properties[name].Type == "string")
	})
	for i, name := range append(needed, others...) {
		field := member(name)
		field.isNeeded = i < max(len(needed), atLeast(at.schema.MinProperties)-len(switches))
		s.visitMember(at, made, field)
	}
}

// visitGate tries both values of a struct's gate. It returns the edit that the other members must come after.
func (s *setter) visitGate(holder spot, made *edit, gate spot) *edit {
	gate.after = holder.after
	isHinted := s.hints.at(gate.path) != nil
	if holder.repeat == 0 && (!holder.isSparse || isHinted) {
		if made == nil || isHinted {
			s.listChoices(gate, jsonobj.List{true}) // otherwise it comes with the struct
		}
		s.listChoices(gate, jsonobj.List{false})
	}
	if gate.value == true {
		return holder.after
	}
	on := s.newSet(gate, jsonobj.List{true})
	if made != nil {
		made.needs = append(made.needs, on)
	}
	return on
}

func atLeast(bound *int64) int {
	const most = 64
	if bound == nil {
		return 0
	}
	return int(min(*bound, most))
}
