package ssa

import "sort"

// This file divides a value as the server does, so that objects, keyed lists and sets are all handled alike.

// member is a field of an object or an item of a list, under its key in a [fieldSet].
type member struct {
	key   string
	value any
	// index is that of an item.
	index int
}

// in is what stands in the member's position in another value of the same layout.
func (m member) in(container any) any {
	if items, isList := container.([]any); isList {
		return items[m.index]
	}
	fields, _ := container.(object)
	return fields[m.key[len("f:"):]]
}

// pair is a member of the stored value and of the wanted one. Either may have no value.
type pair struct {
	stored any
	member
}

// divides reports whether the stored value has members that can have different managers.
// A manager holds an atomic value as a whole, so managedFields have nothing below it.
func (p place) divides(stored any) bool {
	switch stored := stored.(type) {
	case object:
		return len(p.shape) > 0 || p.shape == nil || len(stored) == 0
	case []any:
		return p.someItem() != ""
	}
	return false
}

func (p place) isAtomic(stored any) bool {
	_, isObject := stored.(object)
	_, isList := stored.([]any)
	return (isObject || isList) && p.shape != nil && !p.divides(stored)
}

func (p place) someItem() string {
	for key := range p.shape {
		if isItem(key) {
			return key
		}
	}
	return ""
}

// keyNames are those of a keyed list's items. A set has none.
func (p place) keyNames() (names []string) {
	if key := p.someItem(); key != "" && key[0] == 'k' {
		for name := range without(valueOfKey(key)) {
			names = append(names, name)
		}
	}
	return names
}

func (p place) membersOf(value any) (members []member) {
	switch value := value.(type) {
	case object:
		for name, field := range value {
			members = append(members, member{key: "f:" + name, value: field})
		}
		sort.Slice(members, func(i, j int) bool { return members[i].key < members[j].key })
	case []any:
		names := p.keyNames()
		for i, item := range value {
			key := "v:" + string(asJSON(item))
			if len(names) > 0 {
				key = "k:" + string(asJSON(only(item, names...)))
			}
			members = append(members, member{key: key, value: item, index: i})
		}
	}
	return members
}

// pairsOf has the members of both values, or is false if they can only be taken as a whole. wanted may be missing.
// The order is wanted's, and a member that only stored has stays behind the one that it follows.
func (p place) pairsOf(stored, wanted any) (pairs []pair, isDivided bool) {
	_, isList := stored.([]any)
	_, wantsList := wanted.([]any)
	_, wantsObject := wanted.(object)
	isAlike := wanted == nil || (isList && wantsList) || (!isList && wantsObject)
	if !isAlike || !p.divides(stored) {
		return nil, false
	}
	have, want := p.membersOf(stored), p.membersOf(wanted)
	completeKeys(want, have, p.keyNames())
	isWanted := map[string]bool{}
	for _, m := range want {
		isWanted[m.key] = true
	}
	values, followers, last := map[string]any{}, map[string][]pair{}, ""
	for _, m := range have {
		if isWanted[m.key] {
			values[m.key], last = m.value, m.key
		} else {
			followers[last] = append(followers[last], pair{m.value, member{key: m.key}})
		}
	}
	pairs = followers[""]
	for _, m := range want {
		pairs = append(append(pairs, pair{values[m.key], m}), followers[m.key]...)
	}
	return pairs, true
}

// completeKeys finds the stored item that is meant by one which leaves a key field to its default.
func completeKeys(want, have []member, names []string) {
	isTaken := map[string]bool{}
	for _, m := range want {
		isTaken[m.key] = true
	}
	for i, m := range want {
		keys := only(m.value, names...)
		if len(keys) == len(names) {
			continue
		}
		for _, stored := range have {
			complete := only(stored.value, names...)
			// Kubernetes' own ports are TCP by default, and often have a twin for UDP.
			if keys["protocol"] == nil && complete["protocol"] == "UDP" {
				continue
			}
			for name, value := range keys {
				complete[name] = value
			}
			if !isTaken[stored.key] && "k:"+string(asJSON(complete)) == stored.key {
				want[i].key, isTaken[stored.key] = stored.key, true
				break
			}
		}
	}
}

// assemble makes a value like another from those members that have a value.
func assemble(like any, members []member) any {
	fields, items := object{}, []any{}
	for _, m := range members {
		if m.value != nil {
			fields[m.key[len("f:"):]] = m.value
			items = append(items, m.value)
		}
	}
	if _, isList := like.([]any); isList {
		return items
	}
	return fields
}

// onlyAdds reports whether an apply is sure to turn the stored value into the
// target: nothing of it goes or moves, so it does not matter who holds what.
func (p place) onlyAdds(stored, target any) bool {
	if stored == nil || equal(stored, target) {
		return true
	}
	pairs, isDivided := p.pairsOf(stored, target)
	_, isList := stored.([]any)
	if !isDivided {
		_, isObject := stored.(object)
		return target != nil && !isObject && (!isList || p.shape != nil)
	}
	have := p.membersOf(stored)
	for i, m := range pairs {
		hasMoved := isList && i < len(have) && have[i].key != m.key
		if hasMoved || !p.below(m.key).onlyAdds(m.stored, m.value) {
			return false
		}
	}
	return target != nil && len(pairs) >= len(have)
}

// maySplit reports whether a body has only a part of an object that nobody holds.
// managedFields do not show if that is atomic, in which case an apply would drop the rest.
func (p place) maySplit(stored, body any) bool {
	if body == nil {
		return false
	}
	pairs, _ := p.pairsOf(stored, body)
	for _, m := range pairs {
		if (p.shape == nil && m.value == nil) || p.below(m.key).maySplit(m.stored, m.value) {
			return true
		}
	}
	return false
}
