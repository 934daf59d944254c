package specimen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/celrule"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// variation changes a draft at the field under test, to make an edge case of it.
type variation func(at *node)

// variations lists ways to vary a field whose schema is about to change, the likeliest to break first. newSchema is nil
// if the field is removed.
func (n *node) variations(newSchema *crdschema.Schema) []variation {
	newSchema = cmp.Or(newSchema, n.schema)
	all := []variation{
		func(*node) {},
		(*node).turnMembersOn,
	}
	if n.parent != nil && n.name != crdschema.Each && !slices.Contains(n.parent.schema.Required, n.name) {
		all = append(all, (*node).ban)
	}
	var rules []string
	for _, rule := range newSchema.XValidations {
		if !slices.ContainsFunc(n.schema.XValidations, func(old celrule.Rule) bool { return old.Rule == rule.Rule }) {
			rules = append(rules, rule.Rule)
		}
	}
	for _, rule := range n.schema.XValidations {
		if len(rules) > 0 {
			rules = append(rules, rule.Rule) // a value that an old rule names may be one that a new rule refuses
		}
	}
	text := strings.Join(rules, " ")
	all = append(all, n.ownVariations(newSchema, text)...)
	for _, constraint := range crdschema.Constraints(newSchema) {
		text += " " + strings.Join(namesIn(constraint), " ")
	}
	if strings.TrimSpace(text) != "" {
		all = append(all, n.mentionedVariations(text)...)
	}
	return all
}

// namesIn lists the fields that the branches of an anyOf, oneOf or not mention.
func namesIn(constraint crdschema.Schema) []string {
	names := slices.Concat(constraint.Required, crdschema.PropertyNames(&constraint))
	for _, branch := range slices.Concat(constraint.AnyOf, constraint.OneOf) {
		names = append(names, namesIn(branch)...)
	}
	if constraint.Not != nil {
		names = append(names, namesIn(*constraint.Not)...)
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

// ownVariations vary the field itself: its value, its number of items, and its unknown fields.
func (n *node) ownVariations(newSchema *crdschema.Schema, rules string) []variation {
	var all []variation
	if n.parent != nil {
		for _, v := range n.edgeValues(newSchema, rules) {
			all = append(all, func(at *node) { at.pin(v) })
		}
	}
	if n.isCollection() {
		for _, count := range edgeSizes(n.schema, newSchema, rules) {
			all = append(all, func(at *node) { at.resize(count) })
		}
	}
	if n.schema.Type == "object" && !n.isCollection() && crdschema.KeepsUnknown(n.schema) {
		names := slices.DeleteFunc(crdschema.PropertyNames(newSchema), func(name string) bool {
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
		n.pin(jsonobj.With(n.value().(jsonobj.Object), v, name))
		return
	}
	member := n.newField(name)
	member.schema = crdschema.Anything()
	member.pin(v)
	n.children = append(n.members(), member)
}

// mentionedVariations vary the fields that rules mention: each alone, in pairs, and with the values in the rules.
func (n *node) mentionedVariations(rules string) []variation {
	mentioned := n.mentionedIn(rules)
	// Each variation runs on a new draft, so a field is found again by its index. Only list items can shift that.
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
		alone = append(alone, func(at *node) { pick(at, i).require() })
		for j := range i {
			pairs = append(pairs, func(at *node) {
				pick(at, i).require()
				pick(at, j).require()
			})
		}
		var own []variation
		for _, vary := range field.ownVariations(field.schema, rules) {
			own = append(own, func(at *node) {
				if member := pick(at, i); member.path.String() == field.path.String() {
					member.require()
					vary(member)
				}
			})
		}
		values = append(values, own)
	}
	return append(alone, interleave(append(values, pairs))...)
}

// interleave takes the first element of each list, then the second of each, and so on.
func interleave[T any](lists [][]T) []T {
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
