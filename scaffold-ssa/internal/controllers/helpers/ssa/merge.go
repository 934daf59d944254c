package ssa

import "strings"

// This file works out what the classic call would have sent. It sends nothing.

// merged is a desired object, put into the stored one.
type merged struct {
	// target is all that the object is to be, and body is what the owner applies of that.
	target, body object
	// revised are the parts in which the owner wants something else than it has applied, whatever the values
	// say: it has dropped a field, or sets one that it had left to its default.
	revised paths
}

func merge(root place, stored object, d desire) merged {
	var m merged
	target, body := m.merge(root, nil, stored, d.All, d.Chosen)
	m.target, m.body = without(target), without(body)
	return m
}

func (m *merged) merge(p place, path []string, stored, desired, chosen any) (target, body any) {
	isMissing := desired == nil || desired == (null{})
	switch {
	case len(p.named.deeper) > 0 && p.isAtomic(stored):
		// Paths name a part of an atomic value. The rest stays, and must be applied along with it.
		target, _ = new(merged).merge(p.opened(), path, stored, desired, chosen)
		if equal(target, stored) && !p.isOurs() {
			return stored, nil
		}
		return target, target
	case isMissing:
		if rest := m.rest(p, path, stored); rest != nil {
			return rest, nil
		}
		return desired, desired
	}

	pairs, isDivided := p.pairsOf(stored, desired)
	if !isDivided {
		if chosen == nil && stored != nil && !p.named.covers && !p.isOurs() {
			return stored, nil
		}
		if chosen != nil && isScalar(stored) && !p.isOurs() && p.theirs == nil {
			m.revised = append(m.revised, partOf(path))
		}
		return desired, desired
	}
	var targets, bodies []member
	for _, pair := range pairs {
		var isChosen any
		if pair.value != nil && chosen != nil {
			isChosen = pair.in(chosen)
		}
		target, body := m.merge(p.below(pair.key), stepped(path, pair.key), pair.stored, pair.value, isChosen)
		targets = append(targets, member{key: pair.key, value: target})
		bodies = append(bodies, member{key: pair.key, value: withKeys(pair.member, body)})
	}
	if body = assemble(stored, bodies); isEmpty(body) && chosen == nil && !p.isOurs() {
		body = nil
	}
	return assemble(stored, targets), body
}

// rest is what stays of a stored value that the desired object lacks: what others hold, and nothing of the owner's.
func (m *merged) rest(p place, path []string, stored any) any {
	if stored == nil {
		return nil
	}
	if p.applied != nil {
		m.revised = append(m.revised, partOf(path))
	}
	switch {
	case p.theirs == nil && (p.isOurs() || p.resets.covers):
		return nil
	case p.theirs == nil && p.named.covers && equal(stored, []any{}): // managedFields do not show who has applied that
		return nil
	case !p.isOurs() && len(p.resets.deeper) == 0:
		return stored
	}
	pairs, isDivided := p.pairsOf(stored, nil)
	if !isDivided || len(pairs) == 0 {
		return stored
	}
	var kept []member
	for _, pair := range pairs {
		value, _ := m.merge(p.below(pair.key), stepped(path, pair.key), pair.stored, nil, nil)
		kept = append(kept, member{key: pair.key, value: value})
	}
	// An item goes with its owner, even if another manager has set a field in it.
	isOwnItem := isItem(path[len(path)-1]) && p.isOurs() && p.theirs[itself] == nil
	if rest := assemble(stored, kept); !isEmpty(rest) && !isOwnItem {
		return rest
	}
	return nil
}

func stepped(path []string, key string) []string {
	if !isItem(key) {
		key = key[len("f:"):]
	}
	return append(path[:len(path):len(path)], key)
}

// opened is an atomic value as if it were divided. The keys of a list are those that Paths use.
func (p place) opened() place {
	keys := object{}
	for _, steps := range p.named.deeper {
		for _, pair := range strings.Split(steps[0], ",") {
			if name, value, isKey := strings.Cut(pair, "="); isKey {
				keys[name] = value
			}
		}
	}
	someItem := "v:0"
	if len(keys) > 0 {
		someItem = "k:" + string(asJSON(keys))
	}
	return place{shape: fieldSet{someItem: {}}, named: p.named, resets: p.named}
}

// withKeys adds to what is applied of a list's item the fields by which the server finds it.
func withKeys(item member, body any) any {
	fields, isObject := body.(object)
	if !isObject || item.key[0] != 'k' {
		return body
	}
	fields = without(fields)
	for name := range without(valueOfKey(item.key)) {
		if key := only(item.value, name)[name]; key != nil {
			fields[name] = key
		}
	}
	return fields
}
