package specimen

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// maxValuesTried limits how many of a leaf's candidates are tried to satisfy a rule on its struct.
const maxValuesTried = 8

// attempt is one change to a draft that may satisfy a rule. It returns a function that reverts the change.
type attempt func() (undo func())

// planAttempts lists changes to the fields that a node's broken rules mention, the most promising first.
func (n *node) planAttempts(messages []string, fill fillMode) []attempt {
	rules := n.brokenRules(messages)
	mentioned := n.mentionedIn(rules)

	newKeys := n.keyAttempts("self", rules, fill)
	var newValues []attempt
	var droppable, absent []*node
	for _, field := range mentioned {
		newKeys = append(newKeys, field.keyAttempts(field.name, rules, fill)...)
		newValues = append(newValues, field.valueAttempts()...)
		switch {
		case field.inObject() && !field.required:
			droppable = append(droppable, field)
		case !field.inObject() && !field.banned && field.name != crdschema.Each:
			absent = append(absent, field)
		}
	}
	// Drop the fields with the least inside them first.
	slices.SortStableFunc(droppable, func(a, b *node) int { return a.size() - b.size() })

	var adds []attempt
	lastResorts := []attempt{dropping(droppable...), adding(fill, absent...)}
	for i, field := range absent {
		adds = append(adds, adding(fill, field))
		for _, other := range absent[:i] {
			lastResorts = append(lastResorts, adding(fill, field, other))
		}
	}
	// The fullest object usually breaks a rule by having too many fields, and the smallest by having too few.
	if fill == allAllowed {
		return slices.Concat(newKeys, dropAttempts(droppable), newValues, adds, lastResorts)
	}
	return slices.Concat(newKeys, adds, newValues, dropAttempts(droppable), lastResorts)
}

// brokenRules returns one text in which to look for field names: the node's CEL rules that the server's messages quote.
// With fewer such rules than messages, something else is broken too. The text then has all the node's rules, and the
// field names in its oneOf, anyOf and allOf.
func (n *node) brokenRules(messages []string) string {
	joined := strings.Join(messages, " ")
	var broken, every []string
	for _, rule := range n.schema.XValidations {
		every = append(every, rule.Rule)
		if strings.Contains(joined, rule.Rule) || (rule.Message != "" && strings.Contains(joined, rule.Message)) {
			broken = append(broken, rule.Rule)
		}
	}
	if len(broken) >= len(messages) {
		return strings.Join(broken, " ")
	}
	for _, branch := range slices.Concat(n.schema.OneOf, n.schema.AnyOf, n.schema.AllOf) {
		every = slices.Concat(every, branch.Required, crdschema.PropertyNames(&branch))
	}
	return strings.Join(every, " ")
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

// withoutPunctuation lets a field name match CEL's escaped form of it: both a-b and a__dash__b become ab. A name with
// two underscores does not match, which only costs the search some attempts.
var withoutPunctuation = strings.NewReplacer(
	"__dash__", "", "__dot__", "", "__slash__", "", "__", "",
	"-", "", ".", "", "/", "")

// mentionedIn lists n's fields whose names occur in rules, and in the same way the fields of those. List items and map
// entries always count as mentioned. If rules is empty, all of n's own fields do.
func (n *node) mentionedIn(rules string) []*node {
	words := map[string]bool{}
	for _, word := range identifier.FindAllString(rules, -1) {
		words[withoutPunctuation.Replace(word)] = true
	}
	var mentioned []*node
	var collect func(parent *node)
	collect = func(parent *node) {
		takeAll := parent == n && len(words) == 0
		for _, child := range parent.members() {
			if takeAll || child.name == crdschema.Each || words[withoutPunctuation.Replace(child.name)] {
				mentioned = append(mentioned, child)
				collect(child)
			}
		}
	}
	collect(n)
	return mentioned
}

// valueAttempts returns an attempt for each other candidate value of a leaf.
func (n *node) valueAttempts() []attempt {
	if !n.inObject() || !n.isLeaf() {
		return nil
	}
	var attempts []attempt
	current := n.choice
	for choice := range min(len(n.candidates()), maxValuesTried) {
		if choice == current {
			continue
		}
		attempts = append(attempts, func() (undo func()) {
			n.choice = choice
			return func() { n.choice = current }
		})
	}
	return attempts
}

// dropAttempts drops each field alone. Then it drops all fields but one, in case they exclude each other.
func dropAttempts(fields []*node) []attempt {
	var attempts []attempt
	for _, field := range fields {
		attempts = append(attempts, dropping(field))
	}
	for _, kept := range slices.Backward(fields) {
		others := slices.DeleteFunc(slices.Clone(fields), func(field *node) bool {
			return field.contains(kept) || kept.contains(field)
		})
		if len(others) > 1 {
			attempts = append(attempts, dropping(others...))
		}
	}
	return attempts
}

// keyAttempts fills a map with the keys that rules look up in it. name is what the rules call the map.
func (n *node) keyAttempts(name, rules string, fill fillMode) []attempt {
	if n.schema.Type != "object" || !n.isCollection() {
		return nil
	}
	var entries []*node
	for _, key := range keysLookedUp(name, rules) {
		entry := n.newItem(0)
		entry.key = key
		entry.turnOn(fill)
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return nil
	}
	return []attempt{func() (undo func()) {
		undoAdd := adding(fill, n)()
		previous := n.children
		n.children = entries
		return func() {
			n.children = previous
			undoAdd()
		}
	}}
}

// keysLookedUp finds the keys in m.key, m['key'] and 'key' in m. It ignores calls such as m.size().
func keysLookedUp(mapName, rules string) []string {
	name := `\b` + regexp.QuoteMeta(mapName)
	lookUp := regexp.MustCompile(name + `\.\??(\w+)(\(?)` + // m.key and m.?key
		`|` + name + `\[\??['"]([^'"]+)` + // m['key'] and m[?'key']
		`|['"]([^'"]+)['"] in [\w.]*` + name + `\b`) // 'key' in self.m
	var keys []string
	for _, match := range lookUp.FindAllStringSubmatch(rules, -1) {
		selected, parenthesis, indexed, tested := match[1], match[2], match[3], match[4]
		key := cmp.Or(selected, indexed, tested)
		if parenthesis == "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func dropping(fields ...*node) attempt {
	return func() (undo func()) {
		dropped := slices.DeleteFunc(slices.Clone(fields), func(field *node) bool { return !field.on })
		setOn(dropped, false)
		return func() { setOn(dropped, true) }
	}
}

// adding returns an attempt that turns on fields and their ancestors.
func adding(fill fillMode, fields ...*node) attempt {
	return func() (undo func()) {
		var added []*node
		var add func(field *node)
		add = func(field *node) {
			if field.parent != nil && !field.parent.inObject() {
				add(field.parent)
			}
			if !field.on {
				field.turnOn(fill)
				added = append(added, field)
			}
		}
		for _, field := range fields {
			add(field)
		}
		return func() { setOn(added, false) }
	}
}

func setOn(fields []*node, on bool) {
	for _, field := range fields {
		field.on = on
	}
}
