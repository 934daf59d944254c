package specimen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/celrule"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// variation changes a draft at the place.
type variation func(at *node)

// variations lists ways to vary a field that is about to get another schema, or none. The likeliest come first.
func (n *node) variations(is *crdschema.Schema) []variation {
	is = cmp.Or(is, n.schema)
	all := []variation{
		func(*node) {},
		(*node).turnMembersOn,
	}
	if n.parent != nil && n.name != crdschema.Each && !slices.Contains(n.parent.schema.Required, n.name) {
		all = append(all, (*node).leaveOut)
	}
	var rules []string
	for _, rule := range is.XValidations {
		if !slices.ContainsFunc(n.schema.XValidations, func(old celrule.Rule) bool { return old.Rule == rule.Rule }) {
			rules = append(rules, rule.Rule)
		}
	}
	for _, rule := range n.schema.XValidations {
		if len(rules) > 0 {
			rules = append(rules, rule.Rule) // what it allowed by name may be what the new one does not
		}
	}
	text := strings.Join(rules, " ")
	all = append(all, n.ownVariations(is, text)...)
	for _, condition := range crdschema.Apart(is) {
		text += " " + strings.Join(namesIn(condition), " ")
	}
	if strings.TrimSpace(text) != "" {
		all = append(all, n.mentionedVariations(text)...)
	}
	return all
}

// namesIn lists the fields that the branches of an anyOf, oneOf or not speak of.
func namesIn(condition crdschema.Schema) []string {
	names := slices.Concat(condition.Required, crdschema.PropertyNames(&condition))
	for _, branch := range slices.Concat(condition.AnyOf, condition.OneOf) {
		names = append(names, namesIn(branch)...)
	}
	if condition.Not != nil {
		names = append(names, namesIn(*condition.Not)...)
	}
	return names
}

func (n *node) turnMembersOn() {
	for _, child := range n.members() {
		if !child.on {
			child.turnOn(onlyRequired)
		}
		if n.isCollection() {
			child.turnMembersOn()
		}
	}
}

func (n *node) leaveOut() {
	n.on = false
	n.banned = true
}

// fix gives a field one value, which no repair changes.
func (n *node) fix(v jsonobj.Value) {
	n.insist()
	n.schema = &crdschema.Schema{}
	n.children = nil
	n.values = []jsonobj.Value{v}
	n.choice = 0
}

// ownVariations give the field itself other values, sizes and unknown members.
func (n *node) ownVariations(is *crdschema.Schema, rules string) []variation {
	var all []variation
	if n.parent != nil {
		for _, v := range n.edgeValues(is, rules) {
			all = append(all, func(at *node) { at.fix(v) })
		}
	}
	if n.isCollection() {
		for _, count := range edgeSizes(n.schema, is, rules) {
			all = append(all, func(at *node) { at.resize(count) })
		}
	}
	if n.schema.Type == "object" && !n.isCollection() && crdschema.KeepsUnknown(n.schema) {
		names := slices.DeleteFunc(crdschema.PropertyNames(is), func(name string) bool {
			return crdschema.Property(n.schema, name) != nil
		})
		for _, v := range oneOfEachType {
			for _, name := range append(names, "unknown") {
				all = append(all, func(at *node) { at.addUnknown(name, v) })
			}
		}
	}
	return all
}

func (n *node) resize(count int) {
	n.children = []*node{}
	for i := range count {
		item := n.newItem(i)
		item.turnOn(onlyRequired)
		n.children = append(n.children, item)
	}
}

func (n *node) addUnknown(name string, v jsonobj.Value) {
	if n.isLeaf() {
		n.fix(jsonobj.With(n.value().(jsonobj.Object), v, name))
		return
	}
	member := n.newField(name)
	member.schema = crdschema.Anything()
	member.fix(v)
	n.children = append(n.members(), member)
}

// mentionedVariations try the fields that rules speak of: each alone, in pairs, and with the values that they name.
func (n *node) mentionedVariations(rules string) []variation {
	mentioned := n.mentionedIn(rules)
	// Drafts of one object have the same nodes in the same order, but for the items that they were given.
	pick := func(at *node, i int) *node {
		own := at.mentionedIn(rules)
		if i >= len(own) {
			return at
		}
		return own[i]
	}
	var alone, pairs []variation
	var values [][]variation
	for i, field := range mentioned {
		alone = append(alone, func(at *node) { pick(at, i).insist() })
		for j := range i {
			pairs = append(pairs, func(at *node) {
				pick(at, i).insist()
				pick(at, j).insist()
			})
		}
		var own []variation
		for _, vary := range field.ownVariations(field.schema, rules) {
			own = append(own, func(at *node) {
				if member := pick(at, i); member.path.String() == field.path.String() {
					member.insist()
					vary(member)
				}
			})
		}
		values = append(values, own)
	}
	return append(alone, inTurns(append(values, pairs))...)
}

// inTurns takes the first of each list, then the second of each, and so on.
func inTurns[T any](lists [][]T) []T {
	var all []T
	for i := 0; slices.ContainsFunc(lists, func(list []T) bool { return i < len(list) }); i++ {
		for _, list := range lists {
			if i < len(list) {
				all = append(all, list[i])
			}
		}
	}
	return all
}
